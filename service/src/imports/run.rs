//! The second reading. One thread reads rows ahead, while the batch before them is written.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use sea_orm::{ConnectionTrait, DatabaseTransaction};
use tokio::sync::mpsc;

use super::columns::Field;
use super::read::{self, Record};
use super::rows::Terms;
use super::{Import, Line, Options, Outcome, cells};
use crate::access::Permission::WriteLinks;
use crate::domains::DomainId;
use crate::links::{self, Incoming, Landed, Landing};
use crate::qr::{Style, StyleText};
use crate::stats::intake::{self, PastClick};
use crate::{Actor, Error, Pith, Result, health};

const BATCH_ROWS: usize = 1_000;
const BATCH_BYTES: usize = 1 << 20;
/// Random addresses dirty a page of each index for each row, and a commit writes them all twice. So on SQLite a
/// command puts many batches in one transaction, and keeps those pages in memory.
const COMMAND_CACHE: &str = "PRAGMA cache_size = -80000";
/// How long it holds the lock: less than other commands wait, and beside a server less than a click limit does.
const ALONE: Duration = Duration::from_millis(3_500);
const BESIDE_A_SERVER: Duration = Duration::from_millis(600);
/// Those who wait for the lock try again every 100 ms.
const REST: Duration = Duration::from_millis(105);

const LOCKED: &str = "It had a password, which the file doesn’t give. It stays shut until you set a new one.";

const NO_RULES: &str = "It had redirect rules, which the file doesn’t give. Set them again.";

/// Every row's line, and with its place among them, each row that could be read.
#[derive(Default)]
struct Batch {
    lines: Vec<Line>,
    links: Vec<(usize, Incoming, Option<StyleText>)>,
    clicks: Vec<(usize, DomainId, PastClick)>,
    bytes: usize,
}

pub struct Run {
    pith: Pith,
    pub(super) actor: Actor,
    import: Import,
    updates: bool,
    is_rehearsal: bool,
    batches: mpsc::Receiver<Result<Batch>>,
}

impl Import {
    /// A rehearsal changes nothing, and so can't see that a row repeats one of an earlier batch.
    pub fn run(&self, pith: &Pith, actor: &Actor, options: &Options, is_rehearsal: bool) -> Result<Run> {
        self.run_from(0, pith, actor, options, is_rehearsal)
    }

    pub(super) fn run_from(
        &self,
        mut rows_done: u64,
        pith: &Pith,
        actor: &Actor,
        options: &Options,
        is_rehearsal: bool,
    ) -> Result<Run> {
        actor.require(WriteLinks)?;
        let mut terms = Terms::new(pith, actor, &self.preview, options)?;
        let (sender, batches) = mpsc::channel(1);
        let file = self.file.clone();
        let is_click_log = self.preview.is_click_log;
        // If the run is dropped, the next send fails and ends the reading. Nobody sees that error.
        tokio::task::spawn_blocking(move || {
            let mut batch = Batch::default();
            let read = read::read(&file, &mut |_, record| {
                if rows_done > 0 {
                    rows_done -= 1;
                    terms.pass_over(&record);
                    return Ok(());
                }
                batch.add(&mut terms, &record, is_click_log);
                if batch.lines.len() >= BATCH_ROWS || batch.bytes >= BATCH_BYTES {
                    sender.blocking_send(Ok(std::mem::take(&mut batch))).map_err(|_| Error::outage())?;
                }
                Ok(())
            });
            let _ = sender.blocking_send(read.map(|()| batch));
        });
        let pith = pith.clone();
        let actor = actor.clone();
        let import = self.clone();
        Ok(Run { pith, actor, import, updates: options.updates, is_rehearsal, batches })
    }
}

impl Batch {
    fn add(&mut self, terms: &mut Terms, record: &Record, is_click_log: bool) {
        let at = self.lines.len();
        let read = match is_click_log {
            true => terms.click(record).map(|(on, click)| self.clicks.push((at, on, click))),
            false => terms.link(record).map(|(link, style)| self.links.push((at, link, style))),
        };
        self.bytes += record.bytes();
        self.lines.push(Line {
            line: record.line,
            outcome: Outcome::Refused,
            short_url: String::new(),
            url: format!("{:.500}", record.get(Field::Destination)).replace(char::is_control, " "),
            reason: read
                .err()
                .map(|refusal| refusal.to_string().replace(char::is_control, " "))
                .unwrap_or_default(),
        });
    }
}

impl Run {
    /// Brings in the next rows, and says what became of each.
    pub async fn next(&mut self) -> Result<Option<Vec<Line>>> {
        let is_a_command_on_sqlite = !self.pith.store.is_postgres() && !health::has_started(&self.pith);
        if !is_a_command_on_sqlite {
            return self.next_batch(&mut None).await;
        }
        if self.import.preview.is_click_log || self.is_rehearsal {
            let lines = self.next_batch(&mut None).await?;
            tokio::time::sleep(if self.pith.journal.is_served() { REST } else { Duration::ZERO }).await;
            return Ok(lines);
        }
        let txn = self.pith.store.begin().await?;
        let began = Instant::now();
        let mut lines = Vec::new();
        txn.execute_unprepared(COMMAND_CACHE).await?;
        let mut shared = Some(txn);
        let turn = if self.pith.journal.is_served() { BESIDE_A_SERVER } else { ALONE };
        while began.elapsed() < turn
            && let Some(more) = self.next_batch(&mut shared).await?
        {
            lines.extend(more);
        }
        let was_cut_off = began.elapsed() >= turn;
        shared.ok_or_else(Error::outage)?.commit().await?;
        if was_cut_off {
            tokio::time::sleep(REST).await;
        }
        Ok((was_cut_off || !lines.is_empty()).then_some(lines))
    }

    async fn next_batch(&mut self, shared: &mut Option<DatabaseTransaction>) -> Result<Option<Vec<Line>>> {
        let Some(Batch { mut lines, links, clicks, .. }) = self.batches.recv().await.transpose()? else {
            return Ok(None);
        };
        if !links.is_empty() {
            self.land_links(shared, links, &mut lines).await?;
        }
        if !clicks.is_empty() {
            self.land_clicks(clicks, &mut lines).await?;
        }
        Ok(Some(lines))
    }

    async fn land_links(
        &self,
        shared: &mut Option<DatabaseTransaction>,
        links: Vec<(usize, Incoming, Option<StyleText>)>,
        lines: &mut [Line],
    ) -> Result<()> {
        let mut places = Vec::new();
        let mut rows = Vec::new();
        for (at, row, style) in links {
            let style = if let Some(text) = style { text.parse().await } else { Ok(Style::default()) };
            match style {
                Ok(style) => {
                    places.push(at);
                    rows.push(Incoming { style, ..row });
                }
                Err(refusal) => lines[at].reason = refusal.to_string(),
            }
        }
        let Self { pith, actor, import, updates, is_rehearsal, .. } = self;
        let landing = Landing {
            pith,
            actor,
            file: import.hash,
            spared: &import.spared,
            updates: *updates,
            is_rehearsal: *is_rehearsal,
        };
        for ((at, row), landed) in places.into_iter().zip(&rows).zip(landing.land(&rows, shared).await?) {
            let line = &mut lines[at];
            match landed {
                Ok(Landed::Made(url)) => {
                    line.outcome = Outcome::Imported;
                    line.short_url = url;
                    line.reason = Vec::from_iter(
                        row.is_locked.then_some(LOCKED).into_iter().chain(row.had_rules.then_some(NO_RULES)),
                    )
                    .join(" ");
                }
                Ok(Landed::Known(url)) => (line.outcome, line.short_url) = (Outcome::AlreadyHere, url),
                Ok(Landed::Updated(url)) => (line.outcome, line.short_url) = (Outcome::Updated, url),
                Err(refusal) => line.reason = refusal.to_string(),
            }
        }
        Ok(())
    }

    async fn land_clicks(&self, clicks: Vec<(usize, DomainId, PastClick)>, lines: &mut [Line]) -> Result<()> {
        self.actor.require(WriteLinks)?;
        let mut links = HashMap::new();
        let mut places = Vec::new();
        let mut found = Vec::new();
        for (_, on, _) in &clicks {
            if !links.contains_key(on) {
                let spellings = clicks.iter().map(|(.., click)| click.address.as_str()).collect();
                links.insert(
                    *on,
                    links::links_at(&self.pith, (self.actor.workspace_id, *on), spellings).await?,
                );
            }
        }
        for (at, on, click) in clicks {
            let Some(link) = links[&on].get(&click.address) else {
                lines[at].reason = format!(
                    "You have no link {}. Import the links first, unless it had been deleted.",
                    cells::quoted(&click.address)
                );
                continue;
            };
            lines[at].short_url = on.base_url(&self.pith).short_url(&click.address);
            places.push(at);
            found.push((*link, click));
        }
        for (at, is_new) in
            places.into_iter().zip(intake::record_past(&self.pith, found, self.is_rehearsal).await?)
        {
            lines[at].outcome = if is_new { Outcome::Imported } else { Outcome::AlreadyHere };
        }
        Ok(())
    }
}
