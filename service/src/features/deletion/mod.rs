//! Deleting an account, a team or a domain, with all that follows for their links.

mod account;
mod domain;
mod team;

pub use account::{Links, count_links, delete_as_operator, delete_own, delete_user};
pub use domain::remove_domain;
pub use team::delete_team;
