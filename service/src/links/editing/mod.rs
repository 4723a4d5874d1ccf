//! Changing one link, and undoing a change.

mod applying;
mod change;
mod history;
mod new_alias;
mod replacement;
mod undoing;

pub use applying::change;
pub(crate) use applying::{apply, check_one_to_one, hold, set_fetched_title};
pub use change::{Change, Edit};
pub use history::{Revision, history};
pub(crate) use new_alias::note_alias_moved;
pub use replacement::Replacement;
pub use undoing::revert;
pub(crate) use undoing::{is_edited_since, undoing_unless_edited};
