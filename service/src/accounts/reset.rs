//! A forgotten password. Its link comes by mail or from an admin, and never stands in for a second factor.

use std::net::IpAddr;
use std::time::Duration;

use sea_orm::EntityTrait;

use super::entity::token::Purpose;
use super::entity::{account, token};
use super::{AccountError, Email, Proof, Throttle, profile, tokens};
use crate::audit::Note;
use crate::mail::{self, Letter};
use crate::revocation::{self, Grant};
use crate::{Error, Pith, Result};

const HOUR: Duration = Duration::from_hours(1);

/// Answers the same whether or not the address has an account.
pub async fn ask(pith: &Pith, email: &Email, from: IpAddr) -> Result<()> {
    if !pith.sends_mail() {
        return Err(Error::Forbidden("This site sends no mail. Ask an admin for a reset link."));
    }
    Throttle::new(format!("reset from {}", domain::network_of(from)), 10, HOUR).spend(pith).await?;
    Throttle::new(format!("reset of {}", email.0), 3, HOUR).spend(pith).await?;
    Ok(mail::post(pith, pith.store.write(), Letter::Reset { email: email.0.clone() }).await?)
}

/// Earlier links go on working, or anyone could spoil one by asking for another.
pub(crate) async fn token_for(pith: &Pith, email: &Email) -> Result<Option<i64>> {
    let Some(account) = email.find(pith.store.read()).await?.filter(|it| it.status.can_sign_in()) else {
        return Ok(None);
    };
    Ok(Some(tokens::Draft::about(Purpose::Reset, &account).issue(pith, pith.store.write()).await?.id))
}

/// The email address of the account that a link is for, and what a reset would end.
pub async fn check(pith: &Pith, token: &str) -> Result<(String, Vec<Grant>)> {
    let (_, account) = find(pith, token).await?;
    Ok((account.email, revocation::grants_of(pith, pith.store.read(), account.id).await?))
}

/// Someone else may have had the account, so of those only the ones whose handles are `kept` go on.
pub async fn finish(pith: &Pith, token: &str, password: &str, kept: &[&str]) -> Result<Proof> {
    let (token, account) = find(pith, token).await?;
    let note = Note::by_account(account.id, "Reset their password.");
    let is_kept = |handle: &str| kept.contains(&handle);
    let (account, _) = profile::set_password(pith, account, password, Some(token), is_kept, note).await?;
    Ok(Proof::of(pith, &account))
}

async fn find(pith: &Pith, token: &str) -> Result<(token::Model, account::Model)> {
    let token = tokens::find(pith, Purpose::Reset, token).await?.ok_or(AccountError::SpentLink)?;
    let account =
        account::Entity::find_by_id(token.account_id.unwrap_or_default()).one(pith.store.read()).await?;
    let account =
        account.filter(|it| token.email.as_ref() == Some(&it.email)).ok_or(AccountError::SpentLink)?;
    account.status.can_sign_in().then_some((token, account)).ok_or(AccountError::Disabled.into())
}
