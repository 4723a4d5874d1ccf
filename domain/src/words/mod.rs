//! Reserved and blocked words, and how they are matched against aliases and generated codes.

mod blocked;
mod likeness;
mod word;

pub use blocked::BlockedWords;
pub use likeness::readings;
pub use word::{Word, WordError};
