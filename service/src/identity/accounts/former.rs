//! The addresses of deleted accounts, which the audit log still needs.

use std::collections::HashMap;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect};

use super::actor::emails_of;
use super::email::Email;
use crate::identity::entity::account;
use crate::identity::entity::former_account::{Column, Entity, Model};
use crate::storage::paging::holding;
use crate::{AccountId, Time};

const MOST_FOUND: u64 = 5_000;

pub(crate) async fn remember(
    db: &impl ConnectionTrait,
    account: &account::Model,
    now: Time,
) -> Result<(), DbErr> {
    let row = Model { id: account.id, email: account.email.clone(), deleted_at: now };
    Entity::insert(row.into_active_model()).exec_without_returning(db).await.map(drop)
}

/// Of today's accounts, and of those that are gone.
pub(crate) async fn names_of(
    db: &impl ConnectionTrait,
    ids: Vec<AccountId>,
) -> Result<HashMap<AccountId, String>, DbErr> {
    let gone = Entity::find().filter(Column::Id.is_in(ids.clone())).all(db).await?;
    let mut names = emails_of(db, ids).await?;
    names.extend(gone.into_iter().map(|it| (it.id, format!("{} (deleted)", it.email))));
    Ok(names)
}

/// The accounts, deleted or not, that have an address.
pub(crate) async fn with_email(db: &impl ConnectionTrait, email: &Email) -> Result<Vec<AccountId>, DbErr> {
    matching(db, account::Column::Email.eq(email.as_str()), Column::Email.eq(email.as_str())).await
}

/// The same, or those whose address holds a text that isn't a whole one.
pub(crate) async fn ever_named(db: &impl ConnectionTrait, text: &str) -> Result<Vec<AccountId>, DbErr> {
    if let Some(email) = Email::parse(text).ok().filter(|email| email.domain().contains('.')) {
        return with_email(db, &email).await;
    }
    let part = holding(&format!("{:.254}", text.trim().to_lowercase().replace('\0', " ")), "%");
    matching(db, account::Column::Email.like(part.clone()), Column::Email.like(part)).await
}

async fn matching(db: &impl ConnectionTrait, current: Expr, gone: Expr) -> Result<Vec<AccountId>, DbErr> {
    let current = account::Entity::find().select_only().column(account::Column::Id).filter(current);
    let gone = Entity::find().select_only().column(Column::Id).filter(gone);
    let mut ids: Vec<AccountId> = current.limit(MOST_FOUND).into_tuple().all(db).await?;
    ids.extend(gone.limit(MOST_FOUND).into_tuple::<AccountId>().all(db).await?);
    Ok(ids)
}

pub(crate) async fn forget_before(db: &impl ConnectionTrait, horizon: Time) -> Result<(), DbErr> {
    Entity::delete_many().filter(Column::DeletedAt.lt(horizon)).exec(db).await.map(drop)
}
