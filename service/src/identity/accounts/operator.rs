//! What commands can do with accounts.

use super::email::Email;
use super::revocation::Grant;
use super::{join, profile, second_factor};
use crate::access::{Credential, Note};
use crate::identity::error::AccountError;
use crate::identity::{Identity, workspaces};
use crate::storage::Store;
use crate::{Actor, Error, Operator, Result};

pub async fn add_user(
    identity: &Identity,
    _: Operator,
    email: &Email,
    password: &str,
    is_admin: bool,
) -> Result<()> {
    let hash = identity.hasher.hash_new(password, &email.0).await?;
    join::add_trusted(&identity.store, identity.store.begin().await?, email, hash, is_admin).await.map(drop)
}

/// It is a reset, and so ends their keys, webhooks and the like unless they are all kept. Returns what it
/// ended.
pub async fn set_password(
    identity: &Identity,
    _: Operator,
    email: &Email,
    password: &str,
    keeps_access: bool,
) -> Result<Vec<Grant>> {
    let account = email.account(identity.store.read()).await?;
    let note = Note::by_pith(format!("Set the password of {}.", email.0));
    profile::set_password(identity, account, password, None, |_| keeps_access, note)
        .await
        .map(|(_, ended)| ended)
}

pub async fn remove_second_factor(store: &Store, _: Operator, email: &Email) -> Result<()> {
    let txn = store.begin().await?;
    second_factor::remove(&txn, email.account(&txn).await?.id).await?;
    Ok(Note::by_pith(format!("Turned off two-step sign-in for {}.", email.0)).commit(store, txn).await?)
}

/// In the workspace of that name or id, or else in their own.
pub async fn act_as(
    identity: &Identity,
    _: Operator,
    email: &Email,
    workspace: Option<&str>,
) -> Result<Actor> {
    let account = email.account(identity.store.read()).await?;
    let mut all = workspaces::of_account(identity.store.read(), account.id).await?;
    let fold = |name: &str| domain::address::fold(name.trim());
    all.retain(|it| match workspace {
        Some(asked) => it.id.to_string() == asked || it.name.as_deref().map(fold) == Some(fold(asked)),
        None => it.name.is_none(),
    });
    match all.as_slice() {
        [one] => account.actor(identity, one, Credential::Command).map_err(|_| AccountError::Disabled.into()),
        [] => Err(Error::invalid("workspace", format!("{} is in no workspace of that name.", email.0))),
        several => {
            let ids: Vec<_> = several.iter().map(|it| it.id.to_string()).collect();
            Err(Error::invalid(
                "workspace",
                format!("Several have that name. Give one’s id: {}.", ids.join(" or ")),
            ))
        }
    }
}
