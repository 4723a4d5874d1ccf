//! What a file is, as one reading of it shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::addresses::Addresses;
use super::columns::{Columns, WHY_REFUSED};
use super::dates::{self, DateOrder, Reading};
use super::fields::Field;
use super::read::Record;
use super::{cells, read};
use crate::{Result, Zone};

const MOST_ROWS: u64 = 20_000_000;
const MOST_DOMAINS: usize = 100;
const MOST_HEADINGS: usize = 100;

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preview {
    /// Such as `a Bitly export`.
    pub product: String,
    pub rows: u64,
    /// Those of them that are past clicks.
    pub clicks: u64,
    pub headings: Vec<Heading>,
    /// The rows on each of the first hundred domains. Those that name none are under a blank.
    pub domains: BTreeMap<String, u64>,
    /// The first date that can be read two ways, and its line.
    pub doubtful_date: Option<(i64, String)>,
    /// The orders that the other dates have.
    orders: Vec<DateOrder>,
    /// What the user must say before it can be imported.
    pub question: Option<String>,
    /// That is the file's encoding.
    pub needs_encoding: bool,
    /// What would be lost that no single row shows.
    pub cautions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// How [`Options::columns`](super::Options::columns) names it.
    pub key: String,
    /// As people are shown it.
    pub name: String,
    /// The name of the field that it is taken for, and what that is in words. With none, it is dropped.
    pub field: Option<(String, String)>,
}

impl Preview {
    pub fn is_click_log(&self) -> bool {
        self.clicks == self.rows
    }

    /// The one that the file itself shows.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.orders.first().copied().filter(|_| self.orders.len() == 1)
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.headings.iter().any(|it| it.field.as_ref().is_some_and(|(name, _)| name == field.names().0))
    }

    /// Entries of JSON needn't all have the same.
    pub(super) fn add_columns(&mut self, columns: &Columns) {
        if self.product.is_empty() && columns.score().is_some() {
            self.product = columns.product.words.into();
        }
        self.question = self.question.take().or_else(|| columns.question.clone());
        let has_header = columns.headings.iter().any(|(name, _)| !name.is_empty());
        for (at, (name, field)) in columns.headings.iter().enumerate().take(MOST_HEADINGS) {
            let is_nothing = field.is_none() && (name == WHY_REFUSED || (has_header && name.is_empty()));
            let key = columns.key_of(at);
            if is_nothing
                || self.headings.len() >= MOST_HEADINGS
                || self.headings.iter().any(|it| it.key == key)
            {
                continue;
            }
            let name = if name.is_empty() { format!("Column {key}") } else { cells::quoted(name) };
            let field = field.map(Field::names).map(|(name, words)| (name.into(), words.into()));
            self.headings.push(Heading { key, name, field });
        }
    }

    pub(super) fn add_row(&mut self, record: &Record, addresses: &Addresses) -> Result<()> {
        self.rows += 1;
        if self.rows > MOST_ROWS {
            return Err(read::refusal("A file can have at most 20,000,000 rows. Split it."));
        }
        self.clicks += u64::from(record.is_click);

        if let Some(rows) = self.domains.get_mut(&addresses.domain) {
            *rows += 1;
        } else if self.domains.len() < MOST_DOMAINS {
            self.domains.insert(addresses.domain.clone(), 1);
        }
        let dates = [Field::Created, Field::Starts, Field::Expires, Field::ClickTime]
            .map(|field| cells::bare(record.get(field)));
        for date in dates.into_iter().filter(|date| !date.is_empty()) {
            match dates::read(date, &Zone::default()) {
                Some(Reading::One(_, Some(order))) if !self.orders.contains(&order) => {
                    self.orders.push(order)
                }
                Some(Reading::Two { .. }) => {
                    _ = self.doubtful_date.get_or_insert_with(|| (record.line, cells::quoted(date)))
                }
                _ => {}
            }
        }
        Ok(())
    }
}
