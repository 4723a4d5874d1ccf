//! From the address that a visitor asks for to where it leads: from memory when possible, and never
//! with a wrong 404.

mod cache;
mod counters;
mod edits;
mod entry;
mod filter;
mod flights;
mod follow;
mod forwarding;
mod miss;
mod nearby;
mod preview;
mod restart;
mod target;
mod upkeep;
mod warm;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use domain::paths::AddedPath;

use miss::{look_again, look_up};

use super::Redirector;
use super::snapshot::{Entry, Knowledge, Snapshot};
use crate::domains::DomainId;
use crate::links::{Cache, Committed, Gone, Redirects};
use crate::storage::Store;
use crate::{LinkId, Time};

pub use counters::CacheReadings;
pub(crate) use edits::recall_edits;
pub(crate) use follow::start_following;
pub use preview::{Preview, preview};
pub(crate) use restart::{recall, resume};
pub use target::Target;

/// How long a visitor waits on the database before being told to try again.
const LONGEST_WAIT: Duration = Duration::from_millis(1_500);
/// Longer than any alias, however it is composed.
const MAX_SPELLING_BYTES: usize = 2_048;

pub(crate) struct Resolver {
    cache: cache::Cache,
    pub snapshot: Arc<Snapshot>,
    filter: filter::Filter,
    flights: flights::Flights,
    follower: follow::Follower,
    /// It has the blocks and the domains, from the database or from the disk.
    can_answer: AtomicBool,
    is_warm: AtomicBool,
    counters: counters::Counters,
    edits: edits::Edits,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Target),
    /// The link forwards paths.
    Forwarded(Target, AddedPath),
    Gone(Gone, LinkId),
    Unknown,
    /// This node doesn't have the address, and the database didn't answer in time.
    Unsure,
}

/// Tries the exact spelling, then an alias's fold, then both without trailing punctuation, and then the
/// forwarding links that `path` lies under. That is the request's, still encoded.
pub async fn resolve(redirector: &Redirector, on: DomainId, asked: &str, path: &str, query: &str) -> Answer {
    let resolver = &redirector.resolver;
    if !resolver.can_answer() {
        return Answer::Unsure;
    }
    let asked = &*on.key(asked);
    let target = match resolver.cache.get(asked) {
        Some(target) if target.gone == Some(Gone::Deleted) => {
            Box::pin(look_again(redirector, asked)).await.unwrap_or(target)
        }
        Some(target) => {
            resolver.counters.hits.fetch_add(1, Relaxed);
            target
        }
        None if path.trim_matches('/').contains('/') => {
            return Box::pin(forwarding::resolve(redirector, on, asked, path, query)).await;
        }
        None if asked.len() > MAX_SPELLING_BYTES => return Answer::Unknown,
        // Boxed, so that a hit doesn't pay for moving the large future of a miss.
        None => match Box::pin(look_up(redirector, asked)).await {
            Ok(Some(target)) => target,
            Ok(None) => return Answer::Unknown,
            Err(Unsure) => return Answer::Unsure,
        },
    };
    answer(redirector, target, "", query)
}

/// What a visit with no query gets at each of these addresses, by its key. The cache is left as it is.
pub(crate) fn answers_at(redirector: &Redirector, redirects: Redirects) -> Vec<(String, Answer)> {
    let keyed = |target: Target| (target.key().to_owned(), answer(redirector, target, "", ""));
    Target::all(redirects).into_iter().map(keyed).collect()
}

/// `added` is what follows the target's address in the path.
fn answer(redirector: &Redirector, target: Target, added: &str, query: &str) -> Answer {
    match target.gone {
        Some(gone) => Answer::Gone(gone, target.link_id),
        None if redirector.rules.blocks_any(target.places(), query) => {
            Answer::Gone(Gone::Blocked, target.link_id)
        }
        None if target.forwards_path() => forwarding::answer(redirector, target, added, query),
        None if target.lets_query_win() && is_blocked_if_overridden(redirector, &target, query) => {
            Answer::Gone(Gone::Blocked, target.link_id)
        }
        None => Answer::Found(target),
    }
}

/// An exception to a block may rest on a parameter that the visitor replaces.
fn is_blocked_if_overridden(redirector: &Redirector, target: &Target, query: &str) -> bool {
    let rules = &redirector.rules;
    let is_blocked = |(host, to): (&str, &str)| {
        rules.blocks_any([(host, &*target.overridden(to.into(), query))].into_iter(), query)
    };
    !query.is_empty() && !rules.blocks_nothing() && target.places().any(is_blocked)
}

/// The database can't say just now, so the answer mustn't be a 404.
struct Unsure;

impl Resolver {
    pub fn new(store: &Arc<Store>, budget_bytes: u64) -> Self {
        Self {
            cache: cache::Cache::new(budget_bytes),
            snapshot: Arc::new(Snapshot::new(store.clone())),
            can_answer: Default::default(),
            filter: Default::default(),
            flights: Default::default(),
            follower: Default::default(),
            is_warm: Default::default(),
            counters: Default::default(),
            edits: edits::Edits::new(store.has_copies()),
        }
    }

    pub fn can_answer(&self) -> bool {
        self.can_answer.load(Relaxed)
    }

    pub fn begin_answering(&self) {
        self.can_answer.store(true, Relaxed);
    }

    /// For a server whose database is away as it starts. The snapshot is all that it can have.
    pub fn make_do_with_snapshot(&self) {
        self.is_warm.fetch_or(self.can_answer() && self.snapshot.readings().is_whole, Relaxed);
    }

    /// Drops addresses that lead nowhere any more.
    fn forget(&self, keys: &[String]) {
        if !keys.is_empty() {
            self.snapshot.write(self.cache.tick().of_a_read(), || Entry::unsure(keys));
            self.cache.forget(keys);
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
        // The disk comes first, since a miss can put what it has in the cache.
        let knowledge = Knowledge { from: before_commit, settled: self.cache.tick().0 };
        self.snapshot.write(knowledge, || Entry::all(&redirects));
        for target in Target::all(redirects) {
            self.filter.add(target.key());
            self.cache.refresh(cache::Tick(before_commit), &target);
        }
        self.forget(&freed);
        self.follower.nudge();
    }
}
