//! People: how they join, prove who they are, and leave.

pub mod admin;
pub mod bearer;
mod email;
mod entity;
mod error;
pub mod join;
pub mod keys;
pub mod operator;
mod password;
pub mod profile;
pub(crate) mod secret;
pub mod sessions;
mod sign_in;
mod throttle;
mod tokens;
pub(crate) mod workspaces;

use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter};

pub(crate) use bearer::SeenKeys;
pub use email::Email;
pub use entity::account::Status;
pub use error::AccountError;
pub(crate) use password::Hasher;
pub use sign_in::{Proof, sign_in};

/// Deletes the sessions, one-time links and throttles that have run out.
pub(crate) async fn delete_expired(pith: &crate::Pith) -> Result<(), DbErr> {
    use entity::{session, throttle, token};
    let (db, now) = (pith.store.write(), pith.now());
    session::Entity::delete_many().filter(session::Column::ExpiresAt.lte(now)).exec(db).await?;
    token::Entity::delete_many().filter(token::Column::ExpiresAt.lte(now)).exec(db).await?;
    throttle::Entity::delete_many().filter(throttle::Column::EndsAt.lte(now)).exec(db).await.map(drop)
}
