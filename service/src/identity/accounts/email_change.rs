//! Changing an account's email address. Whoever has that mailbox can reset the password, so where mail is
//! sent, the change waits until they show that it is theirs.

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QueryFilter,
};

use super::email::{self, Email};
use super::letters::{self, Letter};
use super::{join, reauthentication, tokens, verification};
use crate::access::Note;
use crate::identity::entity::account;
use crate::identity::entity::token::{self, Purpose};
use crate::identity::error::AccountError;
use crate::identity::{EmailState, Identity};
use crate::storage::Store;
use crate::{AccountId, Actor, Result};

/// Says whether the change waits for its link to be opened.
pub async fn ask(identity: &Identity, actor: &Actor, current_password: &str, email: &Email) -> Result<bool> {
    let account = reauthentication::confirm(identity, actor, current_password).await?;
    if account.email == email.0 {
        return Ok(false);
    }
    if !account.is_admin {
        join::check_email_domain(identity, email)?;
    }
    verification::throttle(account.id).spend(&identity.store).await?;
    let txn = identity.store.begin().await?;
    if !identity.sends_mail() {
        let is_held = identity.policy().wants_verified_email() && !account.is_admin;
        let state = if is_held { EmailState::Awaited } else { EmailState::Unverified };
        return commit(&identity.store, txn, account, email.0.clone(), state).await.map(|()| false);
    }

    if email.find(&txn).await?.is_some() {
        return Err(AccountError::EmailTaken.into());
    }
    tokens::revoke(&txn, Purpose::EmailChange, account.id).await?;
    let draft = tokens::Draft {
        email: Some(email.0.clone()),
        ..tokens::Draft::new(Purpose::EmailChange, Some(account.id))
    };
    letters::post(identity, &txn, Letter::Token { id: draft.issue(&identity.store, &txn).await?.id }).await?;
    letters::post(identity, &txn, Letter::EmailChanging { from: account.email, to: email.0.clone() }).await?;
    Note::by(actor, format!("Asked to change their email to {}.", email.0))
        .commit(&identity.store, txn)
        .await?;
    Ok(true)
}

pub async fn cancel(store: &Store, actor: &Actor) -> Result<()> {
    Ok(tokens::revoke(store.write(), Purpose::EmailChange, reauthentication::own(store, actor).await?.id)
        .await?)
}

/// The address that an account is waiting to change to.
pub(super) async fn waiting(store: &Store, account_id: AccountId) -> Result<Option<String>, DbErr> {
    let select = token::Entity::find().filter(tokens::live(Purpose::EmailChange, store.now()));
    let token = select.filter(token::Column::AccountId.eq(account_id)).one(store.read()).await?;
    Ok(token.and_then(|token| token.email))
}

pub(super) async fn finish(store: &Store, account: account::Model, token: token::Model) -> Result<()> {
    let txn = store.begin().await?;
    let is_unused = tokens::spend(&txn, &token).await?;
    let email = token.email.filter(|_| is_unused).ok_or(AccountError::SpentLink)?;
    commit(store, txn, account, email, EmailState::Verified).await
}

async fn commit(
    store: &Store,
    txn: DatabaseTransaction,
    account: account::Model,
    email: String,
    state: EmailState,
) -> Result<()> {
    let note =
        Note::by_account(account.id, format!("Changed their email from {} to {email}.", account.email));
    tokens::revoke_own(&txn, account.id).await?;
    let changed =
        account::ActiveModel { email: Set(email), email_state: Set(state), ..account.into_active_model() };
    changed.update(&txn).await.map_err(email::taken_if_conflict)?;
    Ok(note.commit(store, txn).await?)
}
