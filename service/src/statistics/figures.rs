//! Adding up the visits of blocks.

use std::collections::HashMap;

use super::blocks::{Block, Damaged, First, Head, Reader};
use super::dimension::Dimension;
use super::tally::{Counts, Tally};
use super::visit::Marks;
use crate::zone::STEP;
use crate::{LinkId, Time};

/// The names of one dimension that are held while a view is added up.
pub(super) const MOST_NAMES: usize = 40_000;

pub(super) type ByLink = HashMap<LinkId, Counts, foldhash::fast::RandomState>;

/// What one scan gathers. It always has the timeline, and the rest if that is asked for.
#[derive(Default)]
pub(super) struct Figures {
    pub tally: Tally,
    pub has_breakdowns: bool,
    pub by_link: Option<ByLink>,
    pub latest: Option<First>,
}

impl Reader for Figures {
    fn needs_details(&self, head: &Head) -> bool {
        self.latest.as_ref().is_some_and(|latest| latest.wants(head))
    }

    fn read(&mut self, head: &Head, block: &Block, rows: &[u32]) -> Result<(), Damaged> {
        let mut counter = Counter::new(block, self.has_breakdowns)?;
        counter.count(rows, &mut self.tally);
        self.tally.breakdowns.iter_mut().for_each(|breakdown| breakdown.fold(MOST_NAMES));
        if let Some(by_link) = &mut self.by_link {
            for (link, rows) in block.by_link(rows) {
                *by_link.entry(link).or_default() += counter.total(rows);
            }
        }
        self.latest.as_mut().map_or(Ok(()), |latest| latest.read(head, block, rows))
    }
}

/// Counts rows of one block by their codes, and looks each name up only once.
pub(super) struct Counter<'a> {
    day: Time,
    steps: &'a [u32],
    marks: &'a [u32],
    dimensions: Vec<(&'a [&'a str], &'a [u32])>,
    /// All zero between counts.
    by_code: Vec<Lanes>,
}

impl<'a> Counter<'a> {
    pub fn new(block: &'a Block, has_breakdowns: bool) -> Result<Self, Damaged> {
        let wanted = Dimension::ALL.into_iter().filter(|_| has_breakdowns);
        let dimensions: Vec<_> =
            wanted.map(|by| Ok((block.names(by), block.codes(by)?))).collect::<Result<_, _>>()?;
        let codes =
            dimensions.iter().map(|(names, _)| names.len()).fold(Block::STEPS * Marks::KINDS, Ord::max);
        let day = block.day();
        Ok(Self {
            day,
            steps: block.steps()?,
            marks: block.marks()?,
            dimensions,
            by_code: vec![Lanes::default(); codes],
        })
    }

    pub fn total(&self, rows: &[u32]) -> Counts {
        let [bots, visitors, scans] = rows.iter().fold([0; 3], |[bots, visitors, scans], row| {
            let has = |mark| i64::from(Marks(self.marks[*row as usize]).has(mark));
            [bots + has(Marks::BOT), visitors + has(Marks::FIRST), scans + has(Marks::SCAN)]
        });
        Counts { clicks: rows.len() as i64 - bots, visitors, scans, bots }
    }

    pub fn count(&mut self, rows: &[u32], tally: &mut Tally) {
        let Self { day, steps, marks, dimensions, by_code } = self;
        let step_and_marks = |row: usize| steps[row] as usize * Marks::KINDS + marks[row] as usize;
        let mut has_bots = false;
        count(&mut by_code[..Block::STEPS * Marks::KINDS], rows, step_and_marks, |code, visits| {
            let marks = Marks((code % Marks::KINDS) as u32);
            has_bots |= marks.has(Marks::BOT);
            let step = day.plus(STEP * (code / Marks::KINDS) as u32);
            *tally.timeline.entry(step).or_default() += marks.times(visits);
        });

        let is_person = |row: &u32| !Marks(marks[*row as usize]).has(Marks::BOT);
        let people = has_bots.then(|| Vec::from_iter(rows.iter().copied().filter(is_person)));
        let people = people.as_deref().unwrap_or(rows);
        for ((names, codes), breakdown) in dimensions.iter().zip(&mut tally.breakdowns) {
            match **names {
                _ if people.is_empty() => {}
                [name] => breakdown.add(name, people.len() as i64),
                _ => count(
                    &mut by_code[..names.len()],
                    people,
                    |row| codes[row] as usize,
                    |code, clicks| breakdown.add(names[code], clicks),
                ),
            }
        }
    }
}

/// One count in four parts, which rows take in turn. Most rows have the same code as the one before, and
/// would otherwise each wait for its addition.
type Lanes = [u32; 4];

/// Tells `found` how many rows have each code that any has. It takes as long as there are rows.
fn count(
    by_code: &mut [Lanes],
    rows: &[u32],
    code_of: impl Fn(usize) -> usize,
    mut found: impl FnMut(usize, i64),
) {
    let (fours, rest) = rows.as_chunks::<4>();
    for four in fours {
        for (lane, row) in four.iter().enumerate() {
            by_code[code_of(*row as usize)][lane] += 1;
        }
    }
    for row in rest {
        by_code[code_of(*row as usize)][0] += 1;
    }
    let all = 0..by_code.len();
    let is_sparse = rows.len() * 4 < all.len();
    let mut take = |code: usize| {
        let total: u32 = std::mem::take(&mut by_code[code]).iter().sum();
        if total > 0 {
            found(code, total.into());
        }
    };
    if is_sparse { rows.iter().for_each(|row| take(code_of(*row as usize))) } else { all.for_each(take) }
}
