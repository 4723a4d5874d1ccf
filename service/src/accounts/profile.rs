//! What people can do to their own account.

use std::time::Duration;

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::entity::{account, identity, token};
use super::{
    AccountError, EmailState, Proof, Throttle, devices, email_change, provider, second_factor, sessions,
    tokens,
};
use crate::access::Door;
use crate::access::Permission::SecureAccount;
use crate::audit::Note;
use crate::revocation::{self, Grant};
use crate::{Actor, Error, Pith, Result};

/// For this long after signing in, someone with no password needs to show nothing more.
const FRESH_FOR: Duration = Duration::from_mins(10);

#[derive(Clone, Debug)]
pub struct Profile {
    pub is_email_verified: bool,
    /// The address that it will have once that is confirmed.
    pub next_email: Option<String>,
    pub has_password: bool,
    /// With no second factor, `None`.
    pub recovery_codes: Option<u64>,
    pub needs_second_factor: bool,
    pub is_connected: bool,
}

pub async fn get(pith: &Pith, actor: &Actor) -> Result<Profile> {
    let account = own(pith, actor).await?;
    Ok(Profile {
        is_email_verified: account.email_state == EmailState::Verified,
        next_email: email_change::waiting(pith, account.id).await?,
        has_password: account.password_hash.is_some(),
        recovery_codes: match account.totp_secret {
            Some(_) => Some(second_factor::codes_left(pith, account.id).await?),
            None => None,
        },
        needs_second_factor: account.needs_second_factor(pith),
        is_connected: provider::is_connected(pith, account.id).await?,
    })
}

/// Ends every session. The proof starts a new one for the browser that asked.
pub async fn change_password(
    pith: &Pith,
    actor: &Actor,
    current_password: &str,
    password: &str,
) -> Result<Proof> {
    let account = confirm(pith, actor, current_password).await?;
    let (account, _) =
        set_password(pith, account, password, None, |_| true, Note::by(actor, "Changed their password."))
            .await?;
    Ok(Proof::renewed(pith, &account))
}

pub(super) async fn own(pith: &Pith, actor: &Actor) -> Result<account::Model> {
    actor.require(SecureAccount)?;
    account::Entity::find_by_id(actor.account_id).one(pith.store.read()).await?.ok_or(Error::Unauthorized)
}

/// Asks for the password again, since a browser may have been left open.
pub(super) async fn confirm(pith: &Pith, actor: &Actor, password: &str) -> Result<account::Model> {
    let account = own(pith, actor).await?;
    if account.password_hash.is_none() {
        let is_fresh = matches!(actor.door, Door::Session { since } if pith.now().since(since) < FRESH_FOR);
        return is_fresh.then_some(account).ok_or(AccountError::SignInAgain.into());
    }
    let _place = pith.hasher.join_line()?;
    let throttle = Throttle::confirmation(account.id);
    throttle.spend(pith).await?;
    if !pith.hasher.verify(password, account.password_hash.clone()).await? {
        return Err(AccountError::WrongPassword.into());
    }
    throttle.clear(pith.store.write()).await?;
    Ok(account)
}

/// Also returns the keys, webhooks and the like that it has ended, which are those whose handle isn't kept.
pub(super) async fn set_password(
    pith: &Pith,
    account: account::Model,
    password: &str,
    reset: Option<token::Model>,
    is_kept: impl Fn(&str) -> bool,
    note: Note,
) -> Result<(account::Model, Vec<Grant>)> {
    let hash = pith.hasher.hash_new(password, &account.email).await?;
    let txn = pith.store.begin().await?;
    if let Some(reset) = reset {
        tokens::spend(&txn, &reset).await?.then_some(()).ok_or(AccountError::SpentLink)?;
        // The address's real owner may be taking the account from someone who only typed it in.
        if reset.was_mailed && account.email_state != EmailState::Verified {
            identity::Entity::delete_many()
                .filter(identity::Column::AccountId.eq(account.id))
                .exec(&txn)
                .await?;
        }
    }
    let account = account::ActiveModel { password_hash: Set(Some(hash)), ..account.into_active_model() };
    let account = account.update(&txn).await?;
    sessions::end_all(&txn, account.id).await?;
    tokens::revoke_own(&txn, account.id).await?;
    if account.is_admin {
        tokens::revoke_passed_on(&txn).await?;
    }
    if !is_kept("browsers") {
        devices::forget_all(&txn, account.id).await?;
    }
    let ended = revocation::end_grants(pith, &txn, account.id, is_kept).await?;
    Throttle::confirmation(account.id).clear(&txn).await?;
    Throttle::account(&account.email).clear(&txn).await?;
    note.commit(pith, txn).await?;
    Ok((account, ended))
}
