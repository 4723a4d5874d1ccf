//! Changing many links, a batch at a time. Each batch commits how far the change has come, so one that
//! outlasts its request goes on as a job, on any node and across restarts, and changes no link twice.

mod action;
mod half_done;
mod handing_on;
mod importing;
mod moving;
mod preview;
mod purging;
mod record;
mod tags;
mod undoing;
mod work;

pub use action::Action;
pub use handing_on::hand_on;
pub use importing::{begin_import, find_import};
pub(crate) use importing::{count_imported, note_imported_landing};
pub(crate) use moving::move_the_rest;
pub use preview::{Example, Preview, preview};
pub use record::{BulkChange, Progress, Skip, dismiss, get, list, stop};
pub(crate) use record::{delete_old, get_all};
pub use tags::{Renaming, remove_tags, rename_tag};
pub use undoing::undo;
pub(crate) use work::FinishBulkChange;
pub use work::{Asker, change_many, finish};
