//! Reading a backup through, without restoring it.

use std::fs::File;
use std::io::BufRead;

use serde::de::IgnoredAny;

use super::{BackupError, Contents, Heading, file};

/// What it holds, if its digest is right and every row has its table's columns.
pub(super) fn contents(file: File) -> Result<Contents, BackupError> {
    let mut lines = file::open(file)?.lines();
    let mut contents = Contents::new(&serde_json::from_str(&lines.next().ok_or(BackupError::Damaged)??)?);
    let mut heading = Heading { table: String::new(), columns: Vec::new() };
    for line in lines {
        let line = line?;
        let is_row = line.starts_with('[');
        if !is_row {
            heading = serde_json::from_str(&line)?;
        } else if serde_json::from_str::<Vec<IgnoredAny>>(&line)?.len() != heading.columns.len() {
            return Err(BackupError::Damaged);
        }
        contents.count(&heading.table, is_row.into());
    }
    Ok(contents)
}
