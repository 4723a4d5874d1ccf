//! Dates in the usual spellings, and whether one can be read two ways.

use jiff::civil::{Date, Time as Clock};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::{Time, Zone};

const MONTHS: &str = "january february march april may june july august september october november december";
const FILLERS: &str = "monday tuesday wednesday thursday friday saturday sunday at of st nd rd th utc gmt z";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    /// With the order that it shows its file to have.
    One(Time, Option<DateOrder>),
    Two {
        day_first: Time,
        month_first: Time,
    },
}

pub(super) fn read(text: &str, zone: &Zone) -> Option<Reading> {
    let one = |at: Time| at.is_in_range().then_some(Reading::One(at, None));
    if let Ok(at) = text.parse::<Timestamp>() {
        return one(at.into());
    }
    if let Ok(local) = text.parse::<jiff::civil::DateTime>() {
        return one(zone.moment(local));
    }
    if let Ok(number) = text.replace(',', ".").parse::<f64>() {
        return one(counted(number, zone)?);
    }
    let text = text.split('(').next()?.to_lowercase();
    let (date, clock, offset) = split_off_time(&text)?;
    let moment = |year: i16, month: i16, day: i16| {
        let year = match year {
            ..70 => 2000 + year,
            70..100 => 1900 + year,
            _ => year,
        };
        let local = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?.to_datetime(clock);
        let at = offset.map_or(Some(zone.moment(local)), |it| it.to_timestamp(local).ok().map(Time::from));
        at.filter(|at| at.is_in_range())
    };
    let (month, numbers) = parts(&date)?;
    match (month, numbers.as_slice()) {
        (Some(month), &[year @ 1000..=9999, day] | &[day, year]) => one(moment(year, month, day)?),
        (None, &[year @ 1000..=9999, month, day]) => one(moment(year, month, day)?),
        // Those who write dots put the day first.
        (None, &[day, month @ 0..=12, year]) if date.contains('.') => one(moment(year, month, day)?),
        (None, &[a, b, year]) => match (moment(year, b, a), moment(year, a, b)) {
            (Some(day_first), Some(month_first)) if a != b => Some(Reading::Two { day_first, month_first }),
            (Some(at), None) => Some(Reading::One(at, Some(DateOrder::DayFirst))),
            (None, Some(at)) => Some(Reading::One(at, Some(DateOrder::MonthFirst))),
            (either, _) => one(either?),
        },
        _ => None,
    }
}

/// A spreadsheet's count of days, or Unix time in seconds or milliseconds.
fn counted(number: f64, zone: &Zone) -> Option<Time> {
    match number {
        25_569.0..100_000.0 => {
            let seconds = SignedDuration::from_secs((number * 86_400.0).round() as i64);
            Some(zone.moment(jiff::civil::date(1899, 12, 30).at(0, 0, 0, 0).checked_add(seconds).ok()?))
        }
        1e8..1e11 => Some(Time((number * 1e3) as i64)),
        1e11.. => Some(Time(number as i64)),
        _ => None,
    }
}

/// What is left of the text, its time of day, and its offset from UTC if it names one.
fn split_off_time(text: &str) -> Option<(String, Clock, Option<Offset>)> {
    let Some((head, tail)) = text.split_once(':') else {
        return Some((text.into(), Clock::midnight(), None));
    };
    let date = head.trim_end_matches(|c: char| c.is_ascii_digit());
    let (rest_of_time, tail) =
        tail.split_at(tail.find(|c: char| !c.is_ascii_digit() && !":.".contains(c)).unwrap_or(tail.len()));
    let hour = head[date.len()..].parse::<i8>().ok()?;
    let tail = tail.replace('.', "");
    let (hour, tail) = match tail.trim_start().split_at_checked(2) {
        Some(("am", tail)) if (1..=12).contains(&hour) => (hour % 12, tail),
        Some(("pm", tail)) if (1..=12).contains(&hour) => (hour % 12 + 12, tail),
        _ => (hour, &*tail),
    };
    let (tail, offset) = match tail.find(['+', '-']).map(|at| tail.split_at(at)) {
        Some((tail, offset)) => (tail, Some(offset_of(offset.trim())?)),
        None => (tail, ["utc", "gmt", "z"].iter().any(|name| tail.contains(name)).then_some(Offset::UTC)),
    };
    let date = date.strip_suffix('t').unwrap_or(date);
    Some((format!("{date} {tail}"), format!("{hour:02}:{rest_of_time}").parse().ok()?, offset))
}

/// `+2`, `+02`, `+0530` or `-05:30`.
fn offset_of(text: &str) -> Option<Offset> {
    let number: i32 = text.trim_end_matches(" utc").replace(':', "").parse::<i16>().ok()?.into();
    let minutes = if text.len() <= 3 { number * 60 } else { number / 100 * 60 + number % 100 };
    Offset::from_seconds(minutes * 60).ok()
}

/// The month, if it is a word, and the numbers in order.
fn parts(date: &str) -> Option<(Option<i16>, Vec<i16>)> {
    let mut month = None;
    for word in date.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        let is_short_for = |name: &str| name == word || (word.len() >= 3 && name.starts_with(word));
        match MONTHS.split(' ').position(is_short_for) {
            Some(place) => month = Some(place as i16 + 1),
            None => _ = FILLERS.split(' ').position(is_short_for)?,
        }
    }
    let numbers = date.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    Some((month, numbers.map(|digits| digits.parse().ok().filter(|it| *it < 10_000)).collect::<Option<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Time {
        text.parse::<Timestamp>().unwrap().into()
    }

    #[test]
    fn reads_the_usual_spellings() {
        let times = "2024-03-05 14:30:00|2024-03-05T15:30:00+01:00|2024-03-05T14:30:00+0000|2024-03-05 \
            14:30:00 UTC|\
            2024-03-05 14:30:00 +0000 UTC|2024/3/5 14:30|05.03.2024 14:30|Mar 5, 2024, 2:30 PM|March 5th, \
            2024 at 2:30 p.m.|\
            Tue, 05 Mar 2024 09:30:00 -0500|Tue Mar 05 2024 20:00:00 GMT+0530 (India)|Tue Mar 5 14:30:00 \
            2024|\
            1709649000|1709649000000|45356.604166667";
        let days = "2024-03-05|20240305|5 March 2024|05-Mar-24|2024.03.05|5. 3. 2024|45356";
        for (texts, moment) in [(times, "2024-03-05T14:30:00Z"), (days, "2024-03-05T00:00:00Z")] {
            for text in texts.split('|') {
                assert_eq!(read(text, &Zone::default()), Some(Reading::One(at(moment), None)), "{text}");
            }
        }
        for text in [
            "soon",
            "31/31/2024",
            "2024-02-30",
            "5 March 2024 14:30 CST",
            "12",
            "1e99",
            "nan",
            "1960-01-01",
            ":",
        ] {
            assert_eq!(read(text, &Zone::default()), None, "{text}");
        }
    }

    #[test]
    fn knows_what_can_be_read_two_ways() {
        let read = |text| read(text, &"Europe/Berlin".parse().unwrap()).unwrap();
        let day_first = at("2024-01-31T23:00:00Z");
        let month_first = at("2024-01-01T23:00:00Z");
        assert_eq!(read("01/02/2024"), Reading::Two { day_first, month_first });
        assert_eq!(read("2/2/24"), Reading::One(at("2024-02-01T23:00:00Z"), None));
        assert_eq!(
            read("2/13/24 1:00"),
            Reading::One(at("2024-02-13T00:00:00Z"), Some(DateOrder::MonthFirst))
        );
    }
}
