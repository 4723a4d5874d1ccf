//! A workspace owns links. Each account has one.

use std::collections::HashMap;

use sea_orm::sea_query::{Expr, LockType};
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::Email;
use super::entity::account;
pub(crate) use super::entity::workspace::Standing;
use super::entity::workspace::{Column, Entity};
use crate::jobs::{self, Job};
use crate::{Pith, Result, links};

/// Makes changes to these workspaces' links take turns, and gives the standing of each.
pub(crate) async fn lock(
    txn: &DatabaseTransaction,
    ids: impl IntoIterator<Item = i64>,
) -> Result<HashMap<i64, Standing>, DbErr> {
    let ids: std::collections::BTreeSet<_> = ids.into_iter().collect();
    let select =
        Entity::find().filter(Column::Id.is_in(ids)).order_by_asc(Column::Id).lock(LockType::NoKeyUpdate);
    Ok(select.all(txn).await?.into_iter().map(|workspace| (workspace.id, workspace.standing)).collect())
}

/// Commits a workspace's new standing, and brings its links into line. There may be too many for one
/// transaction, so a job finishes the work if this request doesn't.
pub(super) async fn commit_standing(
    pith: &Pith,
    txn: DatabaseTransaction,
    id: i64,
    standing: Standing,
) -> Result<()> {
    let update = Entity::update_many().col_expr(Column::Standing, Expr::val(standing));
    let changed = update.filter(Column::Id.eq(id)).filter(Column::Standing.ne(standing)).exec(&txn).await?;
    let has_changed = changed.rows_affected == 1;
    jobs::enqueue(&txn, pith.now(), has_changed.then(|| Job::settle_workspace(id))).await?;
    txn.commit().await?;
    pith.seen_keys.doubt_all();
    if has_changed { links::settle_workspace(pith, id, Some(links::SETTLED_AT_ONCE)).await } else { Ok(()) }
}

pub(crate) async fn standing(pith: &Pith, id: i64) -> Result<Option<Standing>, DbErr> {
    Ok(Entity::find_by_id(id).one(pith.store.read()).await?.map(|workspace| workspace.standing))
}

pub(crate) async fn of(pith: &Pith, owner: &Email) -> Result<i64> {
    Ok(owner.account(pith.store.read()).await?.workspace_id)
}

/// The email address of each of a workspace's accounts.
pub(crate) async fn members(pith: &Pith, id: i64) -> Result<HashMap<i64, String>, DbErr> {
    let accounts = account::Entity::find().filter(account::Column::WorkspaceId.eq(id));
    Ok(accounts
        .all(pith.store.read())
        .await?
        .into_iter()
        .map(|account| (account.id, account.email))
        .collect())
}

/// The email address of each workspace's owner, where it still has one.
pub(crate) async fn owners(pith: &Pith, ids: Vec<i64>) -> Result<HashMap<i64, String>, DbErr> {
    let accounts = account::Entity::find()
        .filter(account::Column::WorkspaceId.is_in(ids))
        .all(pith.store.read())
        .await?;
    Ok(accounts.into_iter().map(|account| (account.workspace_id, account.email)).collect())
}
