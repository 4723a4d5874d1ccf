//! A workspace owns links and domains. Each account has one of its own, and can share others with a team.

mod membership;
mod standing;

use std::collections::{BTreeSet, HashMap};

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
};

pub(crate) use super::entity::former_member;
pub(crate) use super::entity::workspace::Standing;
pub use membership::Membership;
pub(crate) use membership::{admit, has_room, insert_member, membership, of_account, require_room, role_of};
pub(crate) use standing::{heir_of, lock, standing};

use super::entity::account;
use super::entity::workspace::{ActiveModel, Column, Entity};
use crate::storage::Store;
use crate::{Error, Result, WorkspaceId};

/// What admins know each by: a team's name, or the email address of the one whose own it is.
pub(crate) async fn names(
    store: &Store,
    ids: impl IntoIterator<Item = WorkspaceId>,
) -> Result<HashMap<WorkspaceId, String>, DbErr> {
    let db = store.read();
    let ids = BTreeSet::from_iter(ids);
    let owners =
        account::Entity::find().filter(account::Column::WorkspaceId.is_in(ids.clone())).all(db).await?;
    let teams = Entity::find()
        .filter(Column::Id.is_in(ids))
        .all(db)
        .await?
        .into_iter()
        .filter_map(|it| Some((it.id, it.name?)));
    Ok(owners.into_iter().map(|account| (account.workspace_id, account.email)).chain(teams).collect())
}

pub(crate) async fn insert(
    store: &Store,
    txn: &DatabaseTransaction,
    name: Option<String>,
) -> Result<WorkspaceId, DbErr> {
    let row = ActiveModel {
        id: NotSet,
        name: Set(name),
        standing: Set(Standing::Good),
        heir_id: Set(None),
        links_for_members: Set(false),
        editors_change_own: Set(false),
        created_at: Set(store.now()),
    };
    Ok(row.insert(txn).await?.id)
}

/// Refuses an account's own workspace, which is never shared.
pub(crate) async fn team_name(db: &impl ConnectionTrait, id: WorkspaceId) -> Result<String> {
    let name = Entity::find_by_id(id).one(db).await?.and_then(|workspace| workspace.name);
    name.ok_or_else(|| Error::refused("Your personal workspace is yours alone. Make a new one to share."))
}
