//! Giving links their codes and aliases.

mod aliases;
pub(crate) mod codes;

pub use aliases::{Past, check_alias, past_of};
pub(crate) use codes::FileAddresses;
pub use codes::{LengthUse, code_space};
