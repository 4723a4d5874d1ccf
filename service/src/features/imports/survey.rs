//! The first reading of a file, which changes nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use super::columns::{Columns, Field};
use super::dates::{self, DateOrder, Reading};
use super::read::{self, Record, refusal, unreadable};
use super::{cells, rows};
use crate::access::Permission::WriteLinks;
use crate::links::FileAddresses;
use crate::tasks::off_thread;
use crate::{Actor, Result, Zone};

const MOST_ROWS: u64 = 20_000_000;
const MOST_DOMAINS: usize = 100;
const MOST_HEADINGS: usize = 50;

/// A small workbook can unpack to a large one, so files take turns.
static SURVEYING: Semaphore = Semaphore::const_new(1);

/// A file that has been read through once.
#[derive(Clone)]
pub struct Import {
    pub preview: Preview,
    pub(super) file: Arc<File>,
    pub(super) hash: i64,
    pub(super) file_addresses: Arc<FileAddresses>,
}

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Preview {
    /// Such as `a Bitly export`.
    pub product: String,
    /// Its rows are clicks, and not links.
    pub is_click_log: bool,
    pub rows: u64,
    /// Each heading, and what it is taken for.
    pub columns: Vec<(String, Option<String>)>,
    /// The rows on each of the first hundred domains. Those that name none are under a blank.
    pub domains: BTreeMap<String, u64>,
    /// The first date that can be read two ways, and its line.
    pub doubtful_date: Option<(i64, String)>,
    /// The orders that the other dates have.
    orders: Vec<DateOrder>,
}

impl Preview {
    /// The one that the file itself shows.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.orders.first().copied().filter(|_| self.orders.len() == 1)
    }

    fn count(
        &mut self,
        columns: &Columns,
        record: &Record,
        file_addresses: &mut FileAddresses,
    ) -> Result<()> {
        self.rows += 1;
        if self.rows > MOST_ROWS {
            return Err(refusal("A file can have at most 20,000,000 rows. Split it."));
        }
        if self.product.is_empty() && columns.score().is_some() {
            self.product = columns.product.into();
            self.is_click_log = columns.has(Field::ClickTime);
            let named = columns.headings.iter().filter(|(name, _)| !name.is_empty()).take(MOST_HEADINGS);
            self.columns = named
                .map(|(name, it)| (cells::quoted(name), it.map(|(_, meaning)| meaning.into())))
                .collect();
        }
        let (domain, spellings) = rows::addresses(record);
        if !self.is_click_log {
            spellings
                .iter()
                .map(String::as_str)
                .chain([record.get(Field::Code)])
                .for_each(|it| file_addresses.add(it));
        }
        if self.domains.len() < MOST_DOMAINS || self.domains.contains_key(&domain) {
            *self.domains.entry(domain).or_default() += 1;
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

impl Import {
    pub async fn survey(actor: &Actor, file: File) -> Result<Self> {
        actor.require(WriteLinks)?;
        let turn = SURVEYING.acquire().await;
        off_thread(move || {
            let _turn = turn;
            let mut preview = Preview::default();
            let mut file_addresses = FileAddresses::default();
            read::read(&file, &mut |columns, record| preview.count(columns, &record, &mut file_addresses))?;
            if preview.product.is_empty() && preview.rows > 0 {
                return Err(refusal("No entry has a destination. Give each one a “url”."));
            }
            let hash = hash(&file).map_err(unreadable)?;
            Ok(Self { preview, hash, file: file.into(), file_addresses: file_addresses.sorted().into() })
        })
        .await
    }
}

fn hash(mut file: &File) -> std::io::Result<i64> {
    file.rewind()?;
    let mut file = BufReader::new(file);
    let mut hash = Sha256::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        let count = bytes.len();
        hash.update(bytes);
        file.consume(count);
    }
    Ok(domain::first_eight(&hash.finalize()))
}
