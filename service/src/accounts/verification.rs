//! Proving that an account's email address is its owner's.

use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter};

use super::entity::account::{self, Column, Entity};
use super::entity::token::Purpose;
use super::{AccountError, EmailState, Throttle, profile, tokens};
use crate::audit::Note;
use crate::mail::{self, Letter};
use crate::{Actor, Error, Pith, Result};

pub(super) fn throttle(account_id: i64) -> Throttle {
    Throttle::new(format!("verification {account_id}"), 5, Duration::from_hours(1))
}

/// Mails a link, where one is needed and can be sent.
pub(super) async fn post(
    pith: &Pith,
    txn: &DatabaseTransaction,
    account: &account::Model,
) -> Result<(), DbErr> {
    if account.email_state == EmailState::Verified || !pith.sends_mail() {
        return Ok(());
    }
    let id = tokens::Draft::about(Purpose::Verification, account).issue(pith, txn).await?.id;
    mail::post(pith, txn, Letter::Token { id }).await
}

pub async fn send_again(pith: &Pith, actor: &Actor) -> Result<()> {
    let account = profile::own(pith, actor).await?;
    if !pith.sends_mail() {
        return Err(Error::refused("This site sends no mail. Ask an admin for a verification link."));
    }
    throttle(account.id).spend(pith).await?;
    let txn = pith.store.begin().await?;
    post(pith, &txn, &account).await?;
    Ok(txn.commit().await?)
}

/// It takes the account's own session too. Otherwise someone could sign up with another's address, and have
/// that person verify it for them with one click.
pub async fn confirm(pith: &Pith, actor: &Actor, token: &str) -> Result<()> {
    let account = profile::own(pith, actor).await?;
    let change = tokens::find(pith, Purpose::EmailChange, token).await?;
    let token =
        tokens::find(pith, Purpose::Verification, token).await?.or(change).ok_or(AccountError::SpentLink)?;
    if token.account_id != Some(account.id) {
        return Err(Error::Forbidden("That link is for another account. Sign in to that one first."));
    }
    if token.purpose == Purpose::EmailChange {
        return super::email_change::finish(pith, account, token).await;
    }
    let txn = pith.store.begin().await?;
    let update = Entity::update_many().col_expr(Column::EmailState, Expr::val(EmailState::Verified));
    let update = update.filter(Column::Id.eq(account.id)).filter(Column::Email.eq(token.email));
    if update.exec(&txn).await?.rows_affected == 0 {
        return Err(AccountError::SpentLink.into());
    }
    tokens::revoke(&txn, Purpose::Verification, account.id).await?;
    Ok(Note::by(actor, format!("Confirmed the address {}.", account.email)).commit(pith, txn).await?)
}
