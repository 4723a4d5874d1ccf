//! Doing what the plan asks for, or trying it. One thread reads rows ahead, while the batch before is
//! written.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use sea_orm::DatabaseTransaction;
use tokio::sync::mpsc;

use super::addresses::Addresses;
use super::fields::Field;
use super::past_clicks;
use super::plan::{self, Row, Wanted};
use super::read::Record;
use super::report::{Line, Losses, Outcome};
use super::rows::{self, WantedLink};
use super::survey::Import;
use crate::domains::{DomainId, Landing, LandingChange};
use crate::links::{ImportWriter, Incoming, Mode, RowOutcome, Unwritten, bulk};
use crate::{Actor, BulkChangeId, Error, Result, storage};

/// Random addresses dirty a page of each index for each row, and a commit writes them all twice. So on SQLite
/// a command puts many batches in one transaction. This is how long it holds the lock: less than other
/// commands wait, and beside a server less than a click limit does.
const ALONE: Duration = Duration::from_millis(3_500);
const BESIDE_A_SERVER: Duration = Duration::from_millis(600);
/// Their lines wait in memory for the commit.
const ROWS_IN_A_TURN: usize = 60_000;
/// Those who wait for the lock try again every 100 ms.
const REST: Duration = Duration::from_millis(105);

const LOCKED: &str = "It had a password, which the file doesn’t give. It stays shut until you set a new one.";

const NO_RULES: &str = "It had redirect rules, which didn’t come with it. Set them again.";

const ALIKE: &str = "An earlier import made this link from a row with the same destination. For a second \
    link, give the row an alias or an external id.";

pub struct Run {
    pub(super) actor: Actor,
    import: Import,
    /// With none, it is a dry run.
    change: Option<BulkChangeId>,
    unwritten: Unwritten,
    /// In a file that has clicks, the domains and addresses of refused links, which may be another link's
    /// here.
    refused: HashSet<(String, String)>,
    batches: mpsc::Receiver<Result<Vec<Row>>>,
    /// The batch that is next, if it had to wait for a commit.
    held: Option<Vec<Row>>,
}

impl Import {
    /// It says what [`Self::run`] would, and changes nothing.
    pub fn dry_run(&self) -> Result<Run> {
        self.run_from(0, None)
    }

    /// The change is from [`bulk::begin_import`].
    pub fn run(&self, change: BulkChangeId) -> Result<Run> {
        self.run_from(0, Some(change))
    }

    pub(super) fn run_from(&self, rows_done: u64, change: Option<BulkChangeId>) -> Result<Run> {
        Ok(Run {
            actor: self.terms.actor.clone(),
            import: self.clone(),
            change,
            unwritten: Unwritten::default(),
            refused: HashSet::new(),
            batches: self.read_ahead(move |import, send| plan::plan(import, rows_done, send))?,
            held: None,
        })
    }
}

fn alias_note(row: &Incoming, of: &str) -> String {
    let has_more = row.title.is_some() || row.has_own_tags || row.clicks > 0 || !row.details.is_plain();
    let lost = if has_more {
        ", and has that link’s title, tags, notes and clicks in place of its own"
    } else {
        ""
    };
    format!("It is an alias of /{of}{lost}.")
}

/// The others are written in transactions of their own.
fn can_share_a_transaction(rows: &[Row]) -> bool {
    !rows.iter().any(|row| matches!(row.wanted, Ok(Wanted::Landing(..) | Wanted::Click(..))))
}

impl Run {
    /// Brings in the next rows, and says what became of each.
    pub async fn next(&mut self) -> Result<Option<Vec<Line>>> {
        let store = self.import.importer.store.clone();
        let Some(rows) = self.take().await? else { return Ok(None) };
        if store.is_postgres() || store.has_started() {
            return self.write(rows, &mut None).await.map(Some);
        }
        let is_beside_a_server = store.data_folder.is_claimed();
        if self.change.is_none() || !can_share_a_transaction(&rows) {
            let lines = self.write(rows, &mut None).await?;
            tokio::time::sleep(if is_beside_a_server { REST } else { Duration::ZERO }).await;
            return Ok(Some(lines));
        }
        let txn = store.begin().await?;
        let began = Instant::now();
        storage::make_room_for_many_rows(&txn).await?;
        let mut shared = Some(txn);
        let turn = if is_beside_a_server { BESIDE_A_SERVER } else { ALONE };
        let is_over = |lines: &[Line]| began.elapsed() >= turn || lines.len() >= ROWS_IN_A_TURN;
        let mut lines = self.write(rows, &mut shared).await?;
        while !is_over(&lines)
            && self.held.is_none()
            && let Some(rows) = self.take().await?
        {
            match can_share_a_transaction(&rows) {
                true => lines.extend(self.write(rows, &mut shared).await?),
                false => self.held = Some(rows),
            }
        }
        let was_cut_off = is_over(&lines);
        shared.ok_or_else(Error::outage)?.commit().await?;
        if was_cut_off {
            tokio::time::sleep(REST).await;
        }
        Ok(Some(lines))
    }

    async fn take(&mut self) -> Result<Option<Vec<Row>>> {
        match self.held.take() {
            None => self.batches.recv().await.transpose(),
            held => Ok(held),
        }
    }

    fn is_on_a_refused_link(&self, click: &Record) -> bool {
        !self.refused.is_empty() && {
            let Addresses { domain, mut spellings, .. } = Addresses::of(click, &self.import.main);
            self.refused.contains(&(domain, spellings.pop().unwrap_or_default()))
        }
    }

    fn mode(&self) -> Mode<'_> {
        self.change.map_or(Mode::DryRun(&self.unwritten), Mode::PartOf)
    }

    async fn write(&mut self, rows: Vec<Row>, shared: &mut Option<DatabaseTransaction>) -> Result<Vec<Line>> {
        let (mut records, mut lines) = (Vec::new(), Vec::new());
        let (mut links, mut clicks) = (Vec::new(), Vec::new());
        for (at, Row { record, wanted }) in rows.into_iter().enumerate() {
            let mut line = Line {
                line: record.line,
                url: record.shown_destination(),
                is_a_links_click: record.is_click && !self.import.preview.is_click_log(),
                ..Line::default()
            };
            match wanted {
                Ok(Wanted::Link(link)) => links.push((at, link)),
                Ok(Wanted::Click(..)) if self.is_on_a_refused_link(&record) => {
                    (line.outcome, line.reason) = (Outcome::Skipped, "Its link was refused.".into());
                }
                Ok(Wanted::Click(on, click)) => clicks.push((at, on, click)),
                Ok(Wanted::Nothing(reason)) => (line.outcome, line.reason) = (Outcome::Skipped, reason),
                Ok(Wanted::Landing(on, which, to)) => {
                    match self.write_landing(on, which, to, &mut line).await {
                        Err(failure) if failure.is_failure() => return Err(failure),
                        Err(refusal) => line.reason = refusal.to_string(),
                        Ok(()) => {}
                    }
                }
                Err(refusal) => line.reason = refusal.to_string(),
            }
            records.push(record);
            lines.push(line);
        }
        if !links.is_empty() {
            self.write_links(shared, links, &mut lines).await?;
        }
        if !clicks.is_empty() {
            past_clicks::write(&self.import, &self.actor, self.mode(), clicks, &mut lines).await?;
        }
        for (record, line) in records.iter().zip(&mut lines).filter(|(_, line)| !line.reason.is_empty()) {
            line.reason = line.reason.replace(char::is_control, " ");
            if line.outcome == Outcome::Refused && !line.is_a_links_click {
                let Addresses { domain, spellings, .. } = Addresses::of(record, &self.import.main);
                let had_one = !spellings.is_empty() || !record.get(Field::Code).is_empty();
                if !record.is_click && self.import.preview.clicks > 0 {
                    self.refused.extend(spellings.into_iter().map(|spelling| (domain.clone(), spelling)));
                }
                line.losses.addresses = (had_one && !record.is_click && !rows::was_stopped(record)).into();
                line.to_correct = self.import.refused_row(record, line);
            }
        }
        Ok(lines)
    }

    async fn write_links(
        &mut self,
        shared: &mut Option<DatabaseTransaction>,
        links: Vec<(usize, Box<WantedLink>)>,
        lines: &mut [Line],
    ) -> Result<()> {
        let mut places = Vec::new();
        let mut rows = Vec::new();
        for (at, wanted) in links {
            let WantedLink { link, style, notes } = *wanted;
            let style = if let Some(text) = style { text.parse().await.map(Some) } else { Ok(None) };
            match style {
                Ok(style) => {
                    places.push((at, notes));
                    rows.push(Incoming { style, ..link });
                }
                Err(refusal) => lines[at].reason = refusal.to_string(),
            }
        }
        let writer = ImportWriter {
            link_store: &self.import.importer.link_store,
            actor: &self.actor,
            file_addresses: &self.import.file_addresses,
            updates: self.import.terms.updates,
            mode: self.mode(),
        };
        let outcomes = writer.write(&rows, shared).await?;
        for (((at, mut notes), row), outcome) in places.into_iter().zip(&rows).zip(outcomes) {
            let line = &mut lines[at];
            (line.outcome, line.short_url, line.reason) = match outcome {
                Ok(RowOutcome::Made(url)) => {
                    if self.change.is_none() {
                        self.unwritten.add(row);
                    }
                    line.losses =
                        Losses { addresses: 0, passwords: row.is_locked.into(), rules: row.had_rules.into() };
                    notes.extend(row.alias_of.as_ref().map(|of| alias_note(row, of)));
                    notes.extend(row.is_locked.then(|| LOCKED.into()));
                    notes.extend(row.had_rules.then(|| NO_RULES.into()));
                    (Outcome::Imported, url, notes.join(" "))
                }
                Ok(RowOutcome::Known(url)) => (Outcome::AlreadyHere, url, String::new()),
                Ok(RowOutcome::Alike(url)) => (Outcome::AlreadyHere, url, ALIKE.into()),
                Ok(RowOutcome::Updated { short_url, is_shut, moved_aliases }) => {
                    line.losses.passwords = is_shut.into();
                    notes.extend(is_shut.then(|| LOCKED.into()));
                    if !moved_aliases.is_empty() {
                        notes.push(format!(
                            "It is the same link as /{:.300}, which moves too.",
                            moved_aliases.join(", /")
                        ));
                    }
                    (Outcome::Updated, short_url, notes.join(" "))
                }
                Err(refusal) => (Outcome::Refused, String::new(), refusal.to_string()),
            };
        }
        Ok(())
    }

    async fn write_landing(&self, on: DomainId, which: Landing, to: String, line: &mut Line) -> Result<()> {
        let link_store = &self.import.importer.link_store;
        let domains = &link_store.domains;
        let what = match which {
            Landing::Root => "where the domain’s root leads",
            Landing::NotFound => "where the domain’s unknown addresses lead",
        };
        let change = LandingChange::new(domains, &self.actor, on, which, to).await.map_err(|error| {
            if error.is_failure() {
                error
            } else {
                Error::refused(format!("It says {what}, which you may not set."))
            }
        })?;
        let outcome = match change.before {
            _ if change.is_idle() => Outcome::AlreadyHere,
            None => Outcome::Imported,
            Some(_) if self.import.terms.updates => Outcome::Updated,
            Some(_) => {
                let remedy = "Import with “update” to change it.";
                return Err(Error::refused(format!("It says {what}, which is set already. {remedy}")));
            }
        };
        if let Some(id) = self.change.filter(|_| !change.is_idle()) {
            bulk::note_imported_landing(&link_store.store, &self.actor, id, change.clone()).await?;
            change.apply(domains, &self.actor).await?;
        }
        line.short_url = on.base_url(domains).short_url("");
        (line.outcome, line.reason) = (outcome, format!("It says {what}."));
        Ok(())
    }
}
