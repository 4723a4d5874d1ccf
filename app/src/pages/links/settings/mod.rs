//! A link's settings. They are one form, so that saving any section keeps what was typed in the others.

mod campaign;
mod folds;
mod form;
mod redirect;
mod restrict;

pub use campaign::{utm, utm_fields};
pub use form::{panels, save};
pub use restrict::{limit_fields, limits, warning_if_over};
