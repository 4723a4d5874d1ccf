//! Streaming replicas. Each node reads its own report back from them, which shows how far each has got
//! by the node's own clock, even when nothing else is being written.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use super::topology::answer_within;
use super::{Pool, Pulse, Store};
use crate::{Pith, Time, nodes};

const MOST_LAG: Duration = Duration::from_mins(1);
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Replica {
    pub name: String,
    pub pulse: Pulse,
    pub statistics: Pool,
    resolving: Pool,
    /// It has every change from before this.
    as_of: AtomicI64,
}

impl Replica {
    pub fn new(name: String, connect: impl Fn() -> Pool, primary: &Pool) -> Self {
        let pulse = Pulse::default();
        let statistics = connect().only_while(&pulse).or_else(primary);
        Self { name, statistics, resolving: connect(), pulse, as_of: AtomicI64::new(0) }
    }

    pub async fn look(&self, pith: &Pith) {
        let state =
            answer_within(PATIENCE, nodes::own_report(pith, &self.resolving)).await.and_then(|seen| {
                self.as_of.store(seen.unwrap_or_default().0, Relaxed);
                self.fresh_as_of(pith.now()).map(drop).ok_or("it is more than a minute behind".into())
            });
        self.pulse.set(format!("the replica {}", self.name), state);
    }

    fn fresh_as_of(&self, now: Time) -> Option<Time> {
        Some(Time(self.as_of.load(Relaxed))).filter(|as_of| now.since(*as_of) < MOST_LAG)
    }
}

impl Store {
    /// A replica for a redirect's lookup, and the moment before which it has every change.
    pub fn replica(&self, now: Time) -> Option<(&Pool, Time)> {
        let mut in_use = self.replicas.iter().filter(|replica| replica.statistics.is_up());
        in_use.find_map(|replica| Some((&replica.resolving, replica.fresh_as_of(now)?)))
    }
}
