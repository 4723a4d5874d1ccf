//! Gives new links their ids and codes. Whatever the strategy, the key of `address` decides who gets a
//! code: insert, and retry on conflict.

mod counters;
mod file_addresses;
mod space;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use domain::address::fold;
use domain::code::{Attempt, Strategy};
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QuerySelect};

pub(crate) use counters::Lease;
pub(crate) use file_addresses::FileAddresses;
pub use space::{LengthUse, code_space};

use crate::LinkId;
use crate::domains::DomainId;
use crate::links::LinkStore;
use crate::links::batch::Batch;
use crate::links::link::{Link, LinkError};
use crate::links::tables::entity::{address, custom_url};
use crate::links::tables::{codes_of, destination_hash};
use crate::storage::{LinkSettings, insert_all};

const MOST_COLLISIONS: u32 = 64;
const MOST_SKIPS: u32 = 1_000;
/// A sequence that has met this many taken codes in a row is in a run of them, and lengthens its stride.
const A_RUN: u32 = 8;

/// The search for codes in one transaction.
pub(crate) struct CodeAllocator<'a> {
    link_store: &'a LinkStore,
    settings: Arc<LinkSettings>,
    /// It may have been renewed in the transaction, so the node gets it back only if that commits.
    lease: Lease,
    /// By length.
    collisions: BTreeMap<usize, i64>,
    file_addresses: Option<&'a FileAddresses>,
}

struct PendingCode<'a> {
    link: &'a mut Link,
    number: i64,
    skips: u32,
}

impl<'a> CodeAllocator<'a> {
    pub fn new(link_store: &'a LinkStore) -> Self {
        let lease = std::mem::take(&mut *link_store.lease.lock());
        Self {
            link_store,
            settings: link_store.store.link_settings(),
            lease,
            collisions: BTreeMap::new(),
            file_addresses: None,
        }
    }

    /// Each row of an import is its own link, and a hash of the destination has codes for only a few.
    pub fn for_import(link_store: &'a LinkStore, file_addresses: &'a FileAddresses) -> Self {
        let mut allocator = Self { file_addresses: Some(file_addresses), ..Self::new(link_store) };
        if allocator.settings.codes.strategy.implies_reuse() {
            Arc::make_mut(&mut allocator.settings).codes.strategy = Strategy::Random;
        }
        allocator
    }

    /// A link that brings its code gets only an id.
    pub async fn claim(
        &mut self,
        txn: &DatabaseTransaction,
        mut links: Vec<Link>,
    ) -> Result<Vec<Result<Link, LinkError>>, DbErr> {
        let numbers = counters::link_numbers(txn, links.len()).await?;
        let mut waiting = Vec::with_capacity(links.len());
        for (link, number) in links.iter_mut().zip(numbers) {
            link.id = LinkId::new(number, &link.code);
            waiting.extend(link.code.is_empty().then_some(PendingCode { link, number, skips: 0 }));
        }
        for collisions in 0..MOST_COLLISIONS {
            if let Some(in_run) = collisions.checked_sub(A_RUN) {
                self.lease.pass(1 << (in_run / 2));
            }
            for (to_go, pending) in (1..=waiting.len()).rev().zip(&mut waiting) {
                pending.link.code = self.propose(txn, pending, collisions, to_go).await?.unwrap_or_default();
                pending.link.id = LinkId::new(pending.number, &pending.link.code);
            }
            waiting.retain(|pending| !pending.link.code.is_empty());
            let claimed = insert(txn, waiting.iter().map(|pending| &*pending.link).collect()).await?;
            waiting.retain(|pending| !claimed.contains(&pending.link.id));
            for pending in &mut waiting {
                *self.collisions.entry(std::mem::take(&mut pending.link.code).len()).or_default() += 1;
            }
            if waiting.is_empty() {
                break;
            }
        }
        let outcome = |link: Link| if link.code.is_empty() { Err(LinkError::NoFreeCode) } else { Ok(link) };
        Ok(links.into_iter().map(outcome).collect())
    }

    /// The next code that spells no reserved or blocked word.
    async fn propose(
        &mut self,
        txn: &DatabaseTransaction,
        pending: &mut PendingCode<'_>,
        collisions: u32,
        to_go: usize,
    ) -> Result<Option<String>, DbErr> {
        let recipe = &self.settings.codes;
        let is_sequence = recipe.strategy == Strategy::Sequence;
        while pending.skips < MOST_SKIPS {
            let number = match is_sequence {
                true => self.lease.take(txn, recipe.class, to_go as u64).await?,
                false => pending.number.unsigned_abs(),
            };
            let attempt = Attempt {
                destination: pending.link.destination.as_str(),
                number,
                collisions,
                skips: pending.skips,
            };
            let Some(code) = recipe.propose(attempt, &mut *self.link_store.random.lock()) else { break };
            let to = &pending.link.destination;
            let turn = pending.number.unsigned_abs() + u64::from(collisions + pending.skips);
            let host = to.url().host_str().unwrap_or_default().trim_end_matches('.');
            let Some(last) = self.link_store.store.place(&self.settings, host, || destination_hash(to), turn)
            else {
                break;
            };
            let rules = self.link_store.rules.get();
            let placed = code.clone() + &last;
            if rules.allows_code(&placed)
                && !self.file_addresses.is_some_and(|file_addresses| file_addresses.may_have(&placed))
            {
                return Ok(Some(placed));
            }
            pending.skips += 1;
            if is_sequence {
                self.lease.pass(
                    recipe.number_after(number, &code, |start| rules.blocks_in_code(start)) - number - 1,
                );
            }
        }
        Ok(None)
    }

    /// Ends the batch as [`Batch::end`] does.
    pub async fn end(
        self,
        batch: Batch<'_>,
        keep: Option<&mut Option<DatabaseTransaction>>,
    ) -> Result<(), DbErr> {
        space::count_collisions(&batch.txn, self.collisions).await?;
        batch.end(keep).await?;
        *self.link_store.lease.lock() = self.lease;
        Ok(())
    }
}

/// Returns the ids of the links that got their code.
async fn insert(txn: &DatabaseTransaction, links: Vec<&Link>) -> Result<HashSet<LinkId>, DbErr> {
    // A code that folds to an alias would take one of that alias's spellings.
    let aliases = custom_url::Entity::find()
        .select_only()
        .columns([custom_url::Column::DomainId, custom_url::Column::Fold])
        .filter(custom_url::Column::DomainId.is_in(BTreeSet::from_iter(links.iter().map(|link| link.domain))))
        .filter(custom_url::Column::Fold.is_in(links.iter().map(|link| fold(&link.code))));
    let aliases: Vec<(DomainId, String)> = aliases.into_tuple().all(txn).await?;

    let mut links: Vec<_> =
        links.into_iter().filter(|link| !aliases.contains(&(link.domain, fold(&link.code)))).collect();
    // Two nodes that hash the same destinations would otherwise wait for each other.
    links.sort_by_key(|link| &link.code);
    let rows = Vec::from_iter(links.iter().map(|link| address::Model::new(link, &link.code, None)));
    let ids: HashSet<_> = links.iter().map(|link| link.id).collect();
    if insert_all(txn, rows, "ON CONFLICT DO NOTHING").await? == links.len() as u64 {
        return Ok(ids);
    }
    let placed = address::Entity::find().filter(codes_of(links)).all(txn).await?;
    Ok(placed.into_iter().map(|row| row.link_id).collect())
}
