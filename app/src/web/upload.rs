//! Who may send a large file, to which paths, how long that may take, and where it is kept.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use service::features::imports::uploads;
use service::features::moderation::lists;
use service::{Actor, Pith};

use crate::paths;

pub const MAX_BODY_BYTES: usize = 1 << 20;
/// A database that has frozen never answers, and a person shouldn't wait on it for ever.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const TIME_TO_UPLOAD: Duration = Duration::from_mins(15);

#[derive(Clone, Debug)]
pub(super) struct Spooled {
    pub name: String,
    pub file: Arc<File>,
}

pub(super) fn takes_uploads(path: &str) -> bool {
    [paths::IMPORTS, paths::ADMIN_LISTS_UPLOAD].contains(&path)
}

pub fn time_limit(path: &str) -> Duration {
    if takes_uploads(path) { TIME_TO_UPLOAD } else { TIME_LIMIT }
}

/// How a form's files are received.
pub(super) struct Uploads<'a> {
    pub limit: usize,
    /// A file to import or a block list can be larger than memory, so it goes to this instance's disk as it
    /// comes.
    pub spool: Option<&'a Pith>,
}

impl<'a> Uploads<'a> {
    pub const SMALL: Self = Self { limit: MAX_BODY_BYTES, spool: None };

    pub fn at(pith: &'a Pith, path: &str, sender: Option<&Actor>) -> Self {
        let limit = match (path, sender) {
            (paths::IMPORTS, Some(actor)) if uploads::is_open_to(actor) => uploads::MAX_BYTES,
            (paths::ADMIN_LISTS_UPLOAD, Some(actor)) if actor.is_admin() => lists::MAX_BYTES,
            _ => MAX_BODY_BYTES,
        };
        Self { limit, spool: takes_uploads(path).then_some(pith) }
    }
}
