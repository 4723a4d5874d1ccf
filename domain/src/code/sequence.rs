//! From a counter's numbers to codes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::alphabet::remainder;
use super::{Alphabet, Recipe, SettingError};

const ROUNDS: u8 = 10;

/// The numbers that are `residue` modulo `modulus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    pub residue: u16,
    pub modulus: u16,
}

impl Class {
    pub const EVERY_NUMBER: Self = Self { residue: 0, modulus: 1 };

    /// Its first number from `least` on.
    pub fn first_from(self, least: u64) -> u64 {
        least.saturating_sub(self.residue.into()).next_multiple_of(self.modulus.into())
            + u64::from(self.residue)
    }
}

impl FromStr for Class {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let class = text.split_once('/').and_then(|(residue, modulus)| {
            Some(Self { residue: residue.trim().parse().ok()?, modulus: modulus.trim().parse().ok()? })
        });
        class.filter(|it| it.residue < it.modulus && it.modulus <= 1_000).ok_or(SettingError::Class)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.residue, self.modulus)
    }
}

/// At the shortest length that holds the number, if any does.
pub(super) fn code(recipe: &Recipe, number: u64) -> Option<String> {
    let alphabet = recipe.alphabet;
    let number = u128::from(number);
    let length = (recipe.lengths.shortest()..=recipe.longest()).find(|it| number < alphabet.space(*it))?;
    let shown = recipe.key.as_ref().map_or(number, |key| permute(key, alphabet, length, number));
    Some(alphabet.spell(shown, length))
}

impl Recipe {
    /// The first number worth trying after one whose code was refused. In plain order, a blocked word
    /// among the leading digits stays there for up to billions of numbers, and all are passed at once.
    pub fn number_after(&self, number: u64, code: &str, has_blocked_word: impl Fn(&str) -> bool) -> u64 {
        let start = (1..code.len()).find(|end| self.key.is_none() && has_blocked_word(&code[..*end]));
        let run = self.alphabet.space(start.map_or(0, |end| code.len() - end) as u8);
        (u128::from(number) + 1).next_multiple_of(run).try_into().unwrap_or(u64::MAX)
    }
}

/// A Feistel network over the two halves of the digits. Each round can be undone, so no two numbers meet.
fn permute(key: &str, alphabet: Alphabet, length: u8, number: u128) -> u128 {
    let keyed = Sha256::new().chain_update(Sha256::digest(key)).chain_update([length]);
    let mut high_space = alphabet.space(length / 2);
    let mut low_space = alphabet.space(length - length / 2);
    let mut high = number / low_space;
    let mut low = number % low_space;
    for round in 0..ROUNDS {
        let noise = keyed.clone().chain_update([round]).chain_update(low.to_be_bytes()).finalize();
        (high, low) = (low, (high + remainder(&noise, high_space)) % high_space);
        (high_space, low_space) = (low_space, high_space);
    }
    high * low_space + low
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::code::Lengths;

    fn plain() -> Recipe {
        Recipe { lengths: Lengths::new(4, Some(5)).unwrap(), ..Recipe::default() }
    }

    #[test]
    fn uses_up_a_length_before_the_next() {
        let [four, five] = [4, 5].map(|length| 62u64.pow(length));
        let codes =
            [0, four - 1, four, five - 1, five].map(|number| code(&plain(), number).unwrap_or_default());
        assert_eq!(codes, ["0000", "ZZZZ", "10000", "ZZZZZ", ""]);
    }

    #[test]
    fn a_key_shuffles_a_length_and_loses_no_code() {
        let alphabet = Alphabet { no_capitals: true, no_look_alikes: true };
        for length in [1, 2, 3] {
            let all = 0..alphabet.space(length);
            let shuffled: Vec<_> =
                all.clone().map(|number| permute("key", alphabet, length, number)).collect();
            assert!(BTreeSet::from_iter(shuffled.clone()).into_iter().eq(all));
            assert!(length == 1 || shuffled.windows(2).filter(|pair| pair[1] == pair[0] + 1).count() < 8);
        }
        assert_ne!(permute("key", alphabet, 6, 0), permute("other", alphabet, 6, 0));
    }

    #[test]
    fn passes_a_blocked_start_in_one_step() {
        let after = |recipe: &Recipe, number| {
            let next = recipe.number_after(number, &code(&plain(), number).unwrap(), |it| it.contains("0a"));
            code(&plain(), next).unwrap()
        };
        assert_eq!([10, 620, 38_445].map(|number| after(&plain(), number)), ["000b", "00b0", "0b00"]);
        assert_eq!(after(&Recipe { key: Some("key".into()), ..plain() }, 620), "00a1");
    }

    #[test]
    fn a_class_is_k_modulo_n() {
        let class: Class = "2 / 3".parse().unwrap();
        assert_eq!([0, 2, 3, 5, 6].map(|least| class.first_from(least)), [2, 2, 5, 5, 8]);
        assert!(["3/3", "1", "0/0", "0/1001", "-1/2"].iter().all(|text| text.parse::<Class>().is_err()));
    }
}
