//! Finding a table's header, and reading rows by it.

use std::cmp::Reverse;

use domain::Tags;

use super::values::{self, is_url, is_word, starts_with_url};
use super::{Record, refusal};
use crate::features::imports::cells;
use crate::features::imports::columns::{Choices, Columns, Product};
use crate::features::imports::fields::Field;
use crate::{Error, spreadsheet};

/// The header is among this many rows at the top.
pub(super) const HEAD_ROWS: usize = 50;

pub(super) const MORE_CELLS: &str =
    "It has more cells than there are columns. Put quotes round a cell that holds the separator.";

pub(super) struct Table {
    pub columns: Columns,
    /// The rows that are still to be passed: a title, and the header.
    above: usize,
    has_header: bool,
}

impl Table {
    /// Takes for the header the row in which most is understood, and of equals the one with more columns.
    pub fn by_headings(head: &[Vec<String>]) -> Option<Self> {
        let first_url = head.iter().position(|row| filled(row).any(starts_with_url)).unwrap_or(head.len());
        let width = head.get(first_url).map_or(0, |row| filled(row).count());
        let rank = |(at, row): (usize, &Vec<String>)| {
            let columns = Columns::of(row.iter().map(String::as_str));
            let score = columns.score().filter(|_| !filled(row).any(starts_with_url))?;
            // One word could as well be a comment, a subheading in a list, or a title above a wider header.
            let is_a_title = at + 1 < first_url && filled(row).count() == 1 && width > 1;
            let is_sure = score > 1
                || (at < first_url && !is_a_title && !filled(row).all(|cell| cell.starts_with('#')));
            is_sure.then(|| {
                ((score, filled(row).count(), Reverse(at)), Self { columns, above: at + 1, has_header: true })
            })
        };
        let mut table = head.iter().enumerate().filter_map(rank).max_by_key(|(rank, _)| *rank)?.1;
        values::recognise(&mut table.columns, &head[table.above..], true);
        Some(table)
    }

    /// For one with headings that we don't know, or with none.
    pub fn by_values(head: &[Vec<String>]) -> Option<Self> {
        let has =
            |test: fn(&str) -> bool| head.iter().position(|row| !is_comment(row) && filled(row).any(test));
        let first = has(is_url)?;
        let rows = &head[first..];
        let width = rows.iter().filter(|row| !is_comment(row)).map(|row| width_of(row)).max()?;
        let header = head[..first].iter().rposition(|row| !is_comment(row) && filled(row).count() > 1);
        let mut columns = match header {
            Some(at) => Columns::of(head[at].iter().map(String::as_str)),
            None => Columns::fixed(Product::new("a table with no header"), &vec![("", None); width]),
        };
        values::recognise(&mut columns, rows, header.is_some());
        let table = Self { columns, above: header.map_or(first, |at| at + 1), has_header: header.is_some() };
        table.columns.score().map(|_| table)
    }

    /// Whether most rows were cut at a separator, and not at a comma inside an address.
    pub fn is_cut_between_cells(head: &[Vec<String>], is_never_in_a_url: bool) -> bool {
        let first = head.iter().position(|row| filled(row).any(is_url)).unwrap_or(head.len());
        let rows = Vec::from_iter(head[first..].iter().filter(|row| !is_comment(row) && width_of(row) > 0));
        let is_cut = |row: &&&Vec<String>| match Vec::from_iter(filled(row))[..] {
            [first, second, ..] if !is_never_in_a_url && is_url(first) => could_follow(first, second),
            _ => filled(row).count() > 1 && filled(row).any(is_url),
        };
        let has_header = head[..first].last().is_some_and(|row| filled(row).count() > 1 && !is_comment(row));
        let is_alike = |row: &&Vec<String>| row.len() == head[first - 1].len();
        rows.iter().filter(is_cut).count() * 2 > rows.len() || (has_header && rows.iter().all(is_alike))
    }

    pub fn chosen(self, choices: &Choices) -> Self {
        Self { columns: self.columns.chosen(choices), ..self }
    }

    /// `None` for a row that says nothing.
    pub fn record(&mut self, line: i64, row: &[impl AsRef<str>]) -> Option<Record> {
        if let Some(fewer) = self.above.checked_sub(1) {
            self.above = fewer;
            return None;
        }
        filled(row).next()?;
        let cells = || row.iter().map(AsRef::as_ref);
        let headings = &self.columns.headings;
        let is_heading = |(cell, (heading, _)): (&str, &(String, _))| {
            cell.trim().trim_start_matches('\u{feff}') == heading
        };
        let is_header_again = row.len() == headings.len() && cells().zip(headings).all(is_heading);
        if is_header_again || (!self.has_header && is_comment(row)) {
            return None;
        }
        let mut record = Record::new(line, &self.columns, cells().map(spreadsheet::unguarded));
        record.fault =
            filled(row.get(headings.len()..).unwrap_or_default()).next().map(|_| MORE_CELLS.into());
        // Shlink puts bars between tags, and a tag of its can have a comma.
        let tags = record.get(Field::Tags);
        let is_ours = self.columns.has(Field::Code) || self.columns.has(Field::Source);
        if !is_ours && (tags.contains('|') || (self.columns.product.source == "shlink" && !tags.is_empty())) {
            record.set(Field::Tags, &Tags::list(&Vec::from_iter(tags.split('|').map(String::from))));
        }
        if !is_ours {
            let id = cells::id(record.get(Field::ExternalId)).to_owned();
            record.set(Field::ExternalId, &id);
        }
        Some(record)
    }
}

/// Whether what follows a comma could be a cell of its own, as in `https://a.example/one,one` and not in
/// `https://a.example/@1,2`.
pub(super) fn could_follow(url: &str, next: &str) -> bool {
    let is_plain = !url.contains(['?', '@', '#']);
    let is_words = next.split_whitespace().next().is_some_and(is_word);
    next.contains(' ') || (is_plain && is_words) || starts_with_url(next)
}

fn filled(row: &[impl AsRef<str>]) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.as_ref().trim()).filter(|cell| !cell.is_empty())
}

fn width_of(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}

/// An error of a spreadsheet's begins in the same way.
fn is_comment(row: &[impl AsRef<str>]) -> bool {
    filled(row).next().is_some_and(|it| it.starts_with('#') && !crate::features::imports::cells::is_error(it))
}

pub(super) fn no_links() -> Error {
    refusal(
        "No column of destinations was found. Give the file a header row that names its columns, such as \
         “url, alias, title”, or just “url” if each line is one address.",
    )
}
