//! A link's settings. They are one form, so that saving any section keeps what was typed in the others.

mod apps;
mod campaign;
mod checks;
mod developers;
mod folds;
mod form;
mod limits;
mod page;
mod redirect;
mod restrict;
mod social;

pub use campaign::{UtmFields, utm_fields};
pub use form::save;
pub use limits::{LimitFields, limit_fields, warning_if_over};
pub use page::page;
