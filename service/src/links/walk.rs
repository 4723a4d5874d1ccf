//! Going through more links than one transaction can take, a batch at a time.

use sea_orm::{ColumnTrait, Condition, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::batch::{BATCH_SIZE, Batch};
use super::entity::url;
use super::{Link, LinkId};
use crate::{Pith, Time};

/// Those of a workspace's links that meet a condition.
pub(super) struct Walk {
    workspace_id: i64,
    condition: Condition,
    after: (Time, i64),
}

impl Walk {
    pub fn new(workspace_id: i64, condition: Condition) -> Self {
        Self { workspace_id, condition, after: (Time(i64::MIN), 0) }
    }

    pub async fn next<'a>(&mut self, pith: &'a Pith) -> Result<Option<(Batch<'a>, Vec<Link>)>, DbErr> {
        use url::Column::{CreatedAt, Id, WorkspaceId};
        // The search, which may be long, holds no lock. Its finds are checked again under one.
        let (at, id) = self.after;
        let select =
            url::Entity::find().filter(WorkspaceId.eq(self.workspace_id)).filter(self.condition.clone());
        let search = select.clone().select_only().columns([CreatedAt, Id]);
        let search =
            search.filter(CreatedAt.gte(at)).filter(Condition::any().add(CreatedAt.gt(at)).add(Id.gt(id)));
        let search = search.order_by_asc(CreatedAt).order_by_asc(Id).limit(BATCH_SIZE as u64);
        let found: Vec<(Time, i64)> = search.into_tuple().all(pith.store.read()).await?;
        let Some(&last) = found.last() else { return Ok(None) };
        self.after = last;

        let batch = Batch::begin(pith, [self.workspace_id]).await?;
        let ids: Vec<_> = found.into_iter().map(|(_, id)| LinkId(id)).collect();
        let rows = url::Entity::find()
            .filter(LinkId::rows(&ids))
            .filter(self.condition.clone())
            .all(&batch.txn)
            .await?;
        let links = Link::complete(&batch.txn, rows).await?;
        Ok(Some((batch, links)))
    }
}

/// The same, in every workspace.
pub(super) struct Sweep(Vec<Walk>);

impl Sweep {
    pub async fn new(pith: &Pith, condition: Condition) -> Result<Self, DbErr> {
        let owners = url::Entity::find().select_only().column(url::Column::WorkspaceId).distinct();
        let owners: Vec<i64> = owners.filter(condition.clone()).into_tuple().all(pith.store.read()).await?;
        Ok(Self(owners.into_iter().map(|id| Walk::new(id, condition.clone())).collect()))
    }

    pub async fn next<'a>(&mut self, pith: &'a Pith) -> Result<Option<(Batch<'a>, Vec<Link>)>, DbErr> {
        while let Some(walk) = self.0.last_mut() {
            if let found @ Some(_) = walk.next(pith).await? {
                return Ok(found);
            }
            self.0.pop();
        }
        Ok(None)
    }
}
