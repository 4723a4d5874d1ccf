//! Making sure that it is the account’s owner who asks to change it.

use std::time::Duration;

use sea_orm::EntityTrait;

use super::guesses;
use crate::access::Credential;
use crate::access::Permission::SecureAccount;
use crate::identity::Identity;
use crate::identity::entity::account;
use crate::identity::error::AccountError;
use crate::storage::Store;
use crate::{Actor, Error, Result};

/// For this long after signing in, someone with no password needs to show nothing more.
const FRESH_FOR: Duration = Duration::from_mins(10);

pub(super) async fn own(store: &Store, actor: &Actor) -> Result<account::Model> {
    actor.require(SecureAccount)?;
    account::Entity::find_by_id(actor.account_id).one(store.read()).await?.ok_or(Error::Unauthorized)
}

/// Asks for the password again, since a browser may have been left open.
pub(crate) async fn confirm(identity: &Identity, actor: &Actor, password: &str) -> Result<account::Model> {
    let account = own(&identity.store, actor).await?;
    if account.password_hash.is_none() {
        let is_lately = |at| identity.store.now().since(at) < FRESH_FOR;
        let is_fresh = matches!(actor.credential, Credential::Session { since } if is_lately(since));
        return is_fresh.then_some(account).ok_or(AccountError::SignInAgain.into());
    }
    let _place = identity.hasher.join_line()?;
    let throttle = guesses::when_confirming(account.id);
    throttle.spend(&identity.store).await?;
    if !identity.hasher.verify(password, account.password_hash.clone()).await? {
        return Err(AccountError::WrongPassword.into());
    }
    throttle.clear(identity.store.write()).await?;
    Ok(account)
}
