//! How much of the journal is still to be read, and since when.

use std::time::Duration;

use super::losses::Cause;
use super::writer::{Journal, Reserved};
use crate::Time;

#[derive(Debug)]
pub struct JournalReadings {
    pub clicks: u64,
    /// For the reader that is further behind.
    pub backlog_bytes: u64,
    pub backlog_age: Duration,
    pub limit_bytes: u64,
    pub reserve: Reserved,
    pub lost: Vec<(Cause, u64)>,
}

impl Journal {
    /// Dates the backlog that the last process left.
    pub(super) fn note_left_overs(&self, now: Time) {
        let oldest = self.list().ok().and_then(|it| it.paths.first()?.metadata().ok()?.modified().ok());
        let age = oldest.and_then(|modified| modified.elapsed().ok()).unwrap_or_default();
        self.totals.catch_up_to(now.minus(age));
        self.statistics.catch_up_to(now.minus(age));
    }

    /// No click from before this is still to reach the links' totals.
    pub fn counted_until(&self) -> Time {
        self.totals.until()
    }

    /// No click from before this is still to reach the statistics.
    pub fn described_until(&self) -> Time {
        self.statistics.until()
    }

    pub fn readings(&self, now: Time) -> JournalReadings {
        let passed = self.totals.bytes().min(self.statistics.bytes());
        let backlog_bytes = self.bytes().saturating_sub(passed);
        let waiting_since =
            if backlog_bytes == 0 { now } else { self.counted_until().min(self.described_until()) };
        JournalReadings {
            clicks: self.clicks(),
            backlog_bytes,
            backlog_age: now.since(waiting_since),
            limit_bytes: self.limit(),
            reserve: self.reserved(),
            lost: self.losses.since_start(),
        }
    }
}
