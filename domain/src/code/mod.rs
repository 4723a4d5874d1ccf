//! Generated codes. A [`Recipe`] proposes one for each [`Attempt`], and the database says whether it is free.

mod alphabet;
mod error;
mod lengths;
pub mod odds;
mod recipe;
mod sequence;

pub use alphabet::Alphabet;
pub(crate) use alphabet::DIGITS;
pub use error::SettingError;
pub use lengths::Lengths;
pub use recipe::{Attempt, Recipe, Strategy};
pub use sequence::Class;
