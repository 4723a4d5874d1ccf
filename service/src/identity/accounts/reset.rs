//! A forgotten password. Its link comes by mail or from an admin, and never stands in for a second factor.

use std::net::IpAddr;
use std::time::Duration;

use sea_orm::EntityTrait;

use super::email::Email;
use super::letters::{self, Letter};
use super::revocation::{self, Grant};
use super::sign_in::Proof;
use super::{profile, tokens};
use crate::access::Note;
use crate::identity::Identity;
use crate::identity::entity::account;
use crate::identity::entity::token::{self, Purpose};
use crate::identity::error::AccountError;
use crate::storage::{Store, Throttle};
use crate::{Error, Result};

const HOUR: Duration = Duration::from_hours(1);

/// Answers the same whether or not the address has an account.
pub async fn ask(identity: &Identity, email: &Email, from: IpAddr) -> Result<()> {
    if !identity.sends_mail() {
        return Err(Error::Forbidden("This site sends no mail. Ask an admin for a reset link."));
    }
    Throttle::new(format!("reset from {}", domain::network_of(from)), 10, HOUR)
        .spend(&identity.store)
        .await?;
    Throttle::new(format!("reset of {}", email.0), 3, HOUR).spend(&identity.store).await?;
    Ok(letters::post(identity, identity.store.write(), Letter::Reset { email: email.0.clone() }).await?)
}

/// The email address of the account that a link is for, and what a reset would end.
pub async fn check(identity: &Identity, token: &str) -> Result<(String, Vec<Grant>)> {
    let (_, account) = find(&identity.store, token).await?;
    let snapshot = identity.store.read().snapshot().await?;
    Ok((account.email, revocation::grants_of(identity, &snapshot, account.id).await?))
}

/// Someone else may have had the account, so of those only the ones whose handles are `kept` go on.
pub async fn finish(identity: &Identity, token: &str, password: &str, kept: &[&str]) -> Result<Proof> {
    let (token, account) = find(&identity.store, token).await?;
    let note = Note::by_account(account.id, "Reset their password.");
    let is_kept = |handle: &str| kept.contains(&handle);
    let (account, _) = profile::set_password(identity, account, password, Some(token), is_kept, note).await?;
    Ok(Proof::of(&identity.store, &account))
}

async fn find(store: &Store, token: &str) -> Result<(token::Model, account::Model)> {
    let token = tokens::find(store, Purpose::Reset, token).await?.ok_or(AccountError::SpentLink)?;
    let account = account::Entity::find_by_id(token.account_id.unwrap_or_default()).one(store.read()).await?;
    let account =
        account.filter(|it| token.email.as_ref() == Some(&it.email)).ok_or(AccountError::SpentLink)?;
    account.status.can_sign_in().then_some((token, account)).ok_or(AccountError::Disabled.into())
}
