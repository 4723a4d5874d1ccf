//! A time zone's clocks: reading them, writing them, and finding where their hours and days begin.

use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use crate::{Error, Result, Time};

/// Every time zone's hours begin on one of these steps.
pub(crate) const STEP: Duration = Duration::from_mins(15);
/// From 1970 to 3000, which leaves the calendar's arithmetic room on both sides.
const ALL_TIME: Range<Time> = Time(0)..Time(32_503_680_000_000);

#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let zone = TimeZone::get(&name.trim().replace(' ', "_")).ok().filter(|zone| !zone.is_unknown());
        let refusal = "That time zone isn’t known. Use an IANA name, such as Europe/Berlin or UTC.";
        zone.map(Self).ok_or_else(|| Error::invalid("tz", refusal))
    }
}

impl Zone {
    pub fn names() -> impl Iterator<Item = String> {
        jiff::tz::db().available().map(|name| name.to_string())
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// A moment on this zone's clocks, in a `strftime` format.
    pub fn format(&self, at: Time, format: &str) -> String {
        self.local(at).strftime(format).to_string()
    }

    pub fn rfc3339(&self, at: Time) -> String {
        let local = self.local(at);
        if self.name() == "UTC" {
            at.timestamp().to_string()
        } else {
            at.timestamp().display_with_offset(local.offset()).to_string()
        }
    }

    pub(crate) fn local(&self, at: Time) -> ZonedDateTime {
        at.timestamp().to_zoned_datetime(self.0.clone())
    }

    /// A time that the clocks skipped is read as the one that they showed instead.
    pub(crate) fn moment(&self, local: impl Into<DateTime>) -> Time {
        self.0.to_timestamp(local.into()).map_or(ALL_TIME.end, Time::from)
    }

    /// Steps to the nearest start of an hour. One also starts where the clocks change, which can be by half.
    pub(crate) fn hour_from(&self, mut at: Time, step: fn(Time, Duration) -> Time) -> Time {
        while self.local(at).minute() >= 15 && self.local(at).offset() == self.local(at.minus(STEP)).offset()
        {
            at = step(at, STEP);
        }
        at
    }

    pub(crate) fn days_on(&self, at: Time, days: i32) -> Time {
        self.moment(self.local(at).datetime().saturating_add(days.days()))
    }

    pub(crate) fn midnight(&self, at: Time, days_on: i32) -> Time {
        self.moment(self.local(at).date().saturating_add(days_on.days()))
    }

    /// An instant, or a date or a time on this zone's clocks.
    pub fn parse(&self, field: &'static str, text: &str) -> Result<Time> {
        // A date may be written 2026/01/31, and a query turns an offset's unescaped `+` into a space.
        let (date, time) = text.trim().split_at_checked(10).unwrap_or((text.trim(), ""));
        let (gap, time) = time.split_at_checked(1).unwrap_or_default();
        let text = format!("{}{gap}{}", date.replace(['/', '.'], "-"), time.replace(' ', "+"));
        let at = text
            .parse::<Timestamp>()
            .map(Time::from)
            .or_else(|_| text.parse().map(|at: DateTime| self.moment(at)));
        let refusal = "Give a date such as 2026-01-31, year first, or a time such as 2026-01-31T09:30:00Z, \
            from 1970 to 2999.";
        at.ok().filter(|at| ALL_TIME.contains(at)).ok_or_else(|| Error::invalid(field, refusal))
    }
}

impl Time {
    pub(crate) fn is_in_range(self) -> bool {
        ALL_TIME.contains(&self)
    }

    /// An instant with its offset, for a request that has no zone to read a local time in.
    pub fn parse(field: &'static str, text: &str) -> Result<Self> {
        let at = text.trim().parse::<Timestamp>().ok().map(Self::from).filter(|at| ALL_TIME.contains(at));
        let refusal = "Give a time with its offset, such as 2026-01-31T09:30:00+01:00, from 1970 to 2999.";
        at.ok_or_else(|| Error::invalid(field, refusal))
    }
}
