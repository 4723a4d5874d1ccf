//! Moving in: another shortener's export, our own, or a person's spreadsheet.
//!
//! A file is read twice, as a stream. [`Import::survey`] learns what it is, and a [`Run`] brings its rows in,
//! a batch at a time. Running a file again adds nothing twice, so a run that was cut short is just run again.

mod cells;
mod columns;
mod dates;
mod read;
mod report;
mod rows;
mod run;
mod survey;
pub mod uploads;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use dates::DateOrder;
pub use report::{Line, Outcome, RowCounts, csv_heading, csv_of};
pub use run::Run;
pub use survey::{Import, Preview};

use crate::links::LinkStore;
use crate::redirect::Redirector;
use crate::storage::Store;

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A domain in the file, and the one here that gets its links. A blank one here is the main one.
    pub domains: Vec<(String, String)>,
    /// For every link, with commas between them.
    pub tags: String,
    /// Change the links that are here already to what the file says.
    pub updates: bool,
    /// For dates such as 01/02/2024, where no other date in the file shows it.
    pub date_order: Option<DateOrder>,
    /// Of times that name none. By default, UTC.
    pub zone: Option<String>,
}

pub struct Importer {
    pub(crate) store: Arc<Store>,
    pub(crate) link_store: Arc<LinkStore>,
    /// For what it knows of browsers and places, when a file is a log of clicks.
    pub(crate) redirector: Arc<Redirector>,
}
