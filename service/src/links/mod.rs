//! Making, finding and changing links.
//!
//! Every write goes through a [`batch::Batch`], which records an event for each link that it touches.

mod addresses;
mod aliases;
mod batch;
mod change;
mod codes;
mod controls;
mod create;
pub(crate) mod entity;
mod error;
mod filter;
mod history;
mod idle;
mod link;
mod list;
mod many;
mod queue;
mod search;
mod shortcut;
mod sort;
mod status;
mod upkeep;
mod walk;
mod write;

pub(crate) use addresses::addresses_of;
pub use aliases::check_alias;
pub use change::{Change, Edit, change};
pub(crate) use change::{MAX_ALIASES, set_fetched_title};
pub(crate) use codes::Lease;
pub use codes::{LengthUse, code_space};
pub use controls::{
    Controls, ControlsEdit, Password, Passwords, RedirectStatus, RuleChange, RuleText, SocialCard, Stage,
    rule_key,
};
pub(crate) use create::check_destination;
pub use create::{Created, MAX_BULK, NewLink, create, create_many};
pub use entity::url::TitleSource;
pub use error::LinkError;
pub use filter::Filter;
pub(crate) use filter::tag_key;
pub use history::{Revision, Snapshot, history, revert};
pub(crate) use idle::expire_idle;
pub use idle::{Idling, Term};
pub use link::{Link, LinkId, get, get_many};
pub use list::{Listing, MAX_LIMIT, Owned, list, list_everyones, tags};
pub(crate) use list::{check_limit, list_in};
pub(crate) use many::select;
pub use many::{ManyChange, Selection, Tally, change_many};
pub(crate) use queue::CreateQueue;
pub(crate) use search::Sample as SearchSample;
pub use sort::Sort;
pub use status::Status;
pub(crate) use upkeep::{SETTLED_AT_ONCE, empty_old_trash, settle_workspace};

/// The domain that the first migration makes.
pub(crate) const MAIN_DOMAIN: i64 = 1;
