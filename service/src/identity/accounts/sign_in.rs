use std::net::IpAddr;

use sea_orm::EntityTrait;
use serde::{Deserialize, Serialize};

use super::email::Email;
use super::{devices, guesses};
use crate::identity::Identity;
use crate::identity::entity::account;
use crate::identity::error::AccountError;
use crate::storage::Store;
use crate::{AccountId, Error, Result, Time, secret};

/// Shows that someone signed in to an account. A session holds it, and it lapses when the password
/// changes, even if that happened while the sign-in was under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub(super) account_id: AccountId,
    pub(super) at: Time,
    /// They have given the account's second factor too.
    pub(super) has_code: bool,
    password_mark: String,
}

impl Proof {
    pub(super) fn of(store: &Store, account: &account::Model) -> Self {
        Self { account_id: account.id, at: store.now(), has_code: false, password_mark: mark(account) }
    }

    pub(super) fn unless_shut_out(store: &Store, account: &account::Model) -> Result<Self> {
        account.status.can_sign_in().then(|| Self::of(store, account)).ok_or(AccountError::Disabled.into())
    }

    /// For someone who is signed in already, and so has given all that the account asks.
    pub(super) fn renewed(store: &Store, account: &account::Model) -> Self {
        Self { has_code: account.totp_secret.is_some(), ..Self::of(store, account) }
    }

    pub(super) async fn account(&self, store: &Store) -> Result<account::Model> {
        let account = account::Entity::find_by_id(self.account_id).one(store.read()).await?;
        let holds = |it: &account::Model| self.password_mark == mark(it) && it.status.can_sign_in();
        account.filter(holds).ok_or(Error::Unauthorized)
    }
}

fn mark(account: &account::Model) -> String {
    secret::hash(account.password_hash.as_deref().unwrap_or_default())
}

/// `device` is the secret that the browser holds, if it has signed in before.
pub async fn sign_in(
    identity: &Identity,
    email: &Email,
    password: &str,
    from: IpAddr,
    device: Option<&str>,
) -> Result<Proof> {
    let _place = identity.hasher.join_line()?;
    let account = email.find(identity.store.read()).await?;
    // It is looked for whether or not there is an account, so that the time tells nothing.
    let account_id = account.as_ref().map(|account| account.id).unwrap_or_default();
    let (by_address, by_guesser) = match device {
        Some(device) if devices::is_known(identity.store.read(), account_id, device).await? => {
            (None, guesses::from_device(account_id, device))
        }
        _ => (Some(guesses::from_network(from)), guesses::at_account(&email.0)),
    };
    for throttle in by_address.iter().chain([&by_guesser]) {
        throttle.spend(&identity.store).await?;
    }
    let is_right = identity
        .hasher
        .verify(password, account.as_ref().and_then(|account| account.password_hash.clone()))
        .await?;
    let account = account.filter(|_| is_right).ok_or(AccountError::WrongCredentials)?;

    if let Some(throttle) = by_address {
        throttle.refund(identity.store.write()).await?;
    }
    by_guesser.clear(identity.store.write()).await?;
    Proof::unless_shut_out(&identity.store, &account)
}
