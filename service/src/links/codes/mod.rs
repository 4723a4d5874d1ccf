//! Gives new links their ids and codes. Whatever the strategy, the key of `address` decides who gets a
//! code: insert, and retry on conflict.

mod counters;
mod space;
mod spared;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use domain::address::{fold, shard};
use domain::code::{Attempt, Strategy};
use sea_orm::{ColumnTrait, Condition, DatabaseTransaction, DbErr, EntityTrait};
use sea_orm::{QueryFilter, QuerySelect};

pub(crate) use counters::Lease;
pub use space::{LengthUse, code_space};
pub(crate) use spared::Spared;

use super::batch::Batch;
use super::entity::{address, custom_url};
use super::rows::destination_hash;
use super::{Link, LinkError, LinkId};
use crate::store::insert_all;
use crate::{LinkSettings, Pith};

const MOST_COLLISIONS: u32 = 64;
const MOST_SKIPS: u32 = 1_000;
/// A sequence that has met this many taken codes in a row is in a run of them, and lengthens its stride.
const A_RUN: u32 = 8;

/// The search for codes in one transaction.
pub(super) struct Claims<'a> {
    pith: &'a Pith,
    settings: Arc<LinkSettings>,
    /// It may have been renewed in the transaction, so the node gets it back only if that commits.
    lease: Lease,
    /// By length.
    collisions: BTreeMap<usize, i64>,
    spared: Option<&'a Spared>,
}

struct Seeker<'a> {
    link: &'a mut Link,
    number: i64,
    skips: u32,
}

impl<'a> Claims<'a> {
    pub fn new(pith: &'a Pith) -> Self {
        let lease = std::mem::take(&mut *pith.lease.lock());
        Self { pith, settings: pith.link_settings(), lease, collisions: BTreeMap::new(), spared: None }
    }

    /// Each row of an import is its own link, and a hash of the destination has codes for only a few.
    pub fn for_import(pith: &'a Pith, spared: &'a Spared) -> Self {
        let mut claims = Self { spared: Some(spared), ..Self::new(pith) };
        if claims.settings.codes.strategy.implies_reuse() {
            Arc::make_mut(&mut claims.settings).codes.strategy = Strategy::Random;
        }
        claims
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
            waiting.extend(link.code.is_empty().then_some(Seeker { link, number, skips: 0 }));
        }
        for collisions in 0..MOST_COLLISIONS {
            if let Some(in_run) = collisions.checked_sub(A_RUN) {
                self.lease.pass(1 << (in_run / 2));
            }
            for (to_go, seeker) in (1..=waiting.len()).rev().zip(&mut waiting) {
                seeker.link.code = self.propose(txn, seeker, collisions, to_go).await?.unwrap_or_default();
                seeker.link.id = LinkId::new(seeker.number, &seeker.link.code);
            }
            waiting.retain(|seeker| !seeker.link.code.is_empty());
            let claimed = insert(txn, waiting.iter().map(|seeker| &*seeker.link).collect()).await?;
            waiting.retain(|seeker| !claimed.contains(&seeker.link.id.0));
            for seeker in &mut waiting {
                *self.collisions.entry(std::mem::take(&mut seeker.link.code).len()).or_default() += 1;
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
        seeker: &mut Seeker<'_>,
        collisions: u32,
        to_go: usize,
    ) -> Result<Option<String>, DbErr> {
        let recipe = &self.settings.codes;
        let is_sequence = recipe.strategy == Strategy::Sequence;
        while seeker.skips < MOST_SKIPS {
            let number = match is_sequence {
                true => self.lease.take(txn, recipe.class, to_go as u64).await?,
                false => seeker.number.unsigned_abs(),
            };
            let attempt = Attempt {
                destination: seeker.link.destination.as_str(),
                number,
                collisions,
                skips: seeker.skips,
            };
            let Some(code) = recipe.propose(attempt, &mut *self.pith.random.lock()) else { break };
            let to = &seeker.link.destination;
            let turn = seeker.number.unsigned_abs() + u64::from(collisions + seeker.skips);
            let host = to.url().host_str().unwrap_or_default().trim_end_matches('.');
            let Some(last) = self.pith.store.place(&self.settings, host, || destination_hash(to), turn)
            else {
                break;
            };
            let rules = self.pith.rules.get();
            let placed = code.clone() + &last;
            if rules.allows_code(&placed) && !self.spared.is_some_and(|spared| spared.may_have(&placed)) {
                return Ok(Some(placed));
            }
            seeker.skips += 1;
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
        *self.pith.lease.lock() = self.lease;
        Ok(())
    }
}

/// Makes the links' codes free for anyone.
pub(super) async fn give_back(txn: &DatabaseTransaction, links: &[Link]) -> Result<(), DbErr> {
    address::Entity::delete_many().filter(codes_of(links)).exec(txn).await.map(drop)
}

/// Picks the rows of these links' codes, naming their shards.
fn codes_of<'a>(links: impl IntoIterator<Item = &'a Link>) -> Condition {
    use address::Column::{Fold, LinkId, Shard};
    let (ids, shards): (Vec<_>, BTreeSet<_>) =
        links.into_iter().map(|it| (it.id.0, i16::from(shard(&it.code)))).unzip();
    Condition::all().add(LinkId.is_in(ids)).add(Shard.is_in(shards)).add(Fold.is_null())
}

/// Returns the ids of the links that got their code.
async fn insert(txn: &DatabaseTransaction, links: Vec<&Link>) -> Result<HashSet<i64>, DbErr> {
    // A code that folds to an alias would take one of that alias's spellings.
    let aliases = custom_url::Entity::find()
        .select_only()
        .columns([custom_url::Column::DomainId, custom_url::Column::Fold])
        .filter(
            custom_url::Column::DomainId.is_in(BTreeSet::from_iter(links.iter().map(|link| link.domain.0))),
        )
        .filter(custom_url::Column::Fold.is_in(links.iter().map(|link| fold(&link.code))));
    let aliases: Vec<(i64, String)> = aliases.into_tuple().all(txn).await?;

    let mut links: Vec<_> =
        links.into_iter().filter(|link| !aliases.contains(&(link.domain.0, fold(&link.code)))).collect();
    // Two nodes that hash the same destinations would otherwise wait for each other.
    links.sort_by_key(|link| &link.code);
    let rows = Vec::from_iter(links.iter().map(|link| address::Model::new(link, &link.code, None)));
    let ids: HashSet<_> = links.iter().map(|link| link.id.0).collect();
    if insert_all(txn, rows, "ON CONFLICT DO NOTHING").await? == links.len() as u64 {
        return Ok(ids);
    }
    let placed = address::Entity::find().filter(codes_of(links)).all(txn).await?;
    Ok(placed.into_iter().map(|row| row.link_id).collect())
}
