use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime};

use sea_orm::DeriveValueType;
use serde::{Deserialize, Serialize};

pub(crate) const DAY: Duration = Duration::from_hours(24);
/// How far the clocks of two nodes can differ without either being taken for wrong.
pub(crate) const SKEW: Duration = Duration::from_secs(5);

/// A moment, in milliseconds since 1970. It prints as RFC 3339.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, DeriveValueType,
)]
pub struct Time(pub i64);

impl Time {
    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    /// For telling whether something is recent: a moment in the future isn't, since the clock has gone back.
    pub fn apart_from(self, other: Self) -> Duration {
        Duration::from_millis(self.0.abs_diff(other.0))
    }

    /// The start of the UTC minute, hour or day, or other step since 1970, that it is in.
    pub(crate) fn floor(self, step: Duration) -> Self {
        Self(self.0 - self.0.rem_euclid(millis(step)))
    }

    /// For people, where their time zone isn't known.
    pub fn in_words(self) -> String {
        self.timestamp().strftime("%-d %b %Y, %H:%M UTC").to_string()
    }

    pub(crate) fn timestamp(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or_default()
    }
}

impl From<jiff::Timestamp> for Time {
    fn from(at: jiff::Timestamp) -> Self {
        Self(at.as_millisecond())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

/// The system's clock, which a test can put forward instead of waiting, and back.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    ahead: Arc<AtomicI64>,
}

impl Clock {
    pub fn now(&self) -> Time {
        Time(self.ahead.load(Ordering::Relaxed)).plus(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    pub fn advance(&self, by: Duration) {
        self.ahead.fetch_add(millis(by), Ordering::Relaxed);
    }

    pub fn put_back(&self, by: Duration) {
        self.ahead.fetch_sub(millis(by), Ordering::Relaxed);
    }
}

fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}
