//! From a file's bytes to its rows, whichever kind of file it is.

mod json;
mod table;
mod text;
mod workbook;

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::columns::{Columns, FIELDS, Field};
use crate::{Error, Result};

/// One of our own rows can hold a QR code's logo.
const MAX_ROW_BYTES: usize = 4 << 20;
/// As many as a sheet in Excel has, since some programs write every one.
const MOST_CELLS: usize = 16_384;
/// What is looked at to find the separator and the header.
const HEAD_BYTES: u64 = 128 << 10;

/// One row, with its cells trimmed.
#[derive(Default)]
pub(super) struct Record {
    /// Its first line. In JSON, its place among the entries.
    pub line: i64,
    cells: [String; FIELDS],
    /// Why its cells can't be trusted.
    pub fault: Option<&'static str>,
}

impl Record {
    fn new<'a>(line: i64, columns: &Columns, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut record = Self { line, ..Self::default() };
        for (field, cell) in columns.fields().zip(cells) {
            if let Some(field) = field {
                record.cells[field as usize] = cell.trim().into();
            }
        }
        record
    }

    /// Empty where the file has no such column. Databases write `NULL` for that.
    pub fn get(&self, field: Field) -> &str {
        let cell = &self.cells[field as usize];
        let is_never_a_word =
            !matches!(field, Field::Alias | Field::ShortUrl) && self.cells[Field::Code as usize].is_empty();
        if is_never_a_word && matches!(&**cell, "NULL" | "\\N") { "" } else { cell }
    }

    pub fn bytes(&self) -> usize {
        self.cells.iter().map(String::len).sum()
    }
}

/// Takes each row in turn. An error ends the reading.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&Columns, Record) -> Result<()>;

pub(super) fn read(mut file: &File, sink: Sink) -> Result<()> {
    let mut mark = Vec::new();
    file.rewind()
        .and_then(|()| file.take(4).read_to_end(&mut mark))
        .and_then(|_| file.rewind())
        .map_err(unreadable)?;
    match mark.as_slice() {
        b"PK\x03\x04" => return workbook::read(file, sink),
        b"\xd0\xcf\x11\xe0" => {
            return Err(refusal("That is an old or encrypted Excel file. Save it as XLSX or CSV."));
        }
        _ => {}
    }
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
    if head.trim_ascii().is_empty() {
        return Err(refusal("The file is empty."));
    }
    let room = Cell::new(MAX_ROW_BYTES);
    let whole = RowLimited { from: head.as_slice().chain(text), left: &room };
    let mut sink = |columns: &Columns, record| {
        room.set(MAX_ROW_BYTES);
        sink(columns, record)
    };
    // A title above a header may begin with a bracket too.
    let mut start = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    match (start.next(), start.next()) {
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'"' | b']')) => {
            json::read(whole, &mut sink)
        }
        _ => text::read(&head, whole, &mut sink),
    }
}

/// Fails once a row has taken too much, before a parser has put the rest of the file in it.
struct RowLimited<'a, R> {
    from: R,
    left: &'a Cell<usize>,
}

impl<R: Read> Read for RowLimited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        let left = self.left.get().checked_sub(count);
        self.left.set(
            left.ok_or_else(|| io::Error::other("a row is longer than 4 MiB, or a quote was left open"))?,
        );
        Ok(count)
    }
}

pub(super) fn refusal(detail: impl ToString) -> Error {
    Error::invalid("file", detail)
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    refusal(format!("The file can’t be read: {:.300}.", cause.to_string()))
}
