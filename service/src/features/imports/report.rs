//! What became of each row.

use serde::{Deserialize, Serialize};

use crate::spreadsheet;

const MOST_REMARKS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Imported,
    Updated,
    AlreadyHere,
    Refused,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Imported => "imported",
            Self::Updated => "updated",
            Self::AlreadyHere => "already here",
            Self::Refused => "refused",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub line: i64,
    pub outcome: Outcome,
    pub short_url: String,
    /// As the file has it, cut to 500 characters.
    pub url: String,
    /// Why it was refused, or what its owner should know.
    pub reason: String,
}

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowCounts {
    pub imported: u64,
    pub updated: u64,
    pub already_here: u64,
    pub refused: u64,
    /// The first few that have a reason.
    pub remarks: Vec<Line>,
}

impl RowCounts {
    pub fn add(&mut self, lines: &[Line]) {
        for line in lines {
            match line.outcome {
                Outcome::Imported => self.imported += 1,
                Outcome::Updated => self.updated += 1,
                Outcome::AlreadyHere => self.already_here += 1,
                Outcome::Refused => self.refused += 1,
            }
        }
        let room = MOST_REMARKS - self.remarks.len();
        self.remarks.extend(lines.iter().filter(|line| !line.reason.is_empty()).take(room).cloned());
    }

    pub fn rows(&self) -> u64 {
        self.imported + self.updated + self.already_here + self.refused
    }

    /// `2 imported, 1 refused`
    pub fn in_words(&self, number: impl Fn(u64) -> String) -> String {
        let others = [
            (self.updated, Outcome::Updated),
            (self.already_here, Outcome::AlreadyHere),
            (self.refused, Outcome::Refused),
        ];
        let counts =
            [(self.imported, Outcome::Imported)].into_iter().chain(others.into_iter().filter(|it| it.0 > 0));
        counts
            .map(|(count, outcome)| format!("{} {}", number(count), outcome.name()))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

pub fn csv_heading() -> Vec<u8> {
    spreadsheet::rows([["line", "outcome", "short_url", "url", "reason"]])
}

pub fn csv_of(lines: &[Line]) -> Vec<u8> {
    spreadsheet::rows(lines.iter().map(|it| {
        [
            it.line.to_string(),
            it.outcome.name().into(),
            it.short_url.clone(),
            it.url.clone(),
            it.reason.clone(),
        ]
    }))
}
