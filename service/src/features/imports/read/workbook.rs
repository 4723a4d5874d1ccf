//! XLSX, a cell at a time. The first sheet that has links is read.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read};

use calamine::{DataRef, Reader, Xlsx};
use quick_xml::events::Event;

use super::table::{HEAD_ROWS, Table};
use super::{MAX_ROW_BYTES, RowLimited, Sink, refusal, unreadable};
use crate::Result;

/// All but the sheets is held in memory, and a workbook's texts are there.
const MOST_HELD_BYTES: u64 = 128 << 20;
const MOST_SHEET_BYTES: u64 = 1 << 30;
/// Any number of sheets can name the same large part of the archive.
const MOST_SHEETS: usize = 32;
const MOST_COLUMNS: usize = 256;
/// Every cell can name the same long text, so what the cells add up to has limits of its own.
const MOST_TEXT_IN_A_ROW: usize = 256 << 10;

pub(super) fn read(file: &File, sink: Sink) -> Result<()> {
    check_size(file)?;
    let not_xlsx =
        |_| refusal("That is a ZIP file but not an XLSX workbook. Unpack it, or save it as XLSX or CSV.");
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(not_xlsx)?;
    let mut first_refusal = None;
    let mut all_bytes = 0;
    for name in workbook.sheet_names().into_iter().take(MOST_SHEETS) {
        // A chart can have a sheet to itself.
        let Ok(mut cells) = workbook.worksheet_cells_reader(&name) else { continue };
        let mut cells = std::iter::from_fn(|| cells.next_cell().transpose()).peekable();
        let mut rows = std::iter::from_fn(|| {
            let mut row = Vec::new();
            let mut line = None;
            let mut bytes = 0;
            while let Some(cell) = cells.next_if(|it| {
                it.as_ref().map_or(true, |it| line.is_none_or(|line| it.get_position().0 == line))
            }) {
                let cell = match cell {
                    Ok(cell) => cell,
                    Err(error) => return Some(Err(unreadable(error))),
                };
                let column = cell.get_position().1 as usize;
                line = Some(cell.get_position().0);
                if column < MOST_COLUMNS {
                    row.resize(row.len().max(column + 1), String::new());
                    row[column] = text(cell.get_value());
                    bytes += row[column].len();
                    all_bytes += row[column].len() as u64;
                }
                if bytes > MOST_TEXT_IN_A_ROW || all_bytes > MOST_SHEET_BYTES {
                    return Some(Err(refusal(
                        "A workbook can have 256 KiB in a row, and 1 GiB in all. Save it as CSV.",
                    )));
                }
            }
            Some(Ok((i64::from(line?) + 1, row)))
        });

        let (lines, head): (Vec<_>, Vec<_>) = rows.by_ref().take(HEAD_ROWS).collect::<Result<_>>()?;
        let mut table = match Table::with_header(&head).map_or_else(|| Table::list(&head), Ok) {
            Ok(table) => table,
            Err(refusal) => {
                first_refusal.get_or_insert(refusal);
                continue;
            }
        };
        let mut last = 0;
        for row in lines.into_iter().zip(head).map(Ok).chain(rows) {
            let (line, mut row) = row?;
            // Notes beside a table are no sign of a separator gone astray.
            row.truncate(if table.columns.headings.len() > 1 {
                table.columns.headings.len()
            } else {
                MOST_COLUMNS
            });
            last = line.max(last + 1);
            table.record(last, &row).map(|record| sink(&table.columns, record)).transpose()?;
        }
        return Ok(());
    }
    first_refusal.map_or(Ok(()), Err)
}

/// The sizes that an archive states can be lies, so it is unpacked into nothing first.
fn check_size(file: &File) -> Result<()> {
    let too_large = "A workbook can have 128 MiB of text and 1 GiB of sheets once unpacked. Save it as CSV.";
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    let mut left_to_hold = MOST_HELD_BYTES;
    let mut left_for_sheets = MOST_SHEET_BYTES;
    for place in 0..archive.len() {
        let entry = archive.by_index(place).map_err(unreadable)?;
        let is_a_sheet = is_a_sheet(entry.name_raw());
        let depth_of_rows = depth_of_rows(entry.name_raw());
        let left = if is_a_sheet { &mut left_for_sheets } else { &mut left_to_hold };
        let mut entry = entry.take(*left + 1);
        let checked = match depth_of_rows {
            Some(depth) => check_rows(&mut entry, depth).map_err(unreadable),
            None => io::copy(&mut entry, &mut io::sink()).map(drop).map_err(unreadable),
        };
        *left = entry.limit().checked_sub(1).ok_or_else(|| refusal(too_large))?;
        checked?;
    }
    Ok(())
}

/// One with an unusual name is still read, but counts as held in memory.
fn is_a_sheet(name: &[u8]) -> bool {
    let number = name.strip_prefix(b"xl/worksheets/sheet").and_then(|rest| rest.strip_suffix(b".xml"));
    number.is_some_and(|number| number.iter().all(u8::is_ascii_digit))
}

/// How many elements enclose a part's rows, or its shared texts.
fn depth_of_rows(name: &[u8]) -> Option<i32> {
    match name {
        b"xl/sharedStrings.xml" => Some(1),
        _ => (name.starts_with(b"xl/worksheets/") && name.ends_with(b".xml")).then_some(2),
    }
}

/// calamine makes three copies of a cell before it shows us one, so rows and shared texts are measured first.
fn check_rows(sheet: impl Read, depth_of_rows: i32) -> quick_xml::Result<()> {
    let room = Cell::new(MAX_ROW_BYTES);
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(RowLimited { from: sheet, left: &room }));
    let mut buffer = Vec::new();
    let mut depth = 0;
    loop {
        match xml.read_event_into(&mut buffer)? {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
        if depth <= depth_of_rows {
            room.set(MAX_ROW_BYTES);
        }
    }
}

fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(is_true) => is_true.to_string(),
        DataRef::DateTime(at) if (0.0..3e6).contains(&at.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = at.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::DateTime(at) => at.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
