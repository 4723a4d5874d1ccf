//! People: how they join, prove who they are, and leave.

mod actor;
pub mod admin;
pub mod bearer;
pub mod devices;
mod email;
pub mod email_change;
pub(crate) mod former;
mod guesses;
pub mod invitations;
pub mod join;
pub mod keys;
mod letters;
pub mod operator;
pub mod profile;
pub mod provider;
mod reauthentication;
pub mod reset;
pub mod revocation;
pub mod second_factor;
pub mod sessions;
mod sign_in;
pub(crate) mod standing;
pub(crate) mod tokens;
pub mod verification;

use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter};

pub(crate) use actor::{actor_for_job, emails_of, named_by, quota_of};
pub use email::Email;
pub(crate) use letters::{Letter, SendLetter, post};
pub(crate) use reauthentication::confirm;
pub use sign_in::{Proof, sign_in};

use super::entity::{session, token};
use crate::storage::Store;

/// Deletes the sessions and one-time links that have run out.
pub(crate) async fn delete_expired(store: &Store) -> Result<(), DbErr> {
    let db = store.write();
    let now = store.now();
    session::Entity::delete_many().filter(session::Column::ExpiresAt.lte(now)).exec(db).await?;
    token::Entity::delete_many().filter(token::Column::ExpiresAt.lte(now)).exec(db).await?;
    devices::delete_old(store).await
}
