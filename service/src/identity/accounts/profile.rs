//! What people can do to their own account.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::reauthentication::{confirm, own};
use super::revocation::{self, Grant};
use super::sign_in::Proof;
use super::{devices, email_change, guesses, provider, second_factor, sessions, tokens};
use crate::access::Note;
use crate::identity::entity::{account, identity, token};
use crate::identity::error::AccountError;
use crate::identity::{EmailState, Identity};
use crate::{Actor, Result};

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

pub async fn get(identity: &Identity, actor: &Actor) -> Result<Profile> {
    let account = own(&identity.store, actor).await?;
    Ok(Profile {
        is_email_verified: account.email_state == EmailState::Verified,
        next_email: email_change::waiting(&identity.store, account.id).await?,
        has_password: account.password_hash.is_some(),
        recovery_codes: match account.totp_secret {
            Some(_) => Some(second_factor::codes_left(&identity.store, account.id).await?),
            None => None,
        },
        needs_second_factor: account.needs_second_factor(identity),
        is_connected: provider::is_connected(identity, account.id).await?,
    })
}

/// Ends every session. The proof starts a new one for the browser that asked.
pub async fn change_password(
    identity: &Identity,
    actor: &Actor,
    current_password: &str,
    password: &str,
) -> Result<Proof> {
    let account = confirm(identity, actor, current_password).await?;
    let (account, _) =
        set_password(identity, account, password, None, |_| true, Note::by(actor, "Changed their password."))
            .await?;
    Ok(Proof::renewed(&identity.store, &account))
}

/// Also returns the keys, webhooks and the like that it has ended, which are those whose handle isn't kept.
pub(super) async fn set_password(
    identity: &Identity,
    account: account::Model,
    password: &str,
    reset: Option<token::Model>,
    is_kept: impl Fn(&str) -> bool,
    note: Note,
) -> Result<(account::Model, Vec<Grant>)> {
    let hash = identity.hasher.hash_new(password, &account.email).await?;
    let txn = identity.store.begin().await?;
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
    let ended = revocation::end_grants(identity, &txn, account.id, is_kept).await?;
    guesses::when_confirming(account.id).clear(&txn).await?;
    guesses::at_account(&account.email).clear(&txn).await?;
    note.commit(&identity.store, txn).await?;
    Ok((account, ended))
}
