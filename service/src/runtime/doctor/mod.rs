//! Looking an installation over. It changes nothing, and works beside a running server.

mod backups;
mod base_url;
mod certificates;
mod database;
mod journal;
mod rows;

use super::Pith;
use crate::Operator;
use crate::features::backup::Backups;
use crate::features::certificates::Certificates;
use crate::redirect::{COUNTRIES_DATE, Redirector};
use crate::storage::Store;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Fine,
    /// Pith runs, but perhaps not as was meant.
    Warning,
    Fault,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub level: Level,
    /// What was found, and unless it is fine, how to mend it.
    pub text: String,
}

impl Level {
    pub fn of(self, text: impl ToString) -> Finding {
        Finding { level: self, text: text.to_string() }
    }
}

/// Opens the database, so it comes first.
pub async fn database(pith: &Pith, _: Operator) -> Vec<Finding> {
    database::examine(pith).await
}

pub fn journal(redirector: &Redirector, _: Operator) -> Vec<Finding> {
    journal::examine(redirector)
}

pub async fn base_url(store: &Store, _: Operator) -> Vec<Finding> {
    base_url::examine(store).await
}

pub async fn backups(backups: &Backups, _: Operator) -> Vec<Finding> {
    backups::examine(backups).await
}

pub async fn certificates(certificates: &Certificates, _: Operator) -> Vec<Finding> {
    certificates::examine(certificates, certificates.store.now()).await
}

pub fn places(redirector: &Redirector, _: Operator) -> Vec<Finding> {
    let table = format!("the built-in table of {COUNTRIES_DATE}, from IPFire Location under CC BY-SA 4.0");
    let file = if redirector.geo_file.is_some() { "PITH_GEOIP_FILE, and then from " } else { "" };
    vec![Level::Fine.of(format!("Countries come from {file}{table}."))]
}

/// Whether a server is running on this data folder.
pub fn is_served(store: &Store) -> bool {
    store.data_folder.is_claimed()
}
