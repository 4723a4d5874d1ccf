//! What admins do about abuse: lists of words and destinations, reports, and takedowns.

mod blocks;
mod defaults;
pub mod destinations;
mod entity;
mod error;
pub mod lists;
pub(crate) mod pasted;
pub mod reports;
mod review;
mod rules;
mod stops;
pub mod takedowns;
pub mod words;

pub(crate) use defaults::add_default_words;
pub use error::ModerationError;
pub use review::{Conflict, Verdict, conflicts, try_out};
pub(crate) use rules::{CurrentRules, Taker, follow_rules, reload_all};
pub use stops::{Stops, stops_on};

/// What became of a pasted list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Added {
    pub new: u64,
    pub already_listed: u64,
}
