//! Targets by their [key](crate::domains::DomainId::key), within a budget of bytes. Entries never expire:
//! changes replace them.
//!
//! A read of the database can be overtaken by an edit, and must not then put its stale result here. So
//! each read takes a [`Tick`] before it begins, each change stamps its addresses with a later one, and
//! a result is kept only if nothing has stamped its address since.

use crate::redirect::snapshot::Knowledge;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};

use domain::address::family;
use parking_lot::Mutex;
use quick_cache::sync;

use super::entry::{Bytes, Spelling, Variants};
use super::target::Target;

/// Addresses share stamps. A stamp meant for another address only costs one more read.
const STAMPS: usize = 16_384;
/// The loose spellings kept for one family, so that nobody can fill the cache with `/sale...`.
const MOST_VARIANTS: usize = 16;

/// A moment in the order of this node's reads and changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tick(pub u64);

impl Tick {
    /// For what a read that began at it has found.
    pub fn of_a_read(self) -> Knowledge {
        Knowledge { from: self.0, settled: self.0 }
    }
}

pub(super) struct Cache {
    exact: sync::Cache<Spelling, Target, Bytes>,
    /// Other spellings that visitors have used, by family, which is how a change finds them.
    loose: sync::Cache<String, Variants, Bytes>,
    budget: u64,
    clock: AtomicU64,
    stamps: Mutex<Vec<Tick>>,
    hasher: RandomState,
}

impl Cache {
    pub fn new(budget: u64) -> Self {
        let cache = Self {
            // A small estimate keeps the shards few and large, and the list of evicted keys short.
            exact: sync::Cache::with_weighter(4_096, budget, Bytes),
            loose: sync::Cache::with_weighter(1_024, budget / 32, Bytes),
            budget,
            clock: AtomicU64::new(1),
            stamps: Mutex::new(vec![Tick::default(); STAMPS]),
            hasher: RandomState::new(),
        };
        cache.leave_room_for(0);
        cache
    }

    /// The budget also covers the filter, and 30% is left for the tables' growth and the process.
    pub fn leave_room_for(&self, filter_bytes: u64) {
        let room = (self.budget / 10 * 7).saturating_sub(filter_bytes + self.loose.capacity());
        self.exact.set_capacity(room.max(self.budget / 8));
    }

    pub fn get(&self, asked: &str) -> Option<Target> {
        self.exact.get(asked).or_else(|| {
            let variants = self.loose.get(&family(asked))?;
            variants.iter().find(|(spelling, _)| **spelling == *asked).map(|(_, target)| target.clone())
        })
    }

    pub fn tick(&self) -> Tick {
        Tick(self.clock.fetch_add(1, Ordering::SeqCst))
    }

    /// Keeps the result of a read that began at `began`, unless it may be stale.
    pub fn remember(&self, began: Tick, asked: &str, target: &Target) {
        let family = family(asked);
        let stamps = self.stamps.lock();
        if stamps[self.stamp_of(&family)] > began {
            return;
        }
        if asked == target.key() {
            self.exact.insert(Spelling::of(target), target.clone());
        } else {
            let known = self.loose.peek(&family).unwrap_or_default();
            let variants = [(asked.into(), target.clone())].into_iter().chain(known.iter().cloned());
            self.loose.insert(family, variants.take(MOST_VARIANTS).collect());
        }
    }

    /// Drops addresses that have just changed.
    pub fn forget(&self, spellings: &[String]) {
        let now = self.tick();
        for spelling in spellings {
            self.replace(now, now, spelling, None);
        }
    }

    /// Puts in the new state of an address, which was right at `known_at`: the start of a read that followed
    /// its change, or the moment before this node's own commit.
    pub fn refresh(&self, known_at: Tick, target: &Target) {
        self.replace(known_at, self.tick(), target.key(), Some(target));
    }

    /// `target` is believed unless the address has been stamped since `known_at`. Either way, no read from
    /// before `stamped` will be.
    fn replace(&self, known_at: Tick, stamped: Tick, spelling: &str, target: Option<&Target>) {
        let family = family(spelling);
        let mut stamps = self.stamps.lock();
        let stamp = &mut stamps[self.stamp_of(&family)];
        let is_overtaken = *stamp > known_at;
        *stamp = stamped.max(*stamp);
        self.loose.remove(&family);
        match target {
            Some(target) if !is_overtaken => self.exact.insert(Spelling::of(target), target.clone()),
            // Where the two agree it doesn't matter which is newer, and the link goes on working in an
            // outage.
            Some(target) if self.exact.peek(spelling).is_some_and(|held| held == *target) => {}
            _ => drop(self.exact.remove(spelling)),
        }
    }

    pub fn clear(&self) {
        let mut stamps = self.stamps.lock();
        stamps.fill(self.tick());
        self.exact.clear();
        self.loose.clear();
    }

    /// Whether loading more would only push out what was loaded first.
    pub fn is_nearly_full(&self) -> bool {
        self.exact.weight() >= self.exact.capacity() / 20 * 19
    }

    /// The entries, and the bytes that they count for.
    pub fn size(&self) -> (u64, u64) {
        ((self.exact.len() + self.loose.len()) as u64, self.exact.weight() + self.loose.weight())
    }

    fn stamp_of(&self, family: &str) -> usize {
        self.hasher.hash_one(family) as usize % STAMPS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sale(destination: &str) -> Target {
        Target::live(crate::LinkId(1), "sale", "a.example", destination)
    }

    fn destination(cache: &Cache, asked: &str) -> Option<String> {
        cache.get(asked).map(|target| target.destination().to_owned())
    }

    #[test]
    fn a_slow_read_cannot_undo_an_edit() {
        for asked in ["sale", "SALE."] {
            let cache = Cache::new(1 << 20);
            let slow_read = cache.tick();
            cache.forget(&["sale".into()]);
            cache.remember(slow_read, asked, &sale("old"));
            assert_eq!(destination(&cache, asked), None);

            cache.remember(cache.tick(), asked, &sale("new"));
            cache.remember(slow_read, asked, &sale("old"));
            assert_eq!(destination(&cache, asked).unwrap(), "new");
        }
    }

    #[test]
    fn a_slow_refresh_cannot_undo_a_later_edit() {
        let cache = Cache::new(1 << 20);
        let slow_read = cache.tick();
        let slow_refresh = cache.tick();
        cache.refresh(slow_refresh, &sale("second"));
        cache.remember(slow_read, "sale", &sale("first"));
        assert_eq!(destination(&cache, "sale").unwrap(), "second");

        cache.forget(&["sale".into()]);
        cache.refresh(slow_refresh, &sale("second"));
        assert_eq!(destination(&cache, "sale"), None);
    }

    #[test]
    fn a_change_reaches_every_spelling_that_visitors_used() {
        let cache = Cache::new(1 << 20);
        cache.remember(cache.tick(), "Sale)", &sale("old"));
        assert_eq!(destination(&cache, "Sale)").unwrap(), "old");
        assert_eq!(destination(&cache, "Sale"), None);
        cache.refresh(cache.tick(), &sale("new"));
        assert_eq!(destination(&cache, "Sale)"), None);
    }

    #[test]
    fn stays_within_its_budget() {
        let cache = Cache::new(1 << 20);
        for n in 0..20_000 {
            let target = Target::live(crate::LinkId(n), &n.to_string(), "a.example", &"x".repeat(200));
            cache.remember(cache.tick(), target.key(), &target);
            cache.remember(cache.tick(), &format!("{n}."), &target);
        }
        assert!((1 << 19..=1 << 20).contains(&cache.size().1), "{:?}", cache.size());
    }
}
