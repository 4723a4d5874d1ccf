//! How many more links a user may make. Their links are counted once a batch, and no further than the quota.

use std::collections::HashMap;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, QueryTrait};

use super::LinkError;
use super::batch::Batch;
use super::entity::url::{Column, Entity};
use crate::Result;
use crate::clock::DAY;
use crate::policy::Quota;

/// What each account has used, in all and in the last day.
pub(super) type Rooms = HashMap<i64, (i64, i64)>;

impl Batch<'_> {
    /// Counts one more link against a quota, unless it is used up.
    pub async fn make_room(&mut self, account_id: i64, quota: Quota) -> Result<()> {
        if quota == Quota::default() {
            return Ok(());
        }
        let (total, today) = match self.rooms.get(&account_id) {
            Some(used) => *used,
            None => (
                self.count(account_id, Column::DeletedAt.is_null(), quota.total).await?,
                self.count(account_id, Column::AddedAt.gt(self.now.minus(DAY)), quota.daily).await?,
            ),
        };
        let refusal = quota.total.filter(|most| total >= *most).map(LinkError::TotalQuota);
        let refusal = refusal.or(quota.daily.filter(|most| today >= *most).map(LinkError::DailyQuota));
        let one = i64::from(refusal.is_none());
        self.rooms.insert(account_id, (total + one, today + one));
        refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    async fn count(&self, account_id: i64, which: Expr, up_to: Option<i64>) -> Result<i64, DbErr> {
        let Some(most) = up_to else { return Ok(0) };
        let theirs = Entity::find()
            .select_only()
            .column(Column::Id)
            .filter(Column::AccountId.eq(account_id))
            .filter(which);
        let theirs = theirs.apply_if(self.pith.store.reachable().named(Column::Shard), QueryFilter::filter);
        Ok(theirs.limit(most.unsigned_abs()).into_tuple::<i64>().count(&self.txn).await? as i64)
    }
}

/// Deleting such a workspace would take those links out of the count.
pub(crate) async fn has_any_since(
    db: &impl sea_orm::ConnectionTrait,
    workspace_id: i64,
    since: crate::Time,
) -> Result<bool, DbErr> {
    let select = Entity::find().select_only().column(Column::Id).filter(Column::WorkspaceId.eq(workspace_id));
    Ok(select.filter(Column::AddedAt.gt(since)).into_tuple::<i64>().one(db).await?.is_some())
}
