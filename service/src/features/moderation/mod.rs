//! What admins do about abuse: lists of words and destinations, reports, and takedowns.

mod bans;
mod defaults;
pub mod destinations;
mod entity;
mod hosts_file;
pub mod lists;
pub mod reports;
mod review;
mod stops;
pub mod takedowns;
pub mod users;
pub mod words;

pub(crate) use defaults::add_default_words;
pub use review::{Conflict, Verdict, conflicts, try_out};
pub use stops::{Stops, stops_on};

/// What became of a pasted list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Added {
    pub new: u64,
    pub already_listed: u64,
}
