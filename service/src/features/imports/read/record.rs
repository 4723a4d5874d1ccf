//! One row, as every format gives it.

use crate::features::imports::columns::Columns;
use crate::features::imports::fields::{FIELDS, Field};

/// Its cells are trimmed.
#[derive(Default)]
pub(in crate::features::imports) struct Record {
    /// Its first line. In JSON, SQL and bookmarks, its place among the entries.
    pub line: i64,
    cells: [String; FIELDS],
    /// It tells of a click, and not of a link.
    pub is_click: bool,
    /// Why its cells can't be trusted.
    pub fault: Option<String>,
}

impl Record {
    pub(super) fn new<'a>(line: i64, columns: &Columns, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut record = Self { line, is_click: columns.has(Field::ClickTime), ..Self::default() };
        record.set(Field::Source, columns.product.source);
        for (field, cell) in columns.fields().zip(cells) {
            if let Some(field) = field {
                record.set(field, cell);
            }
        }
        record
    }

    pub(super) fn set(&mut self, field: Field, cell: &str) {
        self.cells[field as usize] = cell.trim().into();
    }

    /// Empty where the file has no such column. Databases write `NULL` for that.
    pub fn get(&self, field: Field) -> &str {
        let cell = self.cells[field as usize].as_str();
        // Our own export writes each just as it is.
        let is_ours = !self.cells[Field::Code as usize].is_empty();
        match field {
            _ if is_ours => cell,
            Field::Alias | Field::ShortUrl => cell,
            _ if matches!(cell, "NULL" | "\\N") => "",
            _ => cell,
        }
    }

    /// As a report gives it: cut to 500 characters, on one line.
    pub fn shown_destination(&self) -> String {
        format!("{:.500}", self.get(Field::Destination)).replace(char::is_control, " ")
    }

    pub fn bytes(&self) -> usize {
        self.cells.iter().map(String::len).sum()
    }
}
