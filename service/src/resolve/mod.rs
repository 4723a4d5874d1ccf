//! From the address that a visitor asks for to where it leads: from memory when possible, and never
//! with a wrong 404.

mod cache;
mod edits;
mod filter;
mod flights;
mod follow;
mod lookup;
mod nearby;
mod preview;
mod target;
mod warm;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use domain::address;
use sea_orm::DbErr;

pub(crate) use follow::follow;
pub use preview::{Preview, preview};
pub use target::{Gone, Target};

use crate::links::LinkId;
use crate::store::shards::Keys;
use crate::{Pith, Time, events};

/// How long a visitor waits on the database before being told to try again.
const PATIENCE: Duration = Duration::from_millis(1_500);
/// Longer than any alias, however it is composed.
const MAX_SPELLING_BYTES: usize = 2_048;

pub(crate) struct Resolver {
    cache: cache::Cache,
    filter: filter::Filter,
    flights: flights::Flights,
    follower: follow::Follower,
    is_warm: AtomicBool,
    hits: AtomicU64,
    misses: AtomicU64,
    lookups: AtomicU64,
    answers: [AtomicU64; Source::ALL.len()],
    edits: edits::Edits,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Target),
    Gone(Gone),
    Unknown,
    /// The address isn't cached, and the database didn't answer in time.
    Unsure,
}

#[derive(Clone, Copy)]
enum Source {
    Region,
    Valkey,
    Replica,
    Primary,
}

impl Source {
    const ALL: [&str; 4] = ["region", "valkey", "replica", "primary"];
}

#[derive(Debug)]
pub struct CacheReadings {
    pub hits: u64,
    pub misses: u64,
    /// The misses that the filter, or another request's query, couldn't answer.
    pub lookups: u64,
    /// The misses that each source answered with a link.
    pub answers: [(&'static str, u64); Source::ALL.len()],
    pub entries: u64,
    pub bytes: u64,
}

/// Tries the exact spelling, then an alias's fold, then both without trailing punctuation.
pub async fn resolve(pith: &Pith, asked: &str) -> Answer {
    let resolver = &pith.resolver;
    let target = match resolver.cache.get(asked) {
        Some(target) if target.gone == Some(Gone::Deleted) => {
            Box::pin(look_again(pith, asked)).await.unwrap_or(target)
        }
        Some(target) => {
            resolver.hits.fetch_add(1, Relaxed);
            target
        }
        None if asked.len() > MAX_SPELLING_BYTES => return Answer::Unknown,
        // Boxed, so that a hit doesn't pay for moving the large future of a miss.
        None => match Box::pin(tokio::time::timeout(PATIENCE, miss(pith, asked))).await {
            Ok(Ok(Some(target))) => target,
            Ok(Ok(None)) => return Answer::Unknown,
            Ok(Err(Unsure)) | Err(_) => return Answer::Unsure,
        },
    };
    match target.gone {
        Some(gone) => Answer::Gone(gone),
        None if pith.rules.get().blocks_any(target.hosts()) => Answer::Gone(Gone::Blocked),
        None => Answer::Found(target),
    }
}

/// The link that has, or last had, an address.
pub(crate) async fn link_at(pith: &Pith, asked: &str) -> Result<Option<LinkId>, DbErr> {
    Ok(lookup::find(pith.store.read(), pith.store.reachable(), asked)
        .await?
        .map(|target| LinkId(target.link_id)))
}

/// A new link can take a deleted one's alias, and another process may have made one a moment ago.
async fn look_again(pith: &Pith, asked: &str) -> Option<Target> {
    let resolver = &pith.resolver;
    resolver.hits.fetch_add(1, Relaxed);
    let look = async {
        resolver
            .is_following()
            .then(|| resolver.follower.catch_up_past(resolver.cache.tick()))?
            .await
            .ok()?;
        match resolver.cache.get(asked) {
            None => miss(pith, asked).await.ok()?,
            cached => cached,
        }
    };
    tokio::time::timeout(PATIENCE, look).await.ok()?
}

/// Learns of the edits from just before this node started, which Valkey and the replicas may predate.
pub(crate) async fn recall_edits(pith: &Pith) -> Result<(), DbErr> {
    if pith.store.has_copies() {
        match events::edits_since(pith.store.read(), pith.now().minus(edits::REMEMBERED_FOR)).await? {
            Some(link_ids) => pith.resolver.edits.note(&link_ids, pith.now()),
            None => pith.resolver.edits.doubt_all(pith.now()),
        }
    }
    Ok(())
}

struct Unsure;

async fn miss(pith: &Pith, asked: &str) -> Result<Option<Target>, Unsure> {
    let resolver = &pith.resolver;
    resolver.misses.fetch_add(1, Relaxed);
    if let Some(target) = in_region(pith, asked).await {
        return Ok(Some(target));
    }
    if !resolver.is_following() || pith.store.reach(Keys::of(asked)).is_err() {
        // A copy is no older than what the cache goes on serving.
        let began = resolver.cache.tick();
        let copy = nearby::in_a_copy(pith, asked).await.ok_or(Unsure)?;
        resolver.cache.remember(began, asked, &copy);
        return Ok(Some(copy));
    }
    let (arrived, family) = (resolver.cache.tick(), address::family(asked));
    if resolver.filter.rules_out(&family) {
        // Another process may have made the link a moment ago.
        resolver.follower.catch_up_past(arrived).await?;
        if resolver.filter.rules_out(&family) {
            return Ok(None);
        }
    }

    let flight = resolver.flights.join(asked);
    let mut unknown_as_of = flight.turn().await;
    if let Some(target) = resolver.cache.get(asked) {
        return Ok(Some(target));
    }
    if unknown_as_of.is_some_and(|tick| tick > arrived) {
        return Ok(None);
    }
    resolver.lookups.fetch_add(1, Relaxed);
    let (began, as_of) = (resolver.cache.tick(), pith.now());
    let mut found = nearby::in_a_copy(pith, asked).await;
    if found.is_none() {
        found =
            lookup::find(pith.store.resolving(), pith.store.reachable(), asked).await.map_err(|_| Unsure)?;
        found
            .iter()
            .inspect(|_| resolver.count(Source::Primary))
            .for_each(|it| nearby::share(pith, it, as_of));
    }
    match &found {
        Some(target) => resolver.cache.remember(began, asked, target),
        None => *unknown_as_of = Some(began),
    }
    Ok(found)
}

/// It comes before the filter, whose refusals wait on the centre.
async fn in_region(pith: &Pith, asked: &str) -> Option<Target> {
    pith.store.local_shard(asked)?;
    let (cache, flight) = (&pith.resolver.cache, pith.resolver.flights.join(asked));
    let _turn = flight.turn().await;
    if let cached @ Some(_) = cache.get(asked) {
        return cached;
    }
    let began = cache.tick();
    nearby::in_region(pith, asked).await.inspect(|target| cache.remember(began, asked, target))
}

impl Resolver {
    pub fn new(budget_bytes: u64, has_copies: bool) -> Self {
        let (filter, flights, follower, is_warm, hits, misses, lookups, answers) = Default::default();
        Self {
            cache: cache::Cache::new(budget_bytes),
            filter,
            flights,
            follower,
            is_warm,
            hits,
            misses,
            lookups,
            answers,
            edits: edits::Edits::new(has_copies),
        }
    }

    /// Drops what is cached of addresses that this node has just changed, and has them loaded again.
    pub fn forget(&self, link_ids: &[i64], spellings: &[String], now: Time) {
        self.edits.note(link_ids, now);
        self.cache.forget(spellings);
        self.follower.nudge();
    }

    pub fn is_warm(&self) -> bool {
        self.is_warm.load(Relaxed)
    }

    /// Whether the last reading of the events succeeded.
    pub fn is_following(&self) -> bool {
        self.follower.is_following()
    }

    /// How long ago it last had every edit.
    pub fn lag(&self) -> Duration {
        self.follower.lag()
    }

    fn count(&self, source: Source) {
        self.answers[source as usize].fetch_add(1, Relaxed);
    }

    pub fn readings(&self) -> CacheReadings {
        let (entries, bytes) = self.cache.size();
        let [hits, misses, lookups] =
            [&self.hits, &self.misses, &self.lookups].map(|count| count.load(Relaxed));
        let answers = std::array::from_fn(|at| (Source::ALL[at], self.answers[at].load(Relaxed)));
        CacheReadings { hits, misses, lookups, answers, entries, bytes }
    }
}
