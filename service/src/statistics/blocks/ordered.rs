//! The first so many visits in some order, out of blocks that are in order of link.

use super::format::{Block, Damaged};
use super::list::Visits;
use super::scan::Reader;
use super::table::Head;
use crate::Time;
use crate::statistics::Visit;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Newest,
    Oldest,
    /// By their numbers.
    Recorded,
}

/// Where a visit comes in an order. No two have the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(i64, i64);

impl Sort {
    fn place(self, at: Time, number: i64) -> Place {
        match self {
            Self::Newest => Place(-at.0, -number),
            Self::Oldest => Place(at.0, number),
            Self::Recorded => Place(number, 0),
        }
    }

    /// No visit of the block lies outside these two.
    fn ends(self, head: &Head) -> (Place, Place) {
        let [a, b] =
            [self.place(head.first_at, head.first_number), self.place(head.last_at, head.last_number)];
        (a.min(b), a.max(b))
    }
}

pub(crate) struct First {
    sort: Sort,
    most: usize,
    after: Option<Place>,
    /// Once there are enough, no visit that comes after this can be among them.
    last: Option<Place>,
    found: Visits,
}

impl First {
    pub fn new(sort: Sort, most: usize, after: Option<Place>) -> Self {
        Self { sort, most, after, last: None, found: Visits::default() }
    }

    /// Where the next ones start, unless these are all.
    pub fn end(&mut self) -> Option<Place> {
        self.trim();
        self.last
    }

    pub fn visits(mut self) -> impl Iterator<Item = Visit> + Send {
        self.trim();
        (0..self.found.entries.len()).map(move |at| self.found.visit(&self.found.entries[at]))
    }

    fn trim(&mut self) {
        let Self { sort, most, found, .. } = self;
        found.entries.sort_unstable_by_key(|entry| sort.place(entry.at, entry.number));
        if found.entries.len() >= *most {
            found.entries.truncate(*most);
            found.shrink();
            self.last = found.entries.last().map(|entry| sort.place(entry.at, entry.number));
        }
    }

    fn overlaps(&self, (first, last): (Place, Place)) -> bool {
        self.after.is_none_or(|after| last > after) && self.last.is_none_or(|end| first < end)
    }
}

impl Reader for First {
    fn order(&self) -> Sort {
        self.sort
    }

    fn wants(&self, head: &Head) -> bool {
        self.most > 0 && self.overlaps(self.sort.ends(head))
    }

    fn needs_details(&self, head: &Head) -> bool {
        self.wants(head)
    }

    fn read(&mut self, head: &Head, block: &Block, rows: &[u32]) -> Result<(), Damaged> {
        if !self.wants(head) {
            return Ok(());
        }
        let (times, numbers) = (block.times()?, block.numbers()?);
        let place = |row: &u32| self.sort.place(times[*row as usize], numbers[*row as usize]);
        let mut rows =
            Vec::from_iter(rows.iter().copied().filter(|row| self.overlaps((place(row), place(row)))));
        if rows.len() > self.most {
            rows.select_nth_unstable_by_key(self.most, place);
            rows.truncate(self.most);
            rows.sort_unstable();
        }
        if !rows.is_empty() {
            self.found.extend(block, &rows)?;
        }
        if self.found.entries.len() >= self.most * if self.last.is_some() { 2 } else { 1 } {
            self.trim();
        }
        Ok(())
    }
}
