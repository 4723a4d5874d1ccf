//! CSV with any of the usual separators, and plain lists.

use std::borrow::Cow;
use std::io::Read;

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use super::lines::Lines;
use super::table::{HEAD_ROWS, Table};
use super::{MOST_CELLS, Record, Sink, refusal};
use crate::Result;
use crate::features::imports::columns::{Choices, Columns};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// No text has it, so each line is one cell, commas and all.
const NO_SEPARATOR: u8 = 0x1f;

enum Layout {
    Table(Table),
    Lines(Lines),
}

impl Layout {
    /// With its separator.
    fn of(rows: impl Fn(u8) -> Vec<Vec<String>>, choices: &Choices) -> Result<(u8, Self)> {
        let cut = SEPARATORS.map(|separator| (separator, rows(separator)));
        let named = cut.iter().filter_map(|(separator, rows)| Some((*separator, Table::by_headings(rows)?)));
        let named = named.max_by_key(|(_, it)| (it.columns.score(), it.columns.headings.len()));
        let lines = rows(NO_SEPARATOR);
        // Tabs line up the parts of a redirect, and a status follows them.
        let is_redirects = lines.iter().flatten().any(|line| line.starts_with('/') && line.contains("\t\t"));
        let unnamed = || {
            let is_cut = |(it, rows): &&(u8, Vec<_>)| Table::is_cut_between_cells(rows, *it == b'\t');
            let tables =
                cut.iter().filter(is_cut).filter_map(|(it, rows)| Some((*it, Table::by_values(rows)?)));
            tables.max_by_key(|(_, it)| (it.columns.score(), it.columns.headings.len()))
        };
        let (separator, table) = match named {
            Some((separator, table)) if table.columns.headings.len() > 1 => (separator, table),
            Some((_, table)) => (NO_SEPARATOR, table),
            None => match unnamed().filter(|_| !is_redirects) {
                Some(found) => found,
                None => return Ok((NO_SEPARATOR, Self::Lines(Lines::new(&lines, choices)?))),
            },
        };
        Ok((separator, Self::Table(table.chosen(choices))))
    }

    fn record(&mut self, line: i64, cells: &[Cow<str>]) -> Option<(&Columns, Record)> {
        match self {
            Self::Table(table) => table.record(line, cells).map(|record| (&table.columns, record)),
            Self::Lines(lines) => lines.record(line, cells.first()?).map(|record| (&lines.columns, record)),
        }
    }
}

pub(super) fn read(head: &[u8], whole: impl Read, choices: &Choices, sink: Sink) -> Result<()> {
    let rows = |separator| {
        let records = reader(head, separator).into_byte_records().flatten().take(HEAD_ROWS);
        let row =
            |record: ByteRecord| cells(&record).into_iter().take(MOST_CELLS).map(String::from).collect();
        Vec::from_iter(records.map(row))
    };
    let (separator, mut layout) = Layout::of(rows, choices)?;

    let mut reader = reader(whole.chain(&b"\n"[..]), separator);
    let mut row = ByteRecord::new();
    let mut line = 0;
    let fail = |error, line| refusal(format!("The file can’t be read past line {line}: {error}."));
    while reader.read_byte_record(&mut row).map_err(|error| fail(error, line))? {
        let within = row.as_slice().iter().filter(|byte| **byte == b'\n').count();
        let is_open = reader.is_done();
        line = (reader.position().line() as i64 - within as i64 - i64::from(!is_open)).max(line + 1);
        if row.len() > MOST_CELLS {
            return Err(refusal(format!("Line {line} has more than 16,384 cells.")));
        }
        let cells = cells(&row);
        if let Some((columns, mut record)) = layout.record(line, &cells) {
            let fault = cells.iter().find_map(|cell| fault_in(cell, separator.into()));
            record.fault = fault.map(String::from).or(record.fault);
            sink(columns, record)?;
        }
    }
    Ok(())
}

fn fault_in(cell: &str, separator: char) -> Option<&'static str> {
    let is_a_row = |line: &str| line.contains("://") && (line.contains(separator) || cell.ends_with('\n'));
    if cell.lines().skip(1).any(is_a_row) {
        Some("A quote was left open, and has taken in the lines below.")
    } else if cell.starts_with(" \"") && cell.matches('"').count() == 1 {
        Some("A quoted cell has a space before it, and so was cut at the separator. Take out the space.")
    } else {
        None
    }
}

/// With one byte to end a row, its count of lines is exact. Trimming takes off a carriage return.
fn reader<R: Read>(from: R, separator: u8) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .terminator(Terminator::Any(b'\n'))
        .from_reader(from)
}

fn cells(row: &ByteRecord) -> Vec<Cow<'_, str>> {
    row.iter().map(|cell| String::from_utf8_lossy(unquoted(cell))).collect()
}

/// A quote opens a cell only at its very start, and people put a space after a comma.
fn unquoted(cell: &[u8]) -> &[u8] {
    let inner = cell.strip_prefix(b" \"").and_then(|rest| rest.trim_ascii_end().strip_suffix(b"\""));
    inner.filter(|inner| !inner.contains(&b'"')).unwrap_or(cell)
}
