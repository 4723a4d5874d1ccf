//! Whether a workspace's links work.

use std::collections::{BTreeSet, HashMap};

use sea_orm::sea_query::LockType;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::identity::entity::workspace::{Column, Entity, Standing};
use crate::storage::Store;
use crate::{Result, WorkspaceId};

/// Makes changes to these workspaces' links and members take turns, and gives the standing of each.
pub(crate) async fn lock(
    txn: &DatabaseTransaction,
    ids: impl IntoIterator<Item = WorkspaceId>,
) -> Result<HashMap<WorkspaceId, Standing>, DbErr> {
    let select = Entity::find().filter(Column::Id.is_in(BTreeSet::from_iter(ids))).order_by_asc(Column::Id);
    let locked = select.lock(LockType::NoKeyUpdate).all(txn).await?;
    Ok(locked.into_iter().map(|workspace| (workspace.id, workspace.standing)).collect())
}

pub(crate) async fn standing(store: &Store, id: WorkspaceId) -> Result<Option<Standing>, DbErr> {
    Ok(Entity::find_by_id(id).one(store.read()).await?.map(|workspace| workspace.standing))
}

pub(crate) async fn heir_of(store: &Store, id: WorkspaceId) -> Result<Option<WorkspaceId>, DbErr> {
    Ok(Entity::find_by_id(id).one(store.read()).await?.and_then(|workspace| workspace.heir_id))
}
