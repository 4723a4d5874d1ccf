//! Generated codes.

use rand::{CryptoRng, RngExt};
use serde::{Deserialize, Serialize};

pub(crate) const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Under one in this many codes of a length is in use, so that a guess or a typo rarely finds a link.
const SPARSENESS: u128 = 10_000;

/// The lengths that generated codes may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lengths {
    shortest: u8,
    longest: u8,
}

#[derive(Debug, thiserror::Error)]
#[error("PITH_CODE_LENGTH must be from 4 to 12, and PITH_CODE_MAX_LENGTH from there to 12")]
pub struct LengthsError;

impl Lengths {
    pub fn new(shortest: u8, longest: Option<u8>) -> Result<Self, LengthsError> {
        let longest = longest.unwrap_or(shortest.max(8));
        (4 <= shortest && shortest <= longest && longest <= 12)
            .then_some(Self { shortest, longest })
            .ok_or(LengthsError)
    }

    pub fn shortest(self) -> u8 {
        self.shortest
    }

    pub fn longest(self) -> u8 {
        self.longest
    }

    /// The length for the `number`th link ever made. Counting every link, whatever its length, keeps
    /// each length sparse even after the settings change.
    pub fn for_link(self, number: u64) -> u8 {
        (self.shortest..self.longest)
            .find(|length| u128::from(number) * SPARSENESS < 62u128.pow((*length).into()))
            .unwrap_or(self.longest)
    }
}

impl Default for Lengths {
    fn default() -> Self {
        Self { shortest: 6, longest: 8 }
    }
}

/// Uniformly random base62 text.
pub fn random(rng: &mut (impl CryptoRng + ?Sized), length: u8) -> String {
    (0..length).map(|_| char::from(DIGITS[rng.random_range(0..DIGITS.len())])).collect()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn grows_just_before_one_in_ten_thousand_is_used() {
        let lengths = Lengths::default();
        assert_eq!([1, 5_680_023, 5_680_024, u64::MAX].map(|number| lengths.for_link(number)), [6, 6, 7, 8]);
        assert_eq!(Lengths::new(4, Some(4)).unwrap().for_link(u64::MAX), 4);
    }

    #[test]
    fn the_longest_follows_the_shortest() {
        assert_eq!(Lengths::new(10, None).unwrap().longest(), 10);
        for (shortest, longest) in [(3, None), (13, None), (6, Some(5)), (6, Some(13))] {
            assert!(Lengths::new(shortest, longest).is_err());
        }
    }

    #[test]
    fn every_digit_is_about_as_likely() {
        let mut rng = StdRng::seed_from_u64(1);
        let text: String = (0..6_200).map(|_| random(&mut rng, 10)).collect();
        for digit in DIGITS {
            let count = text.bytes().filter(|byte| byte == digit).count();
            assert!((870..1_130).contains(&count), "{} came {count} times", char::from(*digit));
        }
    }
}
