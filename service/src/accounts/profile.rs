//! What people can do to their own account.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel};

use super::entity::token::Purpose;
use super::entity::workspace::Standing;
use super::entity::{account, token};
use super::throttle::Throttle;
use super::{AccountError, Email, Proof, Status, admin, email, sessions, tokens, workspaces};
use crate::access::Permission;
use crate::{Actor, Error, Pith, Result};

pub async fn change_email(pith: &Pith, actor: &Actor, current_password: &str, email: &Email) -> Result<()> {
    let mut account = confirm(pith, actor, current_password).await?.into_active_model();
    account.email = Set(email.0.clone());
    account.update(pith.store.write()).await.map(drop).map_err(email::taken_if_conflict)
}

/// Ends every session. The proof starts a new one for the browser that asked.
pub async fn change_password(
    pith: &Pith,
    actor: &Actor,
    current_password: &str,
    password: &str,
) -> Result<Proof> {
    let account = confirm(pith, actor, current_password).await?;
    set_password(pith, account, password, None).await
}

/// Deletes the account and its links. Their addresses answer 410 from then on.
pub async fn delete_account(pith: &Pith, actor: &Actor, current_password: &str) -> Result<()> {
    let account = confirm(pith, actor, current_password).await?;
    let txn = pith.store.begin().await?;
    admin::step_down(&txn, account.id).await?;
    account::Entity::delete_by_id(account.id).exec(&txn).await?;
    workspaces::commit_standing(pith, txn, account.workspace_id, Standing::Deleted).await
}

/// The email address of the account that a reset link is for.
pub async fn check_reset(pith: &Pith, token: &str) -> Result<String> {
    Ok(find_reset(pith, token).await?.1.email)
}

pub async fn reset_password(pith: &Pith, token: &str, password: &str) -> Result<Proof> {
    let (token, account) = find_reset(pith, token).await?;
    set_password(pith, account, password, Some(token)).await
}

async fn find_reset(pith: &Pith, token: &str) -> Result<(token::Model, account::Model)> {
    let token = tokens::find(pith, Purpose::Reset, token).await?.ok_or(AccountError::SpentLink)?;
    let account =
        account::Entity::find_by_id(token.account_id.unwrap_or_default()).one(pith.store.read()).await?;
    Ok((token, account.filter(|account| account.status == Status::Active).ok_or(AccountError::Disabled)?))
}

/// Asks for the password again, since a browser may have been left open.
async fn confirm(pith: &Pith, actor: &Actor, password: &str) -> Result<account::Model> {
    actor.require(Permission::ManageAccount)?;
    let account = account::Entity::find_by_id(actor.account_id).one(pith.store.read()).await?;
    let account = account.ok_or(Error::Unauthorized)?;
    let _place = pith.hasher.join_line()?;
    let throttle = Throttle::account(&account.email);
    throttle.spend(pith).await?;
    if !pith.hasher.verify(password, Some(account.password_hash.clone())).await? {
        return Err(AccountError::WrongPassword.into());
    }
    throttle.clear(pith.store.write()).await?;
    Ok(account)
}

pub(super) async fn set_password(
    pith: &Pith,
    account: account::Model,
    password: &str,
    reset: Option<token::Model>,
) -> Result<Proof> {
    let hash = pith.hasher.hash_new(password, &account.email).await?;
    let txn = pith.store.begin().await?;
    if let Some(reset) = reset
        && !tokens::spend(&txn, &reset).await?
    {
        return Err(AccountError::SpentLink.into());
    }
    let account =
        account::ActiveModel { password_hash: Set(hash), ..account.into_active_model() }.update(&txn).await?;
    sessions::end_all(&txn, account.id).await?;
    tokens::revoke(&txn, Purpose::Reset, account.id).await?;
    Throttle::account(&account.email).clear(&txn).await?;
    txn.commit().await?;
    Ok(Proof::of(&account))
}
