//! One file of everything, which loads into either kind of database.
//!
//! ```text
//! "PITH BACKUP 1\n" | lines of JSON, gzipped | SHA-256 of all before it
//! ```
//!
//! The first line is a [`Header`]. Each table then has a [`Heading`], and a line for each row: an array of
//! numbers and texts, with booleans as 0 or 1 and bytes in hexadecimal. The header names the schema, so a
//! later release builds that schema, loads the rows and migrates from there.

mod catalogue;
mod file;
mod restore;
mod save;

use std::collections::BTreeMap;

use sea_orm::DbErr;
use serde::{Deserialize, Serialize};

pub use restore::restore;
pub use save::save;

use crate::storage::OpenError;
use crate::{Time, error};

/// Each comes after those that it refers to.
const TABLES: &str = "
    setting workspace account member recovery_code identity session api_key token throttle domain domain_claim
    url custom_url address link_tag link_total qr_style code_counter code_collision event word \
    destination_rule
    block_list block_list_part report takedown takedown_link takedown_account job failed_check \
    journal_position
    click_loss visit summary stats_share region_domain import import_part imported_row imported_click \
    webhook delivery
    device former_account former_member bulk_change block_list_draft";

/// What could tell who a visitor was, what describes the machines and not the data, and repeats of requests.
const LEFT_OUT: &str = "visitor visitor_salt node shard form_receipt press";

#[derive(Serialize, Deserialize)]
struct Header {
    release: String,
    taken_at: Time,
    migrations: Vec<String>,
    /// The last id that each table gave out, which can be past its last row.
    counters: BTreeMap<String, i64>,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    table: String,
    columns: Vec<String>,
}

pub struct Contents {
    pub taken_at: Time,
    pub links: u64,
    pub accounts: u64,
}

impl Contents {
    fn count(&mut self, table: &str, rows: u64) {
        match table {
            "link_total" => self.links += rows,
            "account" => self.accounts += rows,
            _ => {}
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("that isn’t a Pith backup")]
    NotABackup,
    #[error("the backup has been cut short or altered, so nothing was restored")]
    Damaged,
    #[error("the backup is from a newer release of Pith, so nothing was restored")]
    Newer,
    #[error("the database at {0} isn’t empty, so nothing was restored")]
    NotEmpty(String),
    #[error(
        "the statistics have their own database; set PITH_ANALYTICS_DATABASE_URL, \
         so that they are in the backup"
    )]
    NoAnalytics,
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("the database failed: {}", error::reason(.0))]
    Database(DbErr),
    #[error(transparent)]
    File(#[from] std::io::Error),
}

impl From<DbErr> for BackupError {
    fn from(error: DbErr) -> Self {
        Self::Database(error)
    }
}

impl From<serde_json::Error> for BackupError {
    fn from(error: serde_json::Error) -> Self {
        Self::File(error.into())
    }
}
