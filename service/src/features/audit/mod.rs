//! The audit log. A change to a link is its own event, and every other change records a note.

mod search;
mod wording;

use sea_orm::DbErr;

pub use search::{Entry, Query, of_instance, of_workspace};

use crate::clock::DAY;
use crate::identity::accounts::former;
use crate::storage::{Store, events};

/// Deletes links' history and the log past their time, and the names of those who are no longer in it.
pub(crate) async fn delete_old(store: &Store, history_days: u32) -> Result<(), DbErr> {
    let horizon = store.now().minus(DAY * history_days);
    events::delete_before(store.write(), horizon).await?;
    former::forget_before(store.write(), horizon).await
}
