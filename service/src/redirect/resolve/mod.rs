//! From the address that a visitor asks for to where it leads: from memory when possible, and never
//! with a wrong 404.

mod cache;
mod counters;
mod edits;
mod entry;
mod filter;
mod flights;
mod follow;
mod miss;
mod nearby;
mod preview;
mod target;
mod warm;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use counters::CacheReadings;
pub(crate) use edits::recall_edits;
pub(crate) use follow::start_following;
use miss::{look_again, miss};
pub use preview::{Preview, preview};
pub use target::Target;

use super::Redirector;
use crate::Time;
use crate::domains::DomainId;
use crate::links::{Cache, Committed, Gone};

/// How long a visitor waits on the database before being told to try again.
const LONGEST_WAIT: Duration = Duration::from_millis(1_500);
/// Longer than any alias, however it is composed.
const MAX_SPELLING_BYTES: usize = 2_048;

pub(crate) struct Resolver {
    cache: cache::Cache,
    filter: filter::Filter,
    flights: flights::Flights,
    follower: follow::Follower,
    is_warm: AtomicBool,
    counters: counters::Counters,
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

/// Tries the exact spelling, then an alias's fold, then both without trailing punctuation.
pub async fn resolve(redirector: &Redirector, on: DomainId, asked: &str, query: &str) -> Answer {
    let resolver = &redirector.resolver;
    let asked = &*on.key(asked);
    let target = match resolver.cache.get(asked) {
        Some(target) if target.gone == Some(Gone::Deleted) => {
            Box::pin(look_again(redirector, asked)).await.unwrap_or(target)
        }
        Some(target) => {
            resolver.counters.hits.fetch_add(1, Relaxed);
            target
        }
        None if asked.len() > MAX_SPELLING_BYTES => return Answer::Unknown,
        // Boxed, so that a hit doesn't pay for moving the large future of a miss.
        None => {
            match Box::pin(tokio::time::timeout(
                redirector.store.allow_for_distance(LONGEST_WAIT),
                miss(redirector, asked),
            ))
            .await
            {
                Ok(Ok(Some(target))) => target,
                Ok(Ok(None)) => return Answer::Unknown,
                Ok(Err(Unsure)) | Err(_) => return Answer::Unsure,
            }
        }
    };
    match target.gone {
        Some(gone) => Answer::Gone(gone),
        None if redirector.rules.blocks_any(target.places(), query) => Answer::Gone(Gone::Blocked),
        None => Answer::Found(target),
    }
}

/// The database can't say just now, so the answer mustn't be a 404.
struct Unsure;

impl Resolver {
    pub fn new(budget_bytes: u64, has_copies: bool) -> Self {
        Self {
            cache: cache::Cache::new(budget_bytes),
            filter: Default::default(),
            flights: Default::default(),
            follower: Default::default(),
            is_warm: Default::default(),
            counters: Default::default(),
            edits: edits::Edits::new(has_copies),
        }
    }

    pub fn is_warm(&self) -> bool {
        self.is_warm.load(Relaxed)
    }

    /// How long ago it last had every edit.
    pub fn lag(&self) -> Duration {
        self.follower.lag()
    }
}

impl Cache for Resolver {
    fn before_commit(&self) -> u64 {
        self.cache.tick().0
    }

    fn apply(&self, before_commit: u64, Committed { redirects, edited, freed }: Committed, now: Time) {
        self.edits.note(&edited, now);
        for target in Target::all(redirects) {
            self.filter.add(target.key());
            self.cache.write_through(cache::Tick(before_commit), &target);
        }
        self.cache.forget(&freed);
        self.follower.nudge();
    }
}
