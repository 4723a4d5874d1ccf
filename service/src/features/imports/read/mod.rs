//! From a file's bytes to its rows, whichever kind of file it is.

mod bookmarks;
mod decoding;
mod hyperlinks;
mod json;
mod lines;
mod record;
mod sql;
mod table;
mod text;
mod values;
mod workbook;

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

pub(super) use record::Record;

use super::Options;
use super::columns::{Choices, Columns};
use crate::{Error, Result};

/// One of our own rows can hold a QR code's logo.
const MAX_ROW_BYTES: usize = 4 << 20;
const MAX_UNPACKED_BYTES: usize = 4 << 30;
/// As many as a sheet in Excel has, since some programs write every one.
const MOST_CELLS: usize = 16_384;
/// What is looked at to find the kind of file, its separator and its header.
const HEAD_BYTES: u64 = 128 << 10;

/// Takes each row in turn. An error ends the reading.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&Columns, Record) -> Result<()>;

/// What a file shows to exist, beyond the rows that it gave.
#[derive(Default)]
pub(super) struct Beyond {
    /// The number of links that it says its server has.
    pub total: Option<u64>,
    /// A workbook's further sheets that have links.
    pub sheets: Vec<String>,
}

/// What the user has said of how to read a file.
#[derive(Clone, Default)]
pub(super) struct Reader {
    encoding: Option<&'static Encoding>,
    pub choices: Choices,
}

impl Reader {
    pub fn new(options: &Options) -> Result<Self> {
        let encoding = options.encoding.as_deref().map(decoding::named).transpose()?;
        Ok(Self { encoding, choices: Choices::parse(&options.columns)? })
    }

    pub fn read(&self, mut file: &File, sink: Sink) -> Result<Beyond> {
        let mut mark = Vec::new();
        file.rewind()
            .and_then(|()| file.take(4).read_to_end(&mut mark))
            .and_then(|_| file.rewind())
            .map_err(unreadable)?;
        match mark.as_slice() {
            b"PK\x03\x04" => {
                workbook::read(file, &self.choices, sink).map(|sheets| Beyond { total: None, sheets })
            }
            b"\xd0\xcf\x11\xe0" => {
                Err(refusal("That is an old or encrypted Excel file. Save it as XLSX or CSV."))
            }
            [0x1f, 0x8b, ..] => {
                let from = MultiGzDecoder::new(BufReader::new(file));
                let left = &Cell::new(MAX_UNPACKED_BYTES);
                self.read_text(&mut Limited { from, left, excess: "it unpacks to more than 4 GiB" }, sink)
            }
            _ => self.read_text(&mut file, sink),
        }
    }

    fn read_text(&self, bytes: &mut dyn Read, sink: Sink) -> Result<Beyond> {
        decoding::with_text(bytes, self.encoding, |text| {
            let mut head = Vec::new();
            (&mut *text).take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
            if head.trim_ascii().is_empty() {
                return Err(refusal("The file is empty."));
            }
            let rest = LineEnds::of(&head, text);
            rest.mend(&mut head);
            let room = Cell::new(MAX_ROW_BYTES);
            let whole = Limited::to_a_row(head.as_slice().chain(rest), &room);
            let sink = &mut |columns: &Columns, record| {
                room.set(MAX_ROW_BYTES);
                sink(columns, record)
            };
            let renew = &|| room.set(MAX_ROW_BYTES);
            let choices = &self.choices;
            let top = String::from_utf8_lossy(&head);
            match () {
                () if json::begins(&top) => {
                    return Ok(Beyond {
                        total: json::read(whole, choices, renew, sink)?,
                        sheets: Vec::new(),
                    });
                }
                () if bookmarks::begins(&top) => bookmarks::read(whole, choices, sink)?,
                () if sql::begins(&top) => sql::read(whole, choices, renew, sink)?,
                () => text::read(&head, whole, choices, sink)?,
            }
            Ok(Beyond::default())
        })
    }
}

/// Gives line feeds for a file that ends its lines with a carriage return alone, so that no format need know.
struct LineEnds<R> {
    from: R,
    are_returns: bool,
}

impl<R> LineEnds<R> {
    /// The first line decides, since a cell further down can hold either kind.
    fn of(head: &[u8], from: R) -> Self {
        let is_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let first = Vec::from_iter(head.iter().skip_while(|byte| !is_end(byte)).take_while(is_end));
        Self { from, are_returns: !first.is_empty() && !first.contains(&&b'\n') }
    }

    fn mend(&self, bytes: &mut [u8]) {
        if self.are_returns {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        self.mend(&mut buffer[..count]);
        Ok(count)
    }
}

/// Fails once too much has been taken, before a parser has put the rest of the file in one row.
struct Limited<'a, R> {
    from: R,
    left: &'a Cell<usize>,
    excess: &'static str,
}

impl<'a, R> Limited<'a, R> {
    fn to_a_row(from: R, left: &'a Cell<usize>) -> Self {
        Self { from, left, excess: "a row or a statement is longer than 4 MiB, or a quote was left open" }
    }
}

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        self.left.set(self.left.get().checked_sub(count).ok_or_else(|| io::Error::other(self.excess))?);
        Ok(count)
    }
}

pub(super) fn refusal(detail: impl ToString) -> Error {
    Error::invalid("file", detail)
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    refusal(format!("The file can’t be read: {:.300}.", cause.to_string()))
}
