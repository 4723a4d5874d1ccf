//! Making, finding and changing links.
//!
//! Every write goes through a [`batch::Batch`], which records an event for each link that it touches.

mod addresses;
mod aliases;
mod batch;
pub mod bulk;
mod change;
mod codes;
mod controls;
mod create;
mod damage;
pub(crate) mod entity;
mod error;
mod filter;
mod finding;
mod handover;
mod history;
mod id;
mod idle;
mod incoming;
mod link;
mod list;
mod moving;
mod numbered;
mod queue;
mod quota;
mod rows;
mod scan;
mod search;
mod selection;
mod shortcut;
mod sort;
mod status;
mod suspects;
mod tagging;
mod totals;
mod upkeep;
mod walk;
mod write;

pub(crate) use addresses::{addresses_of, links_at};
pub use aliases::{Past, check_alias, past_of};
pub(crate) use batch::BATCH_SIZE;
pub use change::{Change, Edit, change};
pub(crate) use change::{MAX_ALIASES, set_fetched_title};
pub(crate) use codes::{Lease, Spared};
pub use codes::{LengthUse, code_space};
pub use controls::{
    Controls, ControlsEdit, Password, Passwords, RedirectStatus, RuleChange, RuleText, SocialCard, Stage,
    rule_key,
};
pub(crate) use create::check_destination;
pub use create::{Created, MAX_BULK, NewLink, create, create_many};
pub use entity::url::TitleSource;
pub use error::LinkError;
pub(crate) use filter::tag_key;
pub use filter::{Filter, Mark};
pub use finding::{at_address, at_short_link, get, get_many, reusable, workspace_holding};
pub use handover::release_alias;
pub use history::{Revision, Snapshot, history, revert};
pub use id::LinkId;
pub(crate) use idle::expire_idle;
pub use idle::{Idling, Term};
pub(crate) use incoming::{Incoming, Landed, Landing};
pub use link::Link;
pub use list::{Listing, Owned, list, list_everyones};
pub(crate) use list::{MAX_LIMIT, check_limit, list_in, with_owners};
pub use numbered::{Criteria, Numbered, OrderBy, TagMatch, Window, numbered};
pub(crate) use queue::CreateQueue;
pub(crate) use quota::has_any_since;
pub(crate) use scan::Scan;
pub(crate) use search::{Sample as SearchSample, index_links};
pub(crate) use selection::select;
pub use selection::{Selection, newest};
pub use sort::Sort;
pub use status::Status;
pub use suspects::Suspects;
pub(crate) use tagging::tag_exists;
pub use tagging::{TagOrder, remove_tags, rename_tag, tag_totals, tags};
pub use totals::{Totals, totals};
pub(crate) use upkeep::{SETTLED_AT_ONCE, Whose, empty_old_trash, set_broken, set_taken_down, settle};
