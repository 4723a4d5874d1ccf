//! Signed-in browsers. A session's id is a secret, so only its hash is stored or shown.

use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use super::sign_in::Proof;
use crate::access::Permission::ManageAccount;
use crate::access::{Credential, Personal};
use crate::identity::entity::account;
use crate::identity::entity::session::{Column, Entity, Model};
use crate::identity::error::AccountError;
use crate::identity::workspaces::Membership;
use crate::identity::{Identity, joining};
use crate::storage::Store;
use crate::storage::paging::TABLE_ROWS;
use crate::{AccountId, Actor, Error, Result, Time, WorkspaceId, secret};

/// A session ends when it has gone unused for this long.
pub const LIFETIME: Duration = Duration::from_hours(30 * 24);

#[derive(Clone, Debug)]
pub struct Session {
    pub handle: String,
    pub device: String,
    pub created_at: Time,
    pub last_seen_at: Time,
    pub is_current: bool,
}

pub async fn create(store: &Store, id: &str, proof: &Proof, device: String, data: String) -> Result<()> {
    let now = store.now();
    let row = Model {
        id_hash: secret::hash(id),
        account_id: proof.account_id,
        device,
        data,
        created_at: now,
        last_seen_at: now,
        expires_at: now.plus(LIFETIME),
    };
    Entity::insert(row.into_active_model()).exec_without_returning(store.write()).await?;
    Ok(())
}

pub async fn load(store: &Store, id: &str) -> Result<Option<String>> {
    let select = Entity::find_by_id(secret::hash(id)).filter(Column::ExpiresAt.gt(store.now()));
    Ok(select.one(store.read()).await?.map(|session| session.data))
}

/// Never inserts, so that a request in flight can't bring back a session that was just ended.
pub async fn save(store: &Store, id: &str, data: String) -> Result<()> {
    let update = Entity::update_many()
        .col_expr(Column::Data, Expr::val(data))
        .col_expr(Column::LastSeenAt, Expr::val(store.now()))
        .col_expr(Column::ExpiresAt, Expr::val(store.now().plus(LIFETIME)));
    update.filter(Column::IdHash.eq(secret::hash(id))).exec(store.write()).await?;
    Ok(())
}

pub async fn delete(store: &Store, id: &str) -> Result<()> {
    Entity::delete_by_id(secret::hash(id)).exec(store.write()).await?;
    Ok(())
}

/// Which of their workspaces someone wants to be in. If they aren't in it, they get the usual one.
#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    This(WorkspaceId),
    /// The one that this session last opened, unless it is personal and those are off.
    Last(WorkspaceId),
    Personal,
    /// The one that they last opened, or else the first that people join by themselves.
    Usual,
}

/// Who a session speaks for, as their account stands now, and their workspaces.
pub async fn authenticate(
    identity: &Identity,
    proof: &Proof,
    wanted: Wanted,
) -> Result<(Actor, Vec<Membership>)> {
    let account = proof.account(&identity.store).await?;
    if account.totp_secret.is_some() && !proof.has_code {
        return Err(AccountError::CodeNeeded.into());
    }
    let all = joining::workspaces_of(identity, &account).await?;
    let policy = identity.policy();
    let is_usable = |id: &WorkspaceId| *id != account.workspace_id || policy.personal != Personal::Off;
    let asked = match wanted {
        Wanted::This(id) => Some(id),
        Wanted::Last(id) => Some(id).filter(is_usable),
        Wanted::Personal => Some(account.workspace_id),
        Wanted::Usual => None,
    };
    let defaults = policy.joining.iter().map(|rule| rule.workspace_id);
    let usual = account.last_workspace_id.into_iter().chain(defaults).chain(all.iter().map(|it| it.id));
    let mut preferred = asked.into_iter().chain(usual.filter(is_usable));
    let current = preferred.find_map(|id| all.iter().find(|it| it.id == id));
    let current = current.or(all.first()).ok_or(Error::Unauthorized)?;
    Ok((account.actor(identity, current, Credential::Session { since: proof.at })?, all))
}

/// Has the actor's next session begin in the workspace that they are in.
pub async fn note_workspace(store: &Store, actor: &Actor) -> Result<()> {
    let update = account::Entity::update_many().filter(account::Column::Id.eq(actor.account_id));
    update
        .col_expr(account::Column::LastWorkspaceId, Expr::val(actor.workspace_id))
        .exec(store.write())
        .await?;
    Ok(())
}

pub async fn list(store: &Store, actor: &Actor, current_id: &str) -> Result<Vec<Session>> {
    actor.require(ManageAccount)?;
    let select = Entity::find()
        .filter(Column::AccountId.eq(actor.account_id))
        .filter(Column::ExpiresAt.gt(store.now()));
    let rows = select.order_by_desc(Column::LastSeenAt).limit(TABLE_ROWS).all(store.read()).await?;
    let current = secret::hash(current_id);
    let session = |Model { id_hash, device, created_at, last_seen_at, .. }| Session {
        is_current: id_hash == current,
        handle: id_hash,
        device,
        created_at,
        last_seen_at,
    };
    Ok(rows.into_iter().map(session).collect())
}

pub async fn end(store: &Store, actor: &Actor, handle: &str) -> Result<()> {
    actor.require(ManageAccount)?;
    let handle = hex::decode(handle).map(hex::encode).map_err(|_| Error::NotFound)?;
    let delete = Entity::delete_many().filter(Column::AccountId.eq(actor.account_id));
    Error::unless_found(delete.filter(Column::IdHash.eq(handle)).exec(store.write()).await?)
}

pub async fn end_others(store: &Store, actor: &Actor, current_id: &str) -> Result<()> {
    actor.require(ManageAccount)?;
    let delete = Entity::delete_many().filter(Column::AccountId.eq(actor.account_id));
    delete.filter(Column::IdHash.ne(secret::hash(current_id))).exec(store.write()).await?;
    Ok(())
}

pub(crate) async fn end_all(txn: &impl ConnectionTrait, account_id: AccountId) -> Result<(), DbErr> {
    Entity::delete_many().filter(Column::AccountId.eq(account_id)).exec(txn).await.map(drop)
}
