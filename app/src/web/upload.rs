//! Who may send a large file, to which paths, and where it is kept.

use std::fs::File;
use std::sync::Arc;

use service::imports::uploads;
use service::moderation::lists;
use service::{Actor, Pith};

use super::MAX_BODY_BYTES;

const IMPORTS: &str = "/app/imports";
const BLOCK_LISTS: &str = "/app/admin/lists/upload";

#[derive(Clone, Debug)]
pub(super) struct Spooled {
    pub name: String,
    pub file: Arc<File>,
}

pub(super) fn takes_uploads(path: &str) -> bool {
    [IMPORTS, BLOCK_LISTS].contains(&path)
}

/// How a form's files are received.
pub(super) struct Uploads<'a> {
    pub limit: usize,
    /// A file to import or a block list can be larger than memory, so it goes to this instance's disk as it comes.
    pub spool: Option<&'a Pith>,
}

impl<'a> Uploads<'a> {
    pub const SMALL: Self = Self { limit: MAX_BODY_BYTES, spool: None };

    pub fn at(pith: &'a Pith, path: &str, sender: Option<&Actor>) -> Self {
        let limit = match (path, sender) {
            (IMPORTS, Some(actor)) if uploads::is_open_to(actor) => uploads::MAX_BYTES,
            (BLOCK_LISTS, Some(actor)) if actor.is_admin() => lists::MAX_BYTES,
            _ => MAX_BODY_BYTES,
        };
        Self { limit, spool: takes_uploads(path).then_some(pith) }
    }
}
