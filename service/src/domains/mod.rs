//! The domains that short links are on: the main one, and those that workspaces add.

pub mod admin;
mod claims;
mod directory;
mod entity;
mod id;
mod landings;
mod manage;
mod proof;

pub(crate) use admin::{count_claims, remember_main};
pub use claims::{add, verify};
pub(crate) use directory::{Directory, address_in, is_own_link};
pub use directory::{Entrance, Landing, choices, is_served, landing, named, with_host};
pub use id::DomainId;
pub use landings::{Landings, landings_of, set_landings};
pub use manage::{Domain, get, hand_over, list, remove};
pub(crate) use manage::{follow_standing, hand_on};
pub use proof::Record;
