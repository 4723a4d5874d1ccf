//! Streaming replicas. Each node reads its own report back from them, which shows how far each has got
//! by the node's own clock, even when nothing else is being written.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::availability::{Availability, answer_within};
use super::pool::Pool;
use super::{Store, nodes};
use crate::Time;

const MOST_LAG: Duration = Duration::from_mins(1);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Replica {
    pub name: String,
    pub availability: Availability,
    pub statistics: Pool,
    resolving: Pool,
    /// It has every change from before this.
    as_of: AtomicI64,
}

impl Replica {
    pub fn new(name: String, connect: impl Fn() -> Pool, primary: &Pool) -> Self {
        let availability = Availability::default();
        let statistics = connect().only_while(&availability).or_else(primary);
        Self { name, statistics, resolving: connect(), availability, as_of: AtomicI64::new(0) }
    }

    pub async fn look(&self, store: &Store) {
        let state =
            answer_within(LONGEST_WAIT, nodes::own_report(store, &self.resolving)).await.and_then(|seen| {
                self.as_of.store(seen.unwrap_or_default().0, Relaxed);
                self.fresh_as_of(store.now()).map(drop).ok_or("it is more than a minute behind".into())
            });
        self.availability.set(format!("the replica {}", self.name), state);
    }

    fn fresh_as_of(&self, now: Time) -> Option<Time> {
        Some(Time(self.as_of.load(Relaxed))).filter(|as_of| now.since(*as_of) < MOST_LAG)
    }
}

impl Store {
    /// A replica for a redirect's lookup, and the moment before which it has every change.
    pub(crate) fn replica(&self, now: Time) -> Option<(&Pool, Time)> {
        let mut in_use = self.replicas.iter().filter(|replica| replica.statistics.is_up());
        in_use.find_map(|replica| Some((&replica.resolving, replica.fresh_as_of(now)?)))
    }
}
