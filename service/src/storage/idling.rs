//! How long a link may be idle, and how long its code is then kept.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::clock::DAY;

/// Owners are warned for the last half of a term, up to this long.
const LONGEST_WARNING: Duration = Duration::from_hours(30 * 24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Idling {
    /// How long a link may go without a click.
    pub expiry: Option<Term>,
    /// How long an expired link keeps its code.
    pub quarantine: Option<Term>,
}

/// A number of days, of which none is counted from before it was set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub days: u32,
    pub(crate) since: Time,
}

impl Idling {
    pub fn new(expiry_days: Option<u32>, quarantine_days: Option<u32>) -> Self {
        let term = |days| Term { days, since: Time::default() };
        Self { expiry: expiry_days.map(term), quarantine: quarantine_days.map(term) }
    }

    /// Dates each term that is new or has changed.
    pub(crate) fn following(self, recorded: Self, now: Time) -> Self {
        let dated = |term: Option<Term>, recorded: Option<Term>| {
            term.map(|Term { days, .. }| {
                recorded.filter(|it| it.days == days).unwrap_or(Term { days, since: now })
            })
        };
        Self {
            expiry: dated(self.expiry, recorded.expiry),
            quarantine: dated(self.quarantine, recorded.quarantine),
        }
    }
}

impl Term {
    pub(crate) fn length(self) -> Duration {
        DAY * self.days
    }

    pub(crate) fn end_from(self, start: Time) -> Time {
        Ord::max(start, self.since).plus(self.length())
    }

    /// The latest start from which it has run out by `at`.
    pub(crate) fn latest_start(self, at: Time) -> Option<Time> {
        Some(at.minus(self.length())).filter(|start| *start >= self.since)
    }

    pub(crate) fn warning(self) -> Duration {
        Ord::min(self.length() / 2, LONGEST_WARNING)
    }
}
