//! Figures being added up: a timeline, and the breakdowns of the same clicks.

use std::collections::{BTreeMap, HashMap};
use std::ops::AddAssign;

use super::dimension::ByDimension;

use crate::Time;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// By people. Scans are among them.
    pub clicks: i64,
    /// The clicks that were someone's first on their link in their UTC day.
    pub visitors: i64,
    pub scans: i64,
    pub bots: i64,
}

impl Counts {
    pub(super) fn to_array(self) -> [i64; 4] {
        [self.clicks, self.visitors, self.scans, self.bots]
    }

    /// Takes away as much of `wanted` as there is, and leaves the rest in it.
    fn take(&mut self, wanted: &mut [i64; 4]) {
        let mut left = self.to_array();
        for (left, wanted) in left.iter_mut().zip(wanted) {
            let taken = (*left).min(*wanted);
            *left -= taken;
            *wanted -= taken;
        }
        *self = left.into();
    }
}

impl From<[i64; 4]> for Counts {
    fn from([clicks, visitors, scans, bots]: [i64; 4]) -> Self {
        Self { clicks, visitors, scans, bots }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        *self = std::array::from_fn(|at| self.to_array()[at] + more.to_array()[at]).into();
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|counts| sum += counts);
        sum
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// By the start of each step that has a click.
    pub timeline: BTreeMap<Time, Counts>,
    /// Of people's clicks.
    pub breakdowns: ByDimension<Breakdown>,
}

impl Tally {
    pub fn total(&self) -> Counts {
        self.timeline.values().copied().sum()
    }

    pub fn add(&mut self, more: &Self) {
        for (step, counts) in &more.timeline {
            *self.timeline.entry(*step).or_default() += *counts;
        }
        for (breakdown, more) in self.breakdowns.iter_mut().zip(&more.breakdowns) {
            more.names.iter().for_each(|(name, clicks)| breakdown.add(name, *clicks));
            breakdown.other += more.other;
        }
    }

    /// Takes out clicks that were added before.
    pub fn remove(&mut self, part: &Self) {
        // A timeline that couldn't be read has all its clicks at its start, and the two then differ.
        let mut owed = [0; 4];
        for (step, counts) in &part.timeline {
            let mut wanted = counts.to_array();
            self.timeline.entry(*step).or_default().take(&mut wanted);
            owed = std::array::from_fn(|at| owed[at] + wanted[at]);
        }
        self.timeline.values_mut().for_each(|counts| counts.take(&mut owed));
        self.timeline.retain(|_, counts| counts.clicks > 0 || counts.bots > 0);
        self.breakdowns.iter_mut().zip(&part.breakdowns).for_each(|(breakdown, part)| breakdown.remove(part));
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Breakdown {
    /// The empty name is for clicks whose value isn't known.
    pub names: HashMap<Box<str>, i64, foldhash::fast::RandomState>,
    /// The clicks of the names that have been folded away.
    pub other: i64,
}

impl Breakdown {
    pub fn add(&mut self, name: &str, clicks: i64) {
        match self.names.get_mut(name) {
            Some(count) => *count += clicks,
            None => _ = self.names.insert(name.into(), clicks),
        }
    }

    /// Most clicks first.
    pub fn ranked(&self) -> Vec<(&str, i64)> {
        let mut ranked: Vec<_> = self.names.iter().map(|(name, clicks)| (&**name, *clicks)).collect();
        ranked.sort_unstable_by_key(|(name, clicks)| (-clicks, *name));
        ranked
    }

    /// Past `most` names, keeps the unknown and the largest half, which leaves room for a newcomer to grow.
    pub fn fold(&mut self, most: usize) {
        if self.names.len() > most {
            let mut ranked = self.ranked();
            ranked.sort_by_key(|(name, _)| !name.is_empty());
            let (kept, tail) = ranked.split_at(most / 2);
            let other = self.other + tail.iter().map(|(_, clicks)| clicks).sum::<i64>();
            *self = Self { names: kept.iter().map(|&(name, clicks)| (name.into(), clicks)).collect(), other };
        }
    }

    /// The two may have folded different names. The sum comes out exact all the same.
    fn remove(&mut self, part: &Self) {
        self.other -= part.other;
        for (name, clicks) in &part.names {
            self.other -= clicks - self.take(name, *clicks);
        }
        if self.other < 0 {
            let smallest_first: Vec<Box<str>> = self.ranked().iter().rev().map(|row| row.0.into()).collect();
            for name in smallest_first {
                self.other += self.take(&name, -self.other);
            }
        }
        self.names.retain(|_, clicks| *clicks > 0);
    }

    fn take(&mut self, name: &str, most: i64) -> i64 {
        let Some(clicks) = self.names.get_mut(name) else { return 0 };
        let taken = most.min(*clicks);
        *clicks -= taken;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn breakdown(names: &[(&str, i64)], other: i64) -> Breakdown {
        Breakdown { names: names.iter().map(|&(name, clicks)| (name.into(), clicks)).collect(), other }
    }

    #[test]
    fn a_million_names_stay_within_the_bound_and_a_steady_one_stays_exact() {
        let mut referrers = Breakdown::default();
        for batch in 0..1_000 {
            (0..1_000).for_each(|n| referrers.add(&format!("{batch}.{n}"), 1));
            referrers.add("steady", 2);
            referrers.fold(500);
            assert!(referrers.names.len() <= 500);
        }
        assert_eq!(referrers.ranked()[0], ("steady", 2_000));
        assert_eq!(referrers.names.values().sum::<i64>() + referrers.other, 1_002_000);
    }

    #[test]
    fn removing_keeps_the_sum_whichever_side_folded() {
        let mut whole = breakdown(&[("a", 9), ("b", 2), ("c", 1)], 3);
        whole.remove(&breakdown(&[("a", 4), ("folded in the whole", 3)], 2));
        assert_eq!((whole.ranked(), whole.other), (vec![("a", 5), ("b", 1)], 0));
    }
}
