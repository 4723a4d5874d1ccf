use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::entity::account;
use super::throttle::Throttle;
use super::{AccountError, Email, Status, secret};
use crate::{Pith, Result};

/// Shows that someone knew an account's password. A session holds it, and it lapses when the password
/// changes, even if that happened while the sign-in was under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub(super) account_id: i64,
    password_mark: String,
}

impl Proof {
    pub(super) fn of(account: &account::Model) -> Self {
        Self { account_id: account.id, password_mark: secret::hash(&account.password_hash) }
    }

    pub(super) fn holds_for(&self, account: &account::Model) -> bool {
        self.password_mark == secret::hash(&account.password_hash)
    }
}

pub async fn sign_in(pith: &Pith, email: &Email, password: &str, from: IpAddr) -> Result<Proof> {
    let _place = pith.hasher.join_line()?;
    let (by_address, by_account) = (Throttle::address(from), Throttle::account(&email.0));
    by_address.spend(pith).await?;
    by_account.spend(pith).await?;

    let account = email.find(pith.store.read()).await?;
    let is_right =
        pith.hasher.verify(password, account.as_ref().map(|account| account.password_hash.clone())).await?;
    let account = account.filter(|_| is_right).ok_or(AccountError::WrongCredentials)?;

    by_address.refund(pith.store.write()).await?;
    by_account.clear(pith.store.write()).await?;
    match account.status {
        Status::Active => Ok(Proof::of(&account)),
        Status::Disabled | Status::Banned => Err(AccountError::Disabled.into()),
    }
}
