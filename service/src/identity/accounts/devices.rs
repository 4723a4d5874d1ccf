//! The browsers that have signed in to an account, each known by a secret in a cookie.
//!
//! Wrong passwords from everyone else share one limit, which a stranger can use up. A known browser has a
//! limit of its own, so its user still gets in.

use std::time::Duration;

use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};

use super::sign_in::Proof;
use crate::clock::DAY;
use crate::identity::entity::device::{Column, Entity, Model};
use crate::storage::Store;
use crate::{AccountId, Result, secret};

/// From its last sign-in. No browser keeps a cookie for longer.
pub const LIFETIME: Duration = DAY.saturating_mul(400);
const MOST_OF_AN_ACCOUNT: usize = 20;

/// Returns the secret for the browser to keep. One that we know stays, since it may serve other accounts too.
pub async fn remember(store: &Store, proof: &Proof, held: Option<&str>) -> Result<String> {
    let db = store.write();
    let known = Entity::find().filter(Column::SecretHash.eq(secret::hash(held.unwrap_or_default())));
    let is_ours = known.one(store.read()).await?.is_some();
    let secret = held.filter(|_| is_ours).map_or_else(secret::generate, String::from);

    let row =
        Model { account_id: proof.account_id, secret_hash: secret::hash(&secret), created_at: store.now() };
    let mut renew = OnConflict::columns([Column::AccountId, Column::SecretHash]);
    renew.update_column(Column::CreatedAt);
    Entity::insert(row.into_active_model()).on_conflict(renew).exec_without_returning(db).await?;

    let theirs =
        Entity::find().filter(Column::AccountId.eq(proof.account_id)).order_by_desc(Column::CreatedAt);
    for old in theirs.all(store.read()).await?.into_iter().skip(MOST_OF_AN_ACCOUNT) {
        Entity::delete_by_id((old.account_id, old.secret_hash)).exec(db).await?;
    }
    Ok(secret)
}

pub(super) async fn is_known(
    db: &impl ConnectionTrait,
    account_id: AccountId,
    secret: &str,
) -> Result<bool, DbErr> {
    Ok(Entity::find_by_id((account_id, secret::hash(secret))).one(db).await?.is_some())
}

/// For a password that is reset, which whoever knew the old one must guess like anyone else.
pub(super) async fn forget_all(txn: &impl ConnectionTrait, account_id: AccountId) -> Result<(), DbErr> {
    Entity::delete_many().filter(Column::AccountId.eq(account_id)).exec(txn).await.map(drop)
}

pub(super) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lt(store.now().minus(LIFETIME)));
    old.exec(store.write()).await.map(drop)
}
