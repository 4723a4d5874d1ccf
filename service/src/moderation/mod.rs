//! The admins' lists: reserved words, blocked words and blocked domains.

mod defaults;
pub mod domains;
mod entity;
mod error;
mod pasted;
mod review;
mod rules;
pub mod words;

pub(crate) use defaults::add_default_words;
pub use error::ModerationError;
pub use review::{Conflict, Verdict, conflicts, try_out};
pub(crate) use rules::{CurrentRules, reload_rules};

/// What became of a pasted list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Added {
    pub new: u64,
    pub already_listed: u64,
}
