//! Changing an account's email address. Whoever has that mailbox can reset the password, so where mail is sent,
//! the change waits until they show that it is theirs.

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QueryFilter,
};

use super::entity::account;
use super::entity::token::{self, Purpose};
use super::{AccountError, Email, EmailState, email, join, profile, tokens, verification};
use crate::audit::Note;
use crate::mail::{self, Letter};
use crate::{Actor, Pith, Result};

/// Says whether the change waits for its link to be opened.
pub async fn ask(pith: &Pith, actor: &Actor, current_password: &str, email: &Email) -> Result<bool> {
    let account = profile::confirm(pith, actor, current_password).await?;
    if account.email == email.0 {
        return Ok(false);
    }
    if !account.is_admin {
        join::check_email_domain(pith, email)?;
    }
    verification::throttle(account.id).spend(pith).await?;
    let txn = pith.store.begin().await?;
    if !pith.sends_mail() {
        let is_held = pith.policy.load().needs_verified_email && !account.is_admin;
        let state = if is_held { EmailState::Awaited } else { EmailState::Unverified };
        return commit(pith, txn, account, email.0.clone(), state).await.map(|()| false);
    }

    if email.find(&txn).await?.is_some() {
        return Err(AccountError::EmailTaken.into());
    }
    tokens::revoke(&txn, Purpose::EmailChange, account.id).await?;
    let draft = tokens::Draft {
        email: Some(email.0.clone()),
        ..tokens::Draft::new(Purpose::EmailChange, Some(account.id))
    };
    mail::post(pith, &txn, Letter::Token { id: draft.issue(pith, &txn).await?.id }).await?;
    mail::post(pith, &txn, Letter::EmailChanging { from: account.email, to: email.0.clone() }).await?;
    Note::by(actor, format!("Asked to change their email to {}.", email.0)).commit(pith, txn).await?;
    Ok(true)
}

pub async fn cancel(pith: &Pith, actor: &Actor) -> Result<()> {
    Ok(tokens::revoke(pith.store.write(), Purpose::EmailChange, profile::own(pith, actor).await?.id).await?)
}

/// The address that an account is waiting to change to.
pub(super) async fn waiting(pith: &Pith, account_id: i64) -> Result<Option<String>, DbErr> {
    let select = token::Entity::find().filter(tokens::live(Purpose::EmailChange, pith.now()));
    let token = select.filter(token::Column::AccountId.eq(account_id)).one(pith.store.read()).await?;
    Ok(token.and_then(|token| token.email))
}

pub(super) async fn finish(pith: &Pith, account: account::Model, token: token::Model) -> Result<()> {
    let txn = pith.store.begin().await?;
    let is_unused = tokens::spend(&txn, &token).await?;
    let email = token.email.filter(|_| is_unused).ok_or(AccountError::SpentLink)?;
    commit(pith, txn, account, email, EmailState::Verified).await
}

async fn commit(
    pith: &Pith,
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
    Ok(note.commit(pith, txn).await?)
}
