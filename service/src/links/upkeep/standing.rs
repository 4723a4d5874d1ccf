//! What becomes of a workspace’s links and domains when it is banned, deleted or handed on.

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter};

use super::{LinksOf, SETTLED_AT_ONCE, Settle};
use crate::access::Note;
use crate::identity::entity::workspace::{self, Column, Entity, Standing};
use crate::links::LinkStore;
use crate::links::tables::domain_has_moved_links;
use crate::storage::Store;
use crate::storage::jobs::{self, Job};
use crate::{Result, WorkspaceId, domains};

/// Commits a workspace's new standing, and brings its links into line. There may be too many for one
/// transaction, so a job finishes the work if this request doesn't.
pub(crate) async fn commit_standing(
    link_store: &LinkStore,
    txn: DatabaseTransaction,
    id: WorkspaceId,
    standing: Standing,
    note: Note,
) -> Result<()> {
    Entity::update_many()
        .col_expr(Column::Standing, Expr::val(standing))
        .filter(Column::Id.eq(id))
        .exec(&txn)
        .await?;
    jobs::enqueue(&txn, link_store.store.now(), [Settle { whose: LinksOf::Workspace(id) }.to_queue()])
        .await?;
    match domains::follow_standing(&txn, id, standing, domain_has_moved_links()).await? {
        true => commit_rules(link_store, note, txn).await?,
        false => note.commit(&link_store.store, txn).await?,
    }
    super::settle(link_store, LinksOf::Workspace(id), Some(SETTLED_AT_ONCE)).await
}

/// Commits that all a workspace has goes to another, and begins to move its links. They work throughout.
pub(crate) async fn commit_heir(
    link_store: &LinkStore,
    txn: DatabaseTransaction,
    id: WorkspaceId,
    heir: WorkspaceId,
    note: Note,
) -> Result<()> {
    Entity::update_many()
        .col_expr(Column::HeirId, Expr::val(heir))
        .filter(Column::Id.eq(id))
        .exec(&txn)
        .await?;
    domains::hand_on(&txn, id, heir).await?;
    jobs::enqueue(&txn, link_store.store.now(), [Settle { whose: LinksOf::Workspace(id) }.to_queue()])
        .await?;
    commit_rules(link_store, note, txn).await?;
    super::settle(link_store, LinksOf::Workspace(id), Some(SETTLED_AT_ONCE)).await
}

/// For a workspace that has just been given links, and whose own account may have been deleted meanwhile.
pub(crate) async fn settle_again_if_closed(
    store: &Store,
    txn: &DatabaseTransaction,
    id: WorkspaceId,
) -> Result<(), DbErr> {
    let is_closed = |it: &workspace::Model| it.heir_id.is_some() || it.standing != Standing::Good;
    let closed = Entity::find_by_id(id).one(txn).await?.filter(is_closed);
    jobs::enqueue(txn, store.now(), closed.map(|_| Settle { whose: LinksOf::Workspace(id) }.to_queue())).await
}

/// For one that has nothing left.
pub(crate) async fn close_handed_on(txn: &DatabaseTransaction, id: WorkspaceId) -> Result<(), DbErr> {
    let update = Entity::update_many().col_expr(Column::Standing, Expr::val(Standing::Deleted));
    update.filter(Column::Id.eq(id)).exec(txn).await?;
    domains::follow_standing(txn, id, Standing::Deleted, domain_has_moved_links()).await.map(drop)
}

/// Once this returns, this node applies what has become of the workspace's domains and reserved words.
pub(super) async fn commit_rules(
    link_store: &LinkStore,
    note: Note,
    txn: DatabaseTransaction,
) -> Result<(), DbErr> {
    note.commit_rules(&link_store.store, txn).await?;
    link_store.reload_rules().await
}
