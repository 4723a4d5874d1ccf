//! Who holds the addresses that a batch of rows asks for, and taking those that are free.

use std::collections::{BTreeSet, HashMap, HashSet};

use domain::Alias;
use domain::address::{fold, trim};
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter};

use super::{ImportWriter, Incoming};
use crate::domains::DomainId;
use crate::links::link::Link;
use crate::links::tables::aliases::exact_key;
use crate::links::tables::entity::{address, custom_url};
use crate::links::tables::external_ids;
use crate::links::tables::forwarders::Others;
use crate::storage::{insert_all, with_rows};
use crate::{Error, LinkId, Result, WorkspaceId};

/// With more values than this, a statement can't be bound.
const AT_ONCE: usize = 4_000;

type Key = (DomainId, String);

pub(super) enum RowKind {
    New,
    Repeat(LinkId),
    /// It can't be judged until the new links before it are written.
    Later,
}

#[derive(Default)]
pub(super) struct AddressHolders {
    workspace_id: WorkspaceId,
    spellings: HashMap<Key, address::Model>,
    /// The workspace that holds each fold, and whether a link has it.
    folds: HashMap<Key, (WorkspaceId, bool)>,
    forwarders: HashMap<DomainId, Others>,
    /// By [`Incoming::likeness`].
    unnamed: HashMap<[i64; 3], LinkId>,
    external_ids: external_ids::Holders,
    /// Those of the rows that have been judged, whose links may not have them yet.
    claimed_ids: HashSet<String>,
    pub links: HashMap<LinkId, Link>,
    /// The spellings of the new links, which aren't written yet.
    reserved: HashSet<Key>,
    /// The keys that their aliases will have in `custom_url`.
    reserved_folds: HashSet<Key>,
    /// The folds that the workspace had freed, and that new links take.
    retaken: Vec<Key>,
}

/// A visit to a spelling also tries it without its trailing punctuation.
fn spellings_tried(spelling: &str) -> impl Iterator<Item = &str> {
    [spelling].into_iter().chain(Some(trim(spelling)).filter(|trimmed| *trimmed != spelling))
}

impl AddressHolders {
    pub async fn read(
        txn: &DatabaseTransaction,
        writer: &ImportWriter<'_>,
        rows: &[&Incoming],
    ) -> Result<Self, DbErr> {
        let workspace_id = writer.actor.workspace_id;

        let mut holders = Self { workspace_id, ..Self::default() };
        for on in BTreeSet::from_iter(rows.iter().map(|row| row.domain)) {
            let theirs = rows.iter().filter(|row| row.domain == on);
            let theirs = theirs.flat_map(|row| row.spellings().chain(row.alias_of.as_deref()));
            let theirs = Vec::from_iter(theirs.flat_map(spellings_tried));
            holders
                .forwarders
                .insert(on, Others::above(txn, writer.actor.author(), workspace_id, on, &theirs).await?);
            for asked in theirs.chunks(AT_ONCE) {
                holders.read_holders(txn, on, asked).await?;
            }
        }
        const FIND: &str = "
            WITH asked (workspace, hash, domain, place) AS (VALUES $ROWS)
            SELECT hash, domain, place, link_id FROM asked JOIN imported_destination
            ON workspace_id = workspace AND destination_hash = hash AND domain_id = domain AND nth = place";
        let asked = rows.iter().filter_map(|row| row.likeness());
        let asked = asked.map(|[hash, on, nth]| [workspace_id.0, hash, on, nth].map(Into::into));
        for row in with_rows(txn, FIND, asked.collect()).await? {
            let likeness = [row.try_get_by_index(0)?, row.try_get_by_index(1)?, row.try_get_by_index(2)?];
            holders.unnamed.insert(likeness, LinkId(row.try_get_by_index(3)?));
        }
        let wanted = Vec::from_iter(
            rows.iter().filter_map(|row| Some((workspace_id, row.details.external_id.as_ref()?))),
        );
        holders.external_ids = external_ids::holders(txn, wanted).await?;
        let own = holders.spellings.values().filter(|row| row.workspace_id == workspace_id);
        let ids = Vec::from_iter(
            own.map(|row| row.link_id)
                .chain(holders.unnamed.values().chain(holders.external_ids.values()).copied()),
        );
        for ids in ids.chunks(AT_ONCE) {
            holders.links.extend(Link::load_by_id(txn, ids.iter().copied()).await?);
        }
        Ok(holders)
    }

    pub async fn read_holders(
        &mut self,
        txn: &DatabaseTransaction,
        on: DomainId,
        asked: &[&str],
    ) -> Result<(), DbErr> {
        let exact = address::Entity::find().filter(address::Column::DomainId.eq(on));
        let exact = exact.filter(address::Column::Spelling.is_in(asked.iter().copied())).all(txn).await?;
        let keys = asked.iter().map(|it| fold(it)).chain(exact.iter().filter_map(|row| row.fold.clone()));
        let folded = custom_url::Entity::find().filter(custom_url::Column::DomainId.eq(on));
        for row in folded.filter(custom_url::Column::Fold.is_in(keys)).all(txn).await? {
            self.folds.insert((on, row.fold), (row.workspace_id, row.link_id.is_some()));
        }
        self.spellings.extend(exact.into_iter().map(|row| ((on, row.spelling.clone()), row)));
        Ok(())
    }

    pub fn judge(&mut self, row: &Incoming) -> Result<RowKind> {
        let key = |spelling: &str| (row.domain, spelling.to_owned());
        if let Some(taken) = row.spellings().find(|spelling| self.reaches_another(row.domain, spelling)) {
            return Err(Error::refused(format!("“{taken}” already belongs to another workspace.")));
        }
        if let Some(others) = self.forwarders.get(&row.domain) {
            row.spellings().try_for_each(|spelling| others.allow(spelling))?;
        }
        if row.spellings().any(|spelling| self.reserved.contains(&key(spelling))) {
            return Ok(RowKind::Later);
        }
        let external_id = row.details.external_id.clone().map(String::from);
        if external_id.clone().is_some_and(|id| !self.claimed_ids.insert(id)) {
            return Ok(RowKind::Later);
        }
        let by_id = external_id.and_then(|id| self.external_ids.get(&(self.workspace_id, id)).copied());
        let in_use = row.spellings().filter_map(|it| self.spellings.get(&key(it))).filter(|it| !it.retired);
        let alike = row.likeness().and_then(|likeness| self.unnamed.get(&likeness).copied());
        let known =
            in_use.map(|it| it.link_id).chain(alike).chain(by_id).find(|id| self.links.contains_key(id));
        let is_reserved = |alias: &Alias| self.reserved_folds.contains(&key(&alias.fold()));
        match known {
            Some(_) if row.aliases.iter().any(is_reserved) => Ok(RowKind::Later),
            Some(id) => Ok(RowKind::Repeat(id)),
            None => row.objection.clone().map_or(Ok(RowKind::New), Err),
        }
    }

    /// It follows a visit, which stops at the first row that it finds.
    fn reaches_another(&self, on: DomainId, spelling: &str) -> bool {
        let holder = |asked: &str| {
            let exact = self.spellings.get(&(on, asked.to_owned())).map(|row| row.workspace_id);
            exact.or_else(|| self.folds.get(&(on, fold(asked))).map(|(holder, _)| *holder))
        };
        spellings_tried(spelling).find_map(holder).is_some_and(|holder| holder != self.workspace_id)
    }

    /// The workspace's link that has just that spelling.
    pub fn link_at(&self, on: DomainId, spelling: &str) -> Option<&Link> {
        let row = self.spellings.get(&(on, spelling.to_owned())).filter(|row| !row.retired)?;
        self.links.get(&row.link_id).filter(|link| link.workspace_id == self.workspace_id)
    }

    pub fn is_unheard_of(&self, on: DomainId, spelling: &str) -> bool {
        !self.spellings.contains_key(&(on, spelling.to_owned()))
    }

    /// Sets a new row's addresses aside, and gives the key in `custom_url` of each of its aliases.
    pub fn reserve(&mut self, row: &Incoming) -> Vec<String> {
        let on = row.domain;
        let taken = (self.workspace_id, true);
        self.reserved.extend(row.spellings().map(|spelling| (on, spelling.to_owned())));
        let key_of = |alias: &Alias| {
            let exact = (on, exact_key(alias.as_str()));
            let folded = (on, alias.fold());
            let is_fold_free = self.folds.get(&folded).is_none_or(|held| *held == (self.workspace_id, false));
            let key = if is_fold_free && !self.folds.contains_key(&exact) { folded } else { exact };
            if self.folds.insert(key.clone(), taken).is_some() {
                self.retaken.push(key.clone());
            }
            self.reserved_folds.insert(key.clone());
            key.1
        };
        row.aliases.iter().map(key_of).collect()
    }

    /// Says whether every address was still free.
    pub async fn write(
        self,
        txn: &DatabaseTransaction,
        made: &[(&Incoming, Vec<String>, Link)],
    ) -> Result<bool, DbErr> {
        for (on, key) in self.retaken {
            custom_url::Entity::delete_by_id((on, key)).exec(txn).await?;
        }
        let mut spellings = Vec::new();
        let mut aliases = Vec::new();
        let mut unnamed = Vec::new();
        for (row, keys, link) in made {
            for (position, (alias, key)) in (0..).zip(link.aliases.iter().zip(keys)) {
                spellings.push(address::Model::new(link, alias, Some(key.clone())));
                aliases.push(custom_url::Model {
                    domain_id: link.domain,
                    fold: key.clone(),
                    alias: alias.clone(),
                    workspace_id: link.workspace_id,
                    link_id: Some(link.id),
                    position,
                });
            }
            spellings.extend(row.code.as_ref().map(|code| address::Model::new(link, code, None)));
            if let Some([hash, on, nth]) = row.likeness() {
                unnamed.push([self.workspace_id.0, hash, on, nth, link.id.0].map(Into::into));
            }
        }
        // The workspace may use again what its links gave up.
        for new in
            spellings.iter().filter(|it| self.spellings.contains_key(&(it.domain_id, it.spelling.clone())))
        {
            address::Entity::delete_many()
                .filter(address::is_spelled(new.domain_id, &new.spelling))
                .exec(txn)
                .await?;
        }
        const REMEMBER: &str = "
            INSERT INTO imported_destination (workspace_id, destination_hash, domain_id, nth, link_id)
            VALUES $ROWS
            ON CONFLICT (workspace_id, destination_hash, domain_id, nth)
            DO UPDATE SET link_id = excluded.link_id";
        with_rows(txn, REMEMBER, unnamed).await?;
        let wanted = (aliases.len() + spellings.len()) as u64;
        let skip = "ON CONFLICT DO NOTHING";
        Ok(insert_all(txn, aliases, skip).await? + insert_all(txn, spellings, skip).await? == wanted)
    }
}
