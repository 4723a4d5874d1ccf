//! Looking an installation over. It changes nothing, and works beside a running server.

mod backups;
mod base_url;
mod database;
mod journal;
mod rows;

use super::Pith;
use crate::Operator;
use crate::features::backup::Backups;
use crate::redirect::Redirector;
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
