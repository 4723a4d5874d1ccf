//! Whether a workspace's links work.

use std::collections::{BTreeSet, HashMap};

use sea_orm::sea_query::{Expr, LockType};
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entity::workspace::{Column, Entity, Standing};
use crate::audit::Note;
use crate::jobs::{self, Job};
use crate::links::{self, SETTLED_AT_ONCE, Whose};
use crate::{Pith, Result, domains};

/// Makes changes to these workspaces' links and members take turns, and gives the standing of each.
pub(crate) async fn lock(
    txn: &DatabaseTransaction,
    ids: impl IntoIterator<Item = i64>,
) -> Result<HashMap<i64, Standing>, DbErr> {
    let select = Entity::find().filter(Column::Id.is_in(BTreeSet::from_iter(ids))).order_by_asc(Column::Id);
    let locked = select.lock(LockType::NoKeyUpdate).all(txn).await?;
    Ok(locked.into_iter().map(|workspace| (workspace.id, workspace.standing)).collect())
}

pub(crate) async fn standing(pith: &Pith, id: i64) -> Result<Option<Standing>, DbErr> {
    Ok(Entity::find_by_id(id).one(pith.store.read()).await?.map(|workspace| workspace.standing))
}

/// Commits a workspace's new standing, and brings its links into line. There may be too many for one
/// transaction, so a job finishes the work if this request doesn't.
pub(crate) async fn commit_standing(
    pith: &Pith,
    txn: DatabaseTransaction,
    id: i64,
    standing: Standing,
    note: Note,
) -> Result<()> {
    Entity::update_many()
        .col_expr(Column::Standing, Expr::val(standing))
        .filter(Column::Id.eq(id))
        .exec(&txn)
        .await?;
    jobs::enqueue(&txn, pith.now(), [Job::settle(Whose::Workspace(id))]).await?;
    match domains::follow_standing(&txn, id, standing).await? {
        true => note.commit_rules(pith, txn).await?,
        false => note.commit(pith, txn).await?,
    }
    links::settle(pith, Whose::Workspace(id), Some(SETTLED_AT_ONCE)).await
}

/// Commits that all a workspace has goes to another, and begins to move its links. They work throughout.
pub(crate) async fn commit_heir(
    pith: &Pith,
    txn: DatabaseTransaction,
    id: i64,
    heir: i64,
    note: Note,
) -> Result<()> {
    Entity::update_many()
        .col_expr(Column::HeirId, Expr::val(heir))
        .filter(Column::Id.eq(id))
        .exec(&txn)
        .await?;
    domains::hand_on(&txn, id, heir).await?;
    jobs::enqueue(&txn, pith.now(), [Job::settle(Whose::Workspace(id))]).await?;
    note.commit_rules(pith, txn).await?;
    links::settle(pith, Whose::Workspace(id), Some(SETTLED_AT_ONCE)).await
}

pub(crate) async fn heir_of(pith: &Pith, id: i64) -> Result<Option<i64>, DbErr> {
    Ok(Entity::find_by_id(id).one(pith.store.read()).await?.and_then(|workspace| workspace.heir_id))
}

/// For a workspace that has just been given links, and whose own account may have been deleted meanwhile.
pub(crate) async fn settle_again_if_closed(
    pith: &Pith,
    txn: &DatabaseTransaction,
    id: i64,
) -> Result<(), DbErr> {
    let is_closed =
        |it: &super::entity::workspace::Model| it.heir_id.is_some() || it.standing != Standing::Good;
    let closed = Entity::find_by_id(id).one(txn).await?.filter(is_closed);
    jobs::enqueue(txn, pith.now(), closed.map(|_| Job::settle(Whose::Workspace(id)))).await
}

/// For one that has nothing left.
pub(crate) async fn close_handed_on(txn: &DatabaseTransaction, id: i64) -> Result<(), DbErr> {
    let update = Entity::update_many().col_expr(Column::Standing, Expr::val(Standing::Deleted));
    update.filter(Column::Id.eq(id)).exec(txn).await?;
    domains::follow_standing(txn, id, Standing::Deleted).await.map(drop)
}
