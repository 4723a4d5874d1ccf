//! People: how they join, prove who they are, and leave.

mod actor;
pub mod admin;
pub mod bearer;
pub mod deletion;
pub mod devices;
mod email;
pub mod email_change;
pub(crate) mod entity;
mod error;
pub(crate) mod former;
pub mod invitations;
pub mod join;
pub mod keys;
pub mod operator;
mod password;
pub mod profile;
pub mod provider;
pub mod reset;
pub mod second_factor;
pub(crate) mod secret;
pub mod sessions;
mod sign_in;
pub(crate) mod standing;
mod throttle;
pub(crate) mod tokens;
pub mod verification;

use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter};

pub(crate) use actor::{actor_for_job, emails_of, named_by, quota_of};
pub(crate) use bearer::SeenKeys;
pub use email::Email;
pub use entity::account::{EmailState, Status};
pub use error::AccountError;
pub(crate) use password::Hasher;
pub use sign_in::{Proof, sign_in};
pub(crate) use throttle::Throttle;

/// Deletes the sessions, one-time links and throttles that have run out.
pub(crate) async fn delete_expired(pith: &crate::Pith) -> Result<(), DbErr> {
    use entity::{session, throttle, token};
    let db = pith.store.write();
    let now = pith.now();
    session::Entity::delete_many().filter(session::Column::ExpiresAt.lte(now)).exec(db).await?;
    token::Entity::delete_many().filter(token::Column::ExpiresAt.lte(now)).exec(db).await?;
    devices::delete_old(pith).await?;
    throttle::Entity::delete_many().filter(throttle::Column::EndsAt.lte(now)).exec(db).await.map(drop)
}
