//! The workspaces that an account is in, and how it enters one.

use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, JoinType,
    PaginatorTrait, QueryFilter, QuerySelect, Select,
};

use super::{Standing, standing};
use crate::access::{Note, Terms};
use crate::identity::entity::member::{Column, Entity, Model};
use crate::identity::entity::workspace;
use crate::storage::Store;
use crate::{AccountId, Error, Result, Role, WorkspaceId};

const MOST_MEMBERS: u64 = 1_000;
const MOST_WORKSPACES: u64 = 100;

/// A workspace, as one of its members has it.
#[derive(Clone, Debug)]
pub struct Membership {
    pub id: WorkspaceId,
    /// Their own has none.
    pub name: Option<String>,
    pub role: Role,
    pub terms: Terms,
}

/// Their own first, and then by name.
pub(crate) async fn of_account(
    db: &impl ConnectionTrait,
    account_id: AccountId,
) -> Result<Vec<Membership>, DbErr> {
    let mut all = read(db, Entity::find().filter(Column::AccountId.eq(account_id))).await?;
    all.sort_by_cached_key(|it| (it.name.as_deref().map(domain::address::fold), it.id));
    Ok(all)
}

pub(crate) async fn membership(
    db: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    account_id: AccountId,
) -> Result<Option<Membership>, DbErr> {
    Ok(read(db, Entity::find_by_id((workspace_id, account_id))).await?.pop())
}

async fn read(db: &impl ConnectionTrait, which: Select<Entity>) -> Result<Vec<Membership>, DbErr> {
    use workspace::Column::{EditorsChangeOwn, Id, LinksForMembers, Name};
    let to = Entity::belongs_to(workspace::Entity).from(Column::WorkspaceId).to(Id).into();
    let select = which.join(JoinType::InnerJoin, to).select_only().column(Column::Role);
    let rows = select.columns([Id, Name, LinksForMembers, EditorsChangeOwn]).into_tuple().all(db).await?;
    let membership = |(role, id, name, links_for_members, editors_change_own)| Membership {
        id,
        name,
        role,
        terms: Terms { links_for_members, editors_change_own },
    };
    Ok(rows.into_iter().map(membership).collect())
}

pub(crate) async fn role_of(
    db: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    account_id: AccountId,
) -> Result<Option<Role>, DbErr> {
    Ok(Entity::find_by_id((workspace_id, account_id)).one(db).await?.map(|member| member.role))
}

/// Whether [`admit`] would find room, in the workspace and among the account's.
pub(crate) async fn has_room(
    db: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    account_id: AccountId,
) -> Result<bool, DbErr> {
    Ok(Entity::find().filter(Column::WorkspaceId.eq(workspace_id)).count(db).await? < MOST_MEMBERS
        && Entity::find().filter(Column::AccountId.eq(account_id)).count(db).await? < MOST_WORKSPACES)
}

pub(crate) async fn require_room(txn: &DatabaseTransaction, account_id: AccountId) -> Result<()> {
    if Entity::find().filter(Column::AccountId.eq(account_id)).count(txn).await? >= MOST_WORKSPACES {
        return Err(Error::refused("You can be in at most 100 workspaces. Leave one first."));
    }
    Ok(())
}

/// Adds someone who was invited, or who joins by themselves.
pub(crate) async fn admit(
    store: &Store,
    txn: &DatabaseTransaction,
    workspace_id: WorkspaceId,
    account_id: AccountId,
    role: Role,
) -> Result<()> {
    if standing::lock(txn, [workspace_id]).await?.get(&workspace_id) != Some(&Standing::Good) {
        return Err(Error::NotFound);
    }
    if role_of(txn, workspace_id, account_id).await?.is_some() {
        return Err(Error::refused(
            "You are already in this workspace. The invitation can still be used by someone else.",
        ));
    }
    if Entity::find().filter(Column::WorkspaceId.eq(workspace_id)).count(txn).await? >= MOST_MEMBERS {
        return Err(Error::refused("A workspace can have at most 1,000 members."));
    }
    require_room(txn, account_id).await?;
    insert_member(store, txn, workspace_id, account_id, role).await?;
    Ok(Note::by_account(account_id, format!("Joined as {}.", role.name()))
        .within(workspace_id)
        .record(store, txn)
        .await?)
}

pub(crate) async fn insert_member(
    store: &Store,
    txn: &DatabaseTransaction,
    workspace_id: WorkspaceId,
    account_id: AccountId,
    role: Role,
) -> Result<(), DbErr> {
    let row = Model { workspace_id, account_id, role, created_at: store.now() };
    Entity::insert(row.into_active_model()).exec_without_returning(txn).await.map(drop)
}
