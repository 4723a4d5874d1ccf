//! How often each part of the way to a target gave the answer, for the metrics.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Resolver;

/// Where a miss found its link.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Disk,
    Region,
    Valkey,
    Replica,
    Primary,
}

impl Source {
    const NAMES: [&str; 5] = ["disk", "region", "valkey", "replica", "primary"];
}

#[derive(Debug)]
pub struct CacheReadings {
    pub hits: u64,
    pub misses: u64,
    /// The misses that the filter, or another request's query, couldn't answer.
    pub lookups: u64,
    /// The misses that each source answered with a link.
    pub answers: [(&'static str, u64); Source::NAMES.len()],
    pub entries: u64,
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Counters {
    pub hits: AtomicU64,
    pub misses: AtomicU64,
    pub lookups: AtomicU64,
    answers: [AtomicU64; Source::NAMES.len()],
}

impl Resolver {
    pub(super) fn count(&self, source: Source) {
        self.counters.answers[source as usize].fetch_add(1, Relaxed);
    }

    pub fn readings(&self) -> CacheReadings {
        let Counters { hits, misses, lookups, answers } = &self.counters;
        let (entries, bytes) = self.cache.size();
        let [hits, misses, lookups] = [hits, misses, lookups].map(|count| count.load(Relaxed));
        let answers = std::array::from_fn(|at| (Source::NAMES[at], answers[at].load(Relaxed)));
        CacheReadings { hits, misses, lookups, answers, entries, bytes }
    }
}
