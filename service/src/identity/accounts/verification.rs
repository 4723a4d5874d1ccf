//! Proving that an account's email address is its owner's.

use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter};

use super::letters::{self, Letter};
use super::{email_change, reauthentication, tokens};
use crate::access::Note;
use crate::identity::entity::account::{self, Column, Entity};
use crate::identity::entity::token::Purpose;
use crate::identity::error::AccountError;
use crate::identity::{EmailState, Identity};
use crate::storage::{Store, Throttle};
use crate::{AccountId, Actor, Error, Result};

pub(super) fn throttle(account_id: AccountId) -> Throttle {
    Throttle::new(format!("verification {account_id}"), 5, Duration::from_hours(1))
}

/// Mails a link, where one is needed and can be sent.
pub(super) async fn post(
    identity: &Identity,
    txn: &DatabaseTransaction,
    account: &account::Model,
) -> Result<(), DbErr> {
    if account.email_state == EmailState::Verified || !identity.sends_mail() {
        return Ok(());
    }
    let id = tokens::Draft::about(Purpose::Verification, account).issue(&identity.store, txn).await?.id;
    letters::post(identity, txn, Letter::Token { id }).await
}

pub async fn send_again(identity: &Identity, actor: &Actor) -> Result<()> {
    let account = reauthentication::own(&identity.store, actor).await?;
    if !identity.sends_mail() {
        return Err(Error::refused("This site sends no mail. Ask an admin for a verification link."));
    }
    throttle(account.id).spend(&identity.store).await?;
    let txn = identity.store.begin().await?;
    post(identity, &txn, &account).await?;
    Ok(txn.commit().await?)
}

/// It takes the account's own session too. Otherwise someone could sign up with another's address, and have
/// that person verify it for them with one click.
pub async fn confirm(store: &Store, actor: &Actor, token: &str) -> Result<()> {
    let account = reauthentication::own(store, actor).await?;
    let change = tokens::find(store, Purpose::EmailChange, token).await?;
    let token =
        tokens::find(store, Purpose::Verification, token).await?.or(change).ok_or(AccountError::SpentLink)?;
    if token.account_id != Some(account.id) {
        return Err(Error::Forbidden("That link is for another account. Sign in to that one first."));
    }
    if token.purpose == Purpose::EmailChange {
        return email_change::finish(store, account, token).await;
    }
    let txn = store.begin().await?;
    let update = Entity::update_many().col_expr(Column::EmailState, Expr::val(EmailState::Verified));
    let update = update.filter(Column::Id.eq(account.id)).filter(Column::Email.eq(token.email));
    if update.exec(&txn).await?.rows_affected == 0 {
        return Err(AccountError::SpentLink.into());
    }
    tokens::revoke(&txn, Purpose::Verification, account.id).await?;
    Ok(Note::by(actor, format!("Confirmed the address {}.", account.email)).commit(store, txn).await?)
}
