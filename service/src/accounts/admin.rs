//! What admins can do to other people's accounts.

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter,
};
use sea_orm::{QueryOrder, QuerySelect};

use super::entity::token::{self, Purpose};
use super::entity::{account, workspace::Standing};
use super::join::{self, SignUp};
use super::{AccountError, Status, sessions, tokens, workspaces};
use crate::access::Permission::Administer;
use crate::paging::TABLE_ROWS;
use crate::{Actor, Error, Page, Pith, Result, TableQuery, Time, instance};

#[derive(Clone, Debug)]
pub struct User {
    pub id: i64,
    pub email: String,
    pub is_admin: bool,
    pub status: Status,
    pub created_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UserChange {
    Promote,
    Demote,
    /// Undoes disabling or a ban.
    Enable,
    Disable,
    Ban,
}

#[derive(Clone, Debug)]
pub struct Invitation {
    pub id: i64,
    pub created_at: Time,
    pub expires_at: Time,
}

pub async fn list_users(pith: &Pith, actor: &Actor, query: &TableQuery) -> Result<Page<User>> {
    actor.require(Administer)?;
    let columns = (account::Column::Id, account::Column::Email);
    let page = query.run(pith.store.read(), account::Entity::find(), columns, |account| account.id).await?;
    Ok(page.map(|account::Model { id, email, is_admin, status, created_at, .. }| User {
        id,
        email,
        is_admin,
        status,
        created_at,
    }))
}

pub async fn change_user(pith: &Pith, actor: &Actor, id: i64, change: UserChange) -> Result<()> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    if matches!(change, UserChange::Demote | UserChange::Disable | UserChange::Ban) {
        step_down(&txn, id).await?;
    }
    let mut account =
        account::Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?.into_active_model();
    match change {
        UserChange::Promote | UserChange::Demote => account.is_admin = Set(change == UserChange::Promote),
        UserChange::Enable => account.status = Set(Status::Active),
        UserChange::Disable => account.status = Set(Status::Disabled),
        UserChange::Ban => account.status = Set(Status::Banned),
    }
    let account = account.update(&txn).await?;
    if account.status != Status::Active {
        sessions::end_all(&txn, id).await?;
    }
    let standing = if account.status == Status::Banned { Standing::Banned } else { Standing::Good };
    workspaces::commit_standing(pith, txn, account.workspace_id, standing).await
}

/// Ends whatever power an account has as an admin, unless it is the last. Two admins who remove each
/// other take turns here.
pub(super) async fn step_down(txn: &DatabaseTransaction, leaving: i64) -> Result<()> {
    instance::lock(txn).await?;
    let admins = account::Entity::find().filter(account::Column::IsAdmin.eq(true));
    let admins = admins.filter(account::Column::Status.eq(Status::Active)).all(txn).await?;
    if admins.iter().all(|admin| admin.id != leaving) {
        return Ok(());
    }
    if admins.len() == 1 {
        return Err(AccountError::LastAdmin.into());
    }
    // They may hold a reset link for anyone.
    token::Entity::delete_many().filter(token::Column::Purpose.eq(Purpose::Reset)).exec(txn).await?;
    Ok(tokens::revoke(txn, Purpose::Invitation, leaving).await?)
}

/// A link with which someone sets a new password, and whose it is. It replaces any earlier one.
pub async fn reset_link(pith: &Pith, actor: &Actor, id: i64) -> Result<(String, String)> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    let account = account::Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?;
    tokens::revoke(&txn, Purpose::Reset, id).await?;
    let link = tokens::issue(pith, &txn, Purpose::Reset, Some(id)).await?;
    txn.commit().await?;
    Ok((link, account.email))
}

pub async fn set_sign_up(pith: &Pith, actor: &Actor, mode: SignUp) -> Result<()> {
    actor.require(Administer)?;
    Ok(instance::set(pith.store.write(), &mode).await?)
}

/// A link with which one person can sign up.
pub async fn invite(pith: &Pith, actor: &Actor) -> Result<String> {
    actor.require(Administer)?;
    if join::sign_up_mode(pith).await? != SignUp::Invitation {
        return Err(Error::invalid("mode", "Set sign-up to “By invitation” first."));
    }
    Ok(tokens::issue(pith, pith.store.write(), Purpose::Invitation, Some(actor.account_id)).await?)
}

/// The newest invitations that can still be used.
pub async fn list_invitations(pith: &Pith, actor: &Actor) -> Result<Vec<Invitation>> {
    actor.require(Administer)?;
    let select = token::Entity::find().filter(tokens::live(Purpose::Invitation, pith.now()));
    let rows = select.order_by_desc(token::Column::Id).limit(TABLE_ROWS).all(pith.store.read()).await?;
    Ok(rows
        .into_iter()
        .map(|token::Model { id, created_at, expires_at, .. }| Invitation { id, created_at, expires_at })
        .collect())
}

pub async fn revoke_invitation(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    let delete = token::Entity::delete_many().filter(token::Column::Id.eq(id));
    Error::unless_found(
        delete.filter(token::Column::Purpose.eq(Purpose::Invitation)).exec(pith.store.write()).await?,
    )
}
