use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Alphabet, SettingError};

/// Under one in this many codes of a length is in use, so that a guess or a typo rarely finds a link.
const SPARSENESS: u128 = 10_000;

/// The lengths that generated codes may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lengths {
    shortest: u8,
    longest: u8,
}

impl Lengths {
    pub const ALLOWED: RangeInclusive<u8> = 4..=12;

    pub fn new(shortest: u8, longest: Option<u8>) -> Result<Self, SettingError> {
        let longest = longest.unwrap_or(shortest.max(8));
        (shortest <= longest && Self::ALLOWED.contains(&shortest) && Self::ALLOWED.contains(&longest))
            .then_some(Self { shortest, longest })
            .ok_or(SettingError::Lengths)
    }

    pub fn shortest(self) -> u8 {
        self.shortest
    }

    pub fn longest(self) -> u8 {
        self.longest
    }

    /// The length for the `number`th link ever made. Counting every link, whatever its length, keeps
    /// each length sparse even after the settings change.
    pub(super) fn sparse(self, alphabet: Alphabet, number: u64) -> u8 {
        (self.shortest..self.longest)
            .find(|length| u128::from(number) * SPARSENESS < alphabet.space(*length))
            .unwrap_or(self.longest)
    }
}

impl Default for Lengths {
    fn default() -> Self {
        Self { shortest: 6, longest: 8 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grows_just_before_one_in_ten_thousand_is_used() {
        let length = |number| Lengths::default().sparse(Alphabet::default(), number);
        assert_eq!([1, 5_680_023, 5_680_024, u64::MAX].map(length), [6, 6, 7, 8]);
        assert_eq!(Lengths::new(4, Some(4)).unwrap().sparse(Alphabet::default(), u64::MAX), 4);
    }

    #[test]
    fn the_longest_follows_the_shortest() {
        assert_eq!(Lengths::new(10, None).unwrap().longest(), 10);
        for (shortest, longest) in [(3, None), (13, None), (6, Some(5)), (6, Some(13))] {
            assert!(Lengths::new(shortest, longest).is_err());
        }
    }
}
