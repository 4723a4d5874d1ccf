//! From the address that a visitor asks for to where it leads: from memory when possible, and never
//! with a wrong 404.

mod cache;
mod filter;
mod flights;
mod follow;
mod lookup;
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

use crate::Pith;
use crate::links::LinkId;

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
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Target),
    Gone(Gone),
    Unknown,
    /// The address isn't cached, and the database didn't answer in time.
    Unsure,
}

#[derive(Debug)]
pub struct CacheReadings {
    pub hits: u64,
    pub misses: u64,
    /// The misses that the filter, or another request's query, couldn't answer.
    pub lookups: u64,
    pub entries: u64,
    pub bytes: u64,
}

/// Tries the exact spelling, then an alias's fold, then both without trailing punctuation.
pub async fn resolve(pith: &Pith, asked: &str) -> Answer {
    let resolver = &pith.resolver;
    let target = match resolver.cache.get(asked) {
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
    Ok(lookup::find(pith.store.read(), asked).await?.map(|target| LinkId(target.link_id)))
}

struct Unsure;

async fn miss(pith: &Pith, asked: &str) -> Result<Option<Target>, Unsure> {
    let resolver = &pith.resolver;
    resolver.misses.fetch_add(1, Relaxed);
    if !resolver.is_following() {
        return Err(Unsure);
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
    let began = resolver.cache.tick();
    let found = lookup::find(pith.store.resolving(), asked).await.map_err(|_| Unsure)?;
    match &found {
        Some(target) => resolver.cache.remember(began, asked, target),
        None => *unknown_as_of = Some(began),
    }
    Ok(found)
}

impl Resolver {
    pub fn new(budget_bytes: u64) -> Self {
        let (filter, flights, follower, is_warm, hits, misses, lookups) = Default::default();
        Self {
            cache: cache::Cache::new(budget_bytes),
            filter,
            flights,
            follower,
            is_warm,
            hits,
            misses,
            lookups,
        }
    }

    /// Drops what is cached of addresses that this node has just changed, and has them loaded again.
    pub fn forget(&self, spellings: &[String]) {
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

    pub fn readings(&self) -> CacheReadings {
        let (entries, bytes) = self.cache.size();
        let [hits, misses, lookups] =
            [&self.hits, &self.misses, &self.lookups].map(|count| count.load(Relaxed));
        CacheReadings { hits, misses, lookups, entries, bytes }
    }
}
