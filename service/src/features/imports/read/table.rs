//! Finding a table's header, and reading rows by it.

use std::cmp::Reverse;

use domain::{Destination, Schemes};

use super::{Record, refusal};
use crate::features::imports::columns::Columns;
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
    /// Takes for the header the row in which most is understood, and of equals the one with more columns.
    pub fn with_header(head: &[Vec<String>]) -> Option<Self> {
        let first_url = head.iter().position(|row| filled(row).any(starts_with_url)).unwrap_or(head.len());
        let rank = |(at, row): (usize, &Vec<String>)| {
            let columns = Columns::of(row.iter().map(String::as_str));
            let score = columns.score().filter(|_| !filled(row).any(starts_with_url))?;
            // One word could as well be a comment or a subheading in a list.
            let is_sure = score > 1 || (at < first_url && !filled(row).all(|cell| cell.starts_with('#')));
            is_sure.then(|| {
                ((score, filled(row).count(), Reverse(at)), Self { columns, above: at + 1, has_header: true })
            })
        };
        head.iter().enumerate().filter_map(rank).max_by_key(|(rank, _)| *rank).map(|(_, table)| table)
    }

    /// One URL a row, perhaps under a title.
    pub fn list(head: &[Vec<String>]) -> Result<Self> {
        let is_url = |cell: &str| {
            starts_with_url(cell)
                || (!cell.contains(' ') && Destination::parse(cell, &Schemes::default()).is_ok())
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
        let cells = || row.iter().map(AsRef::as_ref);
        let headings = &self.columns.headings;
        let is_heading = |(cell, (heading, _)): (&str, &(String, _))| {
            cell.trim().trim_start_matches('\u{feff}') == heading
        };
        if row.len() == headings.len() && cells().zip(headings).all(is_heading) {
            return None;
        }
        let fault = filled(row.get(headings.len()..).unwrap_or_default()).next().map(|_| MORE_CELLS);
        Some(Record { fault, ..Record::new(line, &self.columns, cells().map(spreadsheet::unguarded)) })
    }
}

const MORE_CELLS: &str =
    "It has more cells than there are columns. Put quotes round a cell that holds the separator.";

fn filled(row: &[impl AsRef<str>]) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.as_ref().trim()).filter(|cell| !cell.is_empty())
}

fn starts_with_url(cell: &str) -> bool {
    cell.split_whitespace().next().is_some_and(|word| word.contains("://"))
}

fn no_header() -> Error {
    refusal(
        "No column of destinations was found. Give the file a header row that names its columns, such as \
         “url, alias, title”, or just “url” if each line is one address.",
    )
}
