use std::fmt;
use std::ops::{BitAnd, BitOr, Not};
use std::str::FromStr;

use domain::address::shard;
use domain::code::Alphabet;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr};

use super::ShardError;

/// A set of shard keys: the 62 digits, and 62 for every other last character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys(pub(super) u64);

impl Keys {
    pub(crate) const ALL: Self = Self((1 << 63) - 1);
    pub(super) const DIGITS: Self = Self((1 << 62) - 1);

    pub(crate) fn of(spelling: &str) -> Self {
        Self::from_iter([shard(spelling)])
    }

    /// Of every spelling that folds as this alias does.
    pub(crate) fn of_alias(alias: &str) -> Self {
        let fold = domain::address::fold(alias);
        Self::of(&fold) | Self::of(&fold.to_ascii_uppercase()) | !Self::DIGITS
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn overlap(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// For the keys that are within reach.
    pub(crate) fn require(self, wanted: Self) -> Result<(), DbErr> {
        if wanted.overlap(!self) { Err(DbErr::Custom("a shard isn’t answering".into())) } else { Ok(()) }
    }

    pub(super) fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..63).filter(move |key| self.0 >> key & 1 == 1)
    }

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Has a query name these shards, unless they are all there are.
    pub(crate) fn named(self, column: impl ColumnTrait) -> Option<Expr> {
        (self != Self::ALL).then(|| column.is_in(self.iter().map(i16::from)))
    }

    /// `1, 2, 3`
    pub(super) fn list(self) -> String {
        self.iter().map(|key| key.to_string()).collect::<Vec<_>>().join(", ")
    }
}

impl FromIterator<u8> for Keys {
    fn from_iter<I: IntoIterator<Item = u8>>(keys: I) -> Self {
        Self(keys.into_iter().fold(0, |bits, key| bits | 1 << (key & 63))) & Self::ALL
    }
}

impl BitAnd for Keys {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Keys {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Keys {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0) & Self::ALL
    }
}

impl FromStr for Keys {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let key =
            |digit: &u8| Alphabet::default().digits().iter().position(|it| it == digit).map(|at| at as u8);
        let text = text.replace([',', ' '], "");
        let mut keys = Self::default();
        let mut rest = text.as_bytes();
        while let [first, b'-', last, more @ ..] | [first @ last, more @ ..] = rest {
            let range = key(first).zip(key(last)).filter(|(first, last)| first <= last);
            keys = keys
                | range
                    .map(|(first, last)| Self::from_iter(first..=last))
                    .ok_or(ShardError::BadCharacters)?;
            rest = more;
        }
        Ok(keys)
    }
}

/// The digits among them.
impl fmt::Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (*self & Self::DIGITS).iter().map(|key| Alphabet::default().digits()[usize::from(key)]);
        f.pad(&String::from_iter(digits.map(char::from)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_characters_and_ranges() {
        assert_eq!("Z, 7-b xy-B".parse::<Keys>().unwrap().to_string(), "789abxyzABZ");
        assert!(["b-a", "a-", "é", "_"].iter().all(|text| text.parse::<Keys>().is_err()));
    }
}
