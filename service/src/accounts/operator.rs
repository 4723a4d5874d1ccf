//! What commands can do with accounts.

use super::{AccountError, Email, join, profile};
use crate::{Actor, Operator, Pith, Result};

pub async fn add_user(pith: &Pith, _: Operator, email: &Email, password: &str, is_admin: bool) -> Result<()> {
    let hash = pith.hasher.hash_new(password, &email.0).await?;
    join::create(pith, pith.store.begin().await?, email, hash, is_admin).await.map(drop)
}

pub async fn set_password(pith: &Pith, _: Operator, email: &Email, password: &str) -> Result<()> {
    let account = email.account(pith.store.read()).await?;
    profile::set_password(pith, account, password, None).await.map(drop)
}

pub async fn act_as(pith: &Pith, _: Operator, email: &Email) -> Result<Actor> {
    email.account(pith.store.read()).await?.actor(None).map_err(|_| AccountError::Disabled.into())
}
