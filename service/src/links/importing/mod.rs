//! Writing imported links: each is new, or repeats one that is here, or is refused.

mod aliases;
mod holders;
mod repeat;
mod settings;
mod unwritten;

use domain::{Alias, Destination, Tags, Title};
use sea_orm::{DatabaseTransaction, DbErr};

use holders::{AddressHolders, RowKind};
pub(crate) use settings::Settings;
pub(crate) use unwritten::Unwritten;

use super::LinkStore;
use super::addresses::codes::{CodeAllocator, FileAddresses};
use super::batch::Batch;
use super::bulk;
use super::link::{Controls, Details, Link};
use super::qr_style::{self, Style};
use super::tables::{Rows, destination_hash, forwarders};
use crate::access::Permission::WriteLinks;
use crate::domains::DomainId;
use crate::identity::workspaces::Standing;
use crate::{Actor, BulkChangeId, Error, LinkId, Result, Time};

/// Another workspace can take an address between our look and our insert, and then we look again.
const MOST_TRIES: usize = 3;

const UNNAMED: &str = "It has no address or external id, so “update” can’t tell which link it changes. Give \
    it its short link, or import it without “update” to make a new one.";

/// A link as a file describes it. Its destinations have been checked.
pub(crate) struct Incoming {
    pub line: i64,
    pub domain: DomainId,
    /// Only our own exports tell a code from an alias.
    pub code: Option<String>,
    pub aliases: Vec<Alias>,
    pub destination: Destination,
    /// Its destination is this address of its own domain, so its aliases go to the link that is there.
    pub alias_of: Option<String>,
    /// Counted from 1 among its file's rows that have this destination, and nothing else to be known by.
    pub nth: i64,
    pub title: Option<Title>,
    pub tags: Tags,
    /// Some are the row's, and not only those that the import gives every link.
    pub has_own_tags: bool,
    pub created_at: Option<Time>,
    pub clicks: i64,
    pub clicks_left: Option<i64>,
    pub controls: Controls,
    /// Its password is one that nobody knows.
    pub is_locked: bool,
    pub had_rules: bool,
    pub details: Details,
    pub is_deleted: bool,
    pub style: Option<Style>,
    /// Why a new link couldn't have these addresses.
    pub objection: Option<Error>,
}

impl Incoming {
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(Alias::as_str).chain(self.code.as_deref())
    }

    /// Whether it says which link it is.
    pub fn is_named(&self) -> bool {
        self.spellings().next().is_some() || self.details.external_id.is_some()
    }

    /// What a row that isn't named is known by.
    fn likeness(&self) -> Option<[i64; 3]> {
        (!self.is_named()).then(|| [destination_hash(&self.destination), self.domain.0, self.nth])
    }

    fn link(&self, batch: &Batch, actor: &Actor) -> Link {
        let code = self.code.clone().unwrap_or_default();
        let mut link = Link::new(LinkId(0), actor.workspace_id, code, self.destination.clone(), batch.now);
        link.domain = self.domain;
        link.made_by = actor.account_id;
        link.aliases = self.aliases.iter().map(Alias::to_string).collect();
        link.tags = self.tags.names().to_vec();
        link.controls = self.controls.clone();
        link.created_at = self.created_at.unwrap_or(batch.now);
        link.details = self.details.clone();
        link.deleted_at = self.is_deleted.then_some(batch.now);
        link.clicks = self.clicks;
        link.imported_clicks = self.clicks;
        if let Some(limit) = link.controls.max_clicks {
            link.admitted = self.clicks_left.map_or(self.clicks, |left| limit - left.min(limit));
        }
        link.set_title(&batch.link_store.store, self.title.as_ref());
        link
    }
}

/// What became of a row, with its short link.
#[derive(Clone, Debug)]
pub(crate) enum RowOutcome {
    Made(String),
    Known(String),
    /// The same, for a row that is known only by its destination and differs from its link.
    Alike(String),
    Updated {
        short_url: String,
        /// It was open, and now has a password that nobody knows.
        is_shut: bool,
        /// Those of its aliases that the row lacks, if it now leads somewhere else.
        moved_aliases: Vec<String>,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Mode<'a> {
    /// Each batch is rolled back, so it is told what the earlier ones would have made.
    DryRun(&'a Unwritten),
    /// By that change it can be undone.
    PartOf(BulkChangeId),
}

/// The terms on which one file's links come in.
pub(crate) struct ImportWriter<'a> {
    pub link_store: &'a LinkStore,
    pub actor: &'a Actor,
    pub file_addresses: &'a FileAddresses,
    pub updates: bool,
    pub mode: Mode<'a>,
}

impl ImportWriter<'_> {
    /// Decides every row in one transaction. An error here is an error for all of them.
    ///
    /// A transaction that is `shared` is used, and put back. That is for SQLite, where no race can be lost.
    pub async fn write(
        &self,
        rows: &[Incoming],
        shared: &mut Option<DatabaseTransaction>,
    ) -> Result<Vec<Result<RowOutcome>>> {
        self.actor.require(WriteLinks)?;
        let is_shared = shared.is_some();
        for _ in 0..if is_shared { 1 } else { MOST_TRIES } {
            let txn = match shared.take() {
                Some(txn) => txn,
                None => self.link_store.store.begin().await?,
            };
            let mut batch =
                Batch::within(txn, self.link_store, [self.actor.workspace_id, self.actor.own_workspace_id])
                    .await?;
            if batch.standing(self.actor.workspace_id) != Some(Standing::Good) {
                return Err(Error::Unauthorized);
            }
            batch.require_writable(Rows::ALL)?;
            match self.mode {
                Mode::DryRun(unwritten) => batch.unwritten = unwritten.links,
                Mode::PartOf(change) => batch.part_of = Some(change),
            }
            let mut allocator = CodeAllocator::for_import(self.link_store, self.file_addresses);
            let Some(results) = self.decide(&mut batch, &mut allocator, rows).await? else {
                batch.txn.rollback().await?;
                continue;
            };
            let Mode::PartOf(change) = self.mode else {
                batch.txn.rollback().await?;
                return Ok(results);
            };
            let is_change = |it: &&RowOutcome| matches!(it, RowOutcome::Made(_) | RowOutcome::Updated { .. });
            let changed = results.iter().flatten().filter(is_change).count();
            bulk::count_imported(&batch.txn, change, changed as u64).await?;
            allocator.end(batch, is_shared.then_some(shared)).await?;
            return Ok(results);
        }
        Err(DbErr::Custom("others keep taking an import’s addresses".into()).into())
    }

    /// `None` means that a race was lost.
    async fn decide(
        &self,
        batch: &mut Batch<'_>,
        allocator: &mut CodeAllocator<'_>,
        rows: &[Incoming],
    ) -> Result<Option<Vec<Result<RowOutcome>>>> {
        let mut results = Vec::with_capacity(rows.len());
        let mut waiting = Vec::from_iter(rows);
        // A row that repeats an earlier one of the batch waits until that is written.
        while !waiting.is_empty() {
            let mut holders = AddressHolders::read(&batch.txn, self, &waiting).await?;
            let mut new = Vec::new();
            for row in std::mem::take(&mut waiting) {
                let result = match holders.judge(row) {
                    Ok(RowKind::Later) => {
                        waiting.push(row);
                        continue;
                    }
                    Ok(kind) if let Some(of) = &row.alias_of => {
                        aliases::settle(self, batch, &mut holders, kind, row, of).await
                    }
                    Ok(RowKind::New) if self.updates && !row.is_named() => Err(Error::refused(UNNAMED)),
                    Ok(RowKind::Repeat(id)) => repeat::settle(self, batch, &mut holders, id, row).await,
                    Ok(RowKind::New) => match self.admit(batch, row).await {
                        Ok(()) => {
                            new.push((row, holders.reserve(row)));
                            continue;
                        }
                        Err(refusal) => Err(refusal),
                    },
                    Err(refusal) => Err(refusal),
                };
                if let Err(failure) = &result
                    && failure.is_failure()
                {
                    return Err(failure.clone());
                }
                results.push((row.line, result));
            }
            if new.is_empty() {
                continue;
            }
            // Only a row that waits, or a code that could be taken, needs a dry run to write.
            let is_settled = waiting.is_empty() && new.iter().all(|(row, _)| row.code.is_none());
            if is_settled && matches!(self.mode, Mode::DryRun(_)) {
                results
                    .extend(new.iter().map(|(row, _)| (row.line, Ok(RowOutcome::Made(self.asked_url(row))))));
                break;
            }

            let links = new.iter().map(|(row, _)| row.link(batch, self.actor)).collect();
            let mut made = Vec::with_capacity(new.len());
            for ((row, keys), link) in new.into_iter().zip(allocator.claim(&batch.txn, links).await?) {
                let outcome_of_row = link.as_ref().map(|link| RowOutcome::Made(self.short_url(row, link)));
                results.push((row.line, outcome_of_row.map_err(|refusal| refusal.clone().into())));
                made.extend(link.map(|link| (row, keys, link)));
            }
            if !holders.write(&batch.txn, &made).await? {
                return Ok(None);
            }
            batch.insert(&made.iter().map(|(.., link)| link).collect::<Vec<_>>()).await?;
            for (row, _, link) in made.iter().filter(|(row, ..)| row.style.is_some()) {
                qr_style::save(&batch.txn, link.workspace_id, link.id, row.style.as_ref()).await?;
            }
        }
        results.sort_by_key(|(line, _)| *line);
        Ok(Some(results.into_iter().map(|(_, result)| result).collect()))
    }

    /// Makes room for a new link, unless it would forward paths above another workspace's alias.
    async fn admit(&self, batch: &mut Batch<'_>, row: &Incoming) -> Result<()> {
        if row.controls.forwards_path {
            let spellings = Vec::from_iter(row.spellings());
            for spelling in spellings {
                forwarders::require_nothing_under(&batch.txn, self.actor.workspace_id, row.domain, spelling)
                    .await?;
            }
        }
        batch.make_room(self.actor.account_id, self.actor.quota).await
    }

    /// The code that a dry run drew won't be the real one.
    fn short_url(&self, row: &Incoming, link: &Link) -> String {
        match self.mode {
            Mode::DryRun(_) => self.asked_url(row),
            Mode::PartOf(_) => link.short_url(&self.link_store.domains),
        }
    }

    /// Blank if the row asks for none.
    fn asked_url(&self, row: &Incoming) -> String {
        let base = row.domain.base_url(&self.link_store.domains);
        row.spellings().next().map(|spelling| base.short_url(spelling)).unwrap_or_default()
    }
}
