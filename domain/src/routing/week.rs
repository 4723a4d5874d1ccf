//! Days of the week, and hours of the day.

use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::RoutingError;
use super::names::quoted;

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MINUTES_A_DAY: u16 = 24 * 60;

/// Counted from Monday. It prints as `Mon`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day(u8);

impl Day {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..7).map(Self)
    }
}

impl FromStr for Day {
    type Err = RoutingError;

    fn from_str(text: &str) -> Result<Self, RoutingError> {
        let start = text.trim().trim_end_matches('.').to_lowercase();
        let is_meant =
            |day: &Self| start.len() >= 2 && DAYS[usize::from(day.0)].to_lowercase().starts_with(&start);
        Self::all().find(is_meant).ok_or_else(|| RoutingError::Day(quoted(text)))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(DAYS.get(usize::from(self.0)).map_or("?", |name| &name[..3]))
    }
}

/// From one minute of the day until before another, past midnight if that is earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hours(u16, u16);

impl Hours {
    pub(super) const ALL_DAY: Self = Self(0, MINUTES_A_DAY);

    /// If they include a moment, the day on which they began.
    pub(super) fn day_begun(self, at: DateTime) -> Option<Day> {
        let Self(from, until) = self;
        let minute = at.hour() as u16 * 60 + at.minute() as u16;
        let days_ago = match (minute >= from, minute < until) {
            (true, true) => 0,
            (true, false) if until < from => 0,
            (false, true) if until < from => 1,
            _ => return None,
        };
        Some(Day((at.weekday().to_monday_zero_offset() - days_ago).rem_euclid(7) as u8))
    }
}

impl FromStr for Hours {
    type Err = RoutingError;

    fn from_str(text: &str) -> Result<Self, RoutingError> {
        let text = text.to_lowercase().replace(' ', "").replace("to", "-");
        let minutes =
            text.split_once(['-', '–', '—']).and_then(|(from, until)| minute(from).zip(minute(until)));
        let hours = minutes.map(|(from, until)| Self(from % MINUTES_A_DAY, until));
        hours.filter(|Self(from, until)| from != until).ok_or(RoutingError::Hours)
    }
}

/// `9`, `09:30`, `17.30` or `5:30pm`.
fn minute(text: &str) -> Option<u16> {
    let (clock, half) = text.split_at(text.find(['a', 'p']).unwrap_or(text.len()));
    let (hour, minute) = clock.split_once([':', '.']).unwrap_or((clock, "00"));
    let hour = match (hour.parse::<u16>().ok()?, half) {
        (hour @ 0..=24, "") => hour,
        (hour @ 1..=12, "am") => hour % 12,
        (hour @ 1..=12, "pm") => hour % 12 + 12,
        _ => return None,
    };
    let minute: u16 = minute.parse().ok().filter(|value| minute.len() == 2 && *value < 60)?;
    Some(hour * 60 + minute).filter(|minute| *minute <= MINUTES_A_DAY)
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}-{:02}:{:02}", self.0 / 60, self.0 % 60, self.1 / 60, self.1 % 60)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_hours_as_people_write_them() {
        for text in ["09:00-17:30", "9 – 17.30", "9am to 5:30 PM"] {
            assert_eq!(text.parse::<Hours>().unwrap().to_string(), "09:00-17:30");
        }
        assert_eq!("18-24".parse::<Hours>().unwrap().to_string(), "18:00-24:00");
        for text in ["9", "9-9", "9-25", "9:60-10", "9.5-10", "13pm-2am", "a-b", ""] {
            assert_eq!(text.parse::<Hours>(), Err(RoutingError::Hours), "{text}");
        }
    }
}
