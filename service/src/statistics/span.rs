//! The stretches of UTC time that summaries hold, and how a period is pieced together from them.

use std::ops::Range;
use std::time::Duration;

use jiff::tz::Offset;
use sea_orm::entity::prelude::*;

use crate::Time;
use crate::clock::DAY;

pub(super) const HOUR: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "i16", db_type = "SmallInteger")]
pub enum Span {
    Day = 1,
    Month = 2,
}

impl Span {
    pub(super) const ALL: [Self; 2] = [Self::Day, Self::Month];

    /// The one that holds a moment.
    pub(super) fn around(self, at: Time) -> Range<Time> {
        let (start, length) = match self {
            Self::Day => (at.floor(DAY), DAY),
            Self::Month => {
                let date = Offset::UTC.to_datetime(at.timestamp()).date();
                let days = |count: i8| DAY * count.unsigned_abs().into();
                (at.floor(DAY).minus(days(date.day() - 1)), days(date.days_in_month()))
            }
        };
        start..start.plus(length)
    }

    pub(super) fn ceil(self, at: Time) -> Time {
        self.around(Time(at.0 - 1)).end
    }
}

/// Part of a period, and where its figures are found.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Summaries(Span, Range<Time>),
    Visits(Range<Time>),
}

impl Piece {
    pub fn range(&self) -> &Range<Time> {
        let (Self::Summaries(_, range) | Self::Visits(range)) = self;
        range
    }
}

/// Whole months, then whole days at the ends, and then less than a day of single visits.
pub(super) fn cover(range: Range<Time>) -> Vec<Piece> {
    cover_with(range, &Span::ALL)
}

fn cover_with(range: Range<Time>, spans: &[Span]) -> Vec<Piece> {
    let Some((&span, shorter)) = spans.split_last() else {
        return Vec::from_iter((!range.is_empty()).then_some(Piece::Visits(range)));
    };
    let whole = span.ceil(range.start)..span.around(range.end).start;
    if whole.is_empty() {
        return cover_with(range, shorter);
    }
    let before = range.start..whole.start;
    let after = whole.end..range.end;
    [cover_with(before, shorter), vec![Piece::Summaries(span, whole)], cover_with(after, shorter)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_takes_the_longest_spans_that_fit() {
        let at = |text: &str| Time::from(format!("{text}Z").parse::<jiff::Timestamp>().unwrap());
        let range = |from, to| at(from)..at(to);
        let expected = [
            Piece::Visits(range("2028-01-29T18:30", "2028-01-30T00:00")),
            Piece::Summaries(Span::Day, range("2028-01-30T00:00", "2028-02-01T00:00")),
            Piece::Summaries(Span::Month, range("2028-02-01T00:00", "2028-03-01T00:00")),
            Piece::Visits(range("2028-03-01T00:00", "2028-03-01T05:00")),
        ];
        assert_eq!(cover(range("2028-01-29T18:30", "2028-03-01T05:00")), expected);
    }
}
