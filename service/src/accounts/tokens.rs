//! One-time links.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter};

use super::entity::token::{ActiveModel, Column, Entity, Model, Purpose};
use super::secret;
use crate::clock::DAY;
use crate::{Pith, Time};

/// Makes a token and returns the link that carries it, in the query, which logs leave out.
pub(super) async fn issue(
    pith: &Pith,
    db: &impl ConnectionTrait,
    purpose: Purpose,
    account_id: Option<i64>,
) -> Result<String, DbErr> {
    let (page, lifetime) = match purpose {
        Purpose::SetUp => ("setup", DAY * 7),
        Purpose::Invitation => ("sign-up", DAY * 7),
        Purpose::Reset => ("reset", DAY),
    };
    let (token, now) = (secret::generate(), pith.now());
    let row = ActiveModel {
        id: NotSet,
        secret_hash: Set(secret::hash(&token)),
        purpose: Set(purpose),
        account_id: Set(account_id),
        created_at: Set(now),
        expires_at: Set(now.plus(lifetime)),
    };
    row.insert(db).await?;
    Ok(format!("{}/app/{page}?token={token}", pith.link_settings().base_url))
}

pub(super) fn live(purpose: Purpose, now: Time) -> Condition {
    Condition::all().add(Column::Purpose.eq(purpose)).add(Column::ExpiresAt.gt(now))
}

pub(super) async fn find(pith: &Pith, purpose: Purpose, token: &str) -> Result<Option<Model>, DbErr> {
    let select =
        Entity::find().filter(live(purpose, pith.now())).filter(Column::SecretHash.eq(secret::hash(token)));
    select.one(pith.store.read()).await
}

/// Uses a token up. Of two requests that race for it, one gets `true`.
pub(super) async fn spend(txn: &impl ConnectionTrait, token: &Model) -> Result<bool, DbErr> {
    Ok(Entity::delete_by_id(token.id).exec(txn).await?.rows_affected == 1)
}

pub(super) async fn revoke(
    txn: &impl ConnectionTrait,
    purpose: Purpose,
    account_id: i64,
) -> Result<(), DbErr> {
    let delete =
        Entity::delete_many().filter(Column::Purpose.eq(purpose)).filter(Column::AccountId.eq(account_id));
    delete.exec(txn).await.map(drop)
}
