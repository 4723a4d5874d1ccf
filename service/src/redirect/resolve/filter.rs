//! A Bloom filter of every address's family, which answers a scan without a query for each guess.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use arc_swap::ArcSwapOption;
use domain::address;
use fastbloom::AtomicBloomFilter;

const FALSE_POSITIVES: f64 = 0.005;
const LEAST_CAPACITY: u64 = 200_000;

#[derive(Default)]
pub(super) struct Filter(ArcSwapOption<Generation>);

pub(super) struct Generation {
    families: AtomicBloomFilter,
    capacity: u64,
    added: AtomicU64,
    is_complete: AtomicBool,
}

impl Filter {
    /// True only if no address of this family existed when the events were last read.
    pub fn rules_out(&self, family: &str) -> bool {
        self.0.load().as_ref().is_some_and(|it| it.is_complete.load(SeqCst) && !it.families.contains(family))
    }

    pub fn add(&self, spelling: &str) {
        if let Some(generation) = &*self.0.load() {
            generation.add(spelling);
        }
    }

    /// Starts an empty filter, with room to grow. It takes new addresses from now on, but rules nothing
    /// out until the caller has added those that exist.
    pub fn restart(&self, addresses: u64) -> Arc<Generation> {
        let capacity = (addresses + addresses / 2).max(LEAST_CAPACITY);
        let families = AtomicBloomFilter::with_false_pos(FALSE_POSITIVES).expected_items(capacity as usize);
        let generation =
            Arc::new(Generation { families, capacity, added: 0.into(), is_complete: false.into() });
        self.0.store(Some(generation.clone()));
        generation
    }

    pub fn discard(&self) {
        self.0.store(None);
    }

    pub fn is_overfull(&self) -> bool {
        self.0.load().as_ref().is_some_and(|it| it.added.load(SeqCst) > it.capacity)
    }
}

impl Generation {
    pub fn add(&self, spelling: &str) {
        let was_there = self.families.insert(address::family(spelling).as_str());
        self.added.fetch_add((!was_there).into(), SeqCst);
    }

    pub fn complete(&self) {
        self.is_complete.store(true, SeqCst);
    }

    pub fn bytes(&self) -> u64 {
        self.families.num_bits() as u64 / 8
    }
}
