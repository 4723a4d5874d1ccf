//! Finding a table's header, and reading rows by it.

use domain::{Destination, Schemes};

use super::{Record, refusal};
use crate::imports::columns::Columns;
use crate::{Error, Result, spreadsheet};

/// The header is among this many rows at the top.
pub(super) const HEAD_ROWS: usize = 50;

pub(super) struct Table {
    pub columns: Columns,
    /// The rows that are still to be passed: a title, and the header.
    above: usize,
    has_header: bool,
}

impl Table {
    /// Takes for the header the row in which most is understood.
    pub fn with_header(head: &[Vec<String>]) -> Option<Self> {
        let rows = head.iter().enumerate().filter(|(_, row)| !row.iter().any(|cell| cell.contains("://")));
        let tables = rows.map(|(at, row)| Self {
            columns: Columns::of(row.iter().map(String::as_str)),
            above: at + 1,
            has_header: true,
        });
        tables.filter(|table| table.columns.score().is_some()).rev().max_by_key(|table| table.columns.score())
    }

    /// One URL a row, perhaps under a title.
    pub fn list(head: &[Vec<String>]) -> Result<Self> {
        let is_url = |cell: &str| {
            let first_word = cell.split_whitespace().next().unwrap_or_default();
            first_word.contains("://")
                || (first_word == cell && Destination::parse(cell, &Schemes::default()).is_ok())
        };
        let above = head.iter().position(|row| filled(row).any(is_url)).ok_or_else(no_header)?;
        let rows: Vec<_> = head[above..]
            .iter()
            .map(|row| Vec::from_iter(filled(row)))
            .filter(|row| !row.is_empty())
            .collect();
        let each_has = |separator| rows.iter().all(|row| row[0].contains(separator));
        let is_a_table = rows.iter().any(|row| row.len() > 1 || row[0].contains('\t'))
            || (rows.len() + above > 1 && [',', ';', '|'].into_iter().any(each_has));
        if is_a_table {
            Err(no_header())
        } else {
            Ok(Self { columns: Columns::of_a_list(), above, has_header: false })
        }
    }

    /// `None` for a row that says nothing.
    pub fn record(&mut self, line: i64, row: &[impl AsRef<str>]) -> Option<Record> {
        if let Some(fewer) = self.above.checked_sub(1) {
            self.above = fewer;
            return None;
        }
        let first = filled(row).next()?;
        if !self.has_header {
            let fault = (filled(row).count() > 1 || first.contains('\t')).then_some(MORE_CELLS);
            return (!first.starts_with('#'))
                .then(|| Record { fault, ..Record::new(line, &self.columns, [first]) });
        }
        let (cells, headings) = (|| row.iter().map(AsRef::as_ref), &self.columns.headings);
        let is_heading = |(cell, (heading, _)): (&str, &(String, _))| {
            cell.trim().trim_start_matches('\u{feff}') == heading
        };
        if row.len() == headings.len() && cells().zip(headings).all(is_heading) {
            return None;
        }
        let has_taken_rows = |cell: &str| cell.split_once('\n').is_some_and(|(_, more)| more.contains("://"));
        let is_last_open =
            cells().next_back().is_some_and(|cell| cell.ends_with('\n') && has_taken_rows(cell));
        let fault = match filled(row.get(headings.len()..).unwrap_or_default()).next() {
            Some(_) => Some(MORE_CELLS),
            None => is_last_open.then_some("A quote was left open, and has taken in all the lines below."),
        };
        Some(Record { fault, ..Record::new(line, &self.columns, cells().map(spreadsheet::unguarded)) })
    }
}

const MORE_CELLS: &str =
    "It has more cells than there are columns. Put quotes round a cell that holds the separator.";

fn filled(row: &[impl AsRef<str>]) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.as_ref().trim()).filter(|cell| !cell.is_empty())
}

fn no_header() -> Error {
    refusal(
        "No column of destinations was found. Give the file a header row that names its columns, such as \
         “url, alias, title”, or just “url” if each line is one address.",
    )
}
