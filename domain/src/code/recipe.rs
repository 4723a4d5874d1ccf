use std::str::FromStr;

use md5::Md5;
use rand::{CryptoRng, RngExt};
use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::{Alphabet, Class, Lengths, SettingError, sequence};

/// After this many collisions at one length, a link tries the next.
const TRIES_PER_LENGTH: u32 = 4;
/// Seven digits would hold no more of a 32-bit hash.
const LONGEST_HASH: u8 = 6;
/// The suffixes that are the same for every link to a destination.
const COMMON_SUFFIXES: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    #[default]
    Random,
    Hash,
    HashChain,
    SaltedHash,
    Sequence,
}

impl Strategy {
    pub const ALL: [Self; 5] = [Self::Random, Self::Hash, Self::HashChain, Self::SaltedHash, Self::Sequence];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Hash => "hash",
            Self::HashChain => "hash-chain",
            Self::SaltedHash => "salted-hash",
            Self::Sequence => "sequence",
        }
    }

    /// Whether its codes are left to chance. The others' follow from the alphabet,
    /// so theirs must stay as it is.
    fn is_drawn(self) -> bool {
        matches!(self, Self::Random | Self::SaltedHash)
    }

    pub fn implies_reuse(self) -> bool {
        matches!(self, Self::Hash | Self::HashChain)
    }

    /// Refuses a length that the operator has asked for, if the strategy can't give it.
    pub fn check_length(self, length: u8) -> Result<(), SettingError> {
        if self == Self::Hash && length > LONGEST_HASH { Err(SettingError::HashTooLong) } else { Ok(()) }
    }
}

impl FromStr for Strategy {
    type Err = SettingError;

    fn from_str(name: &str) -> Result<Self, SettingError> {
        let name = name.trim().to_lowercase().replace('_', "-");
        Self::ALL.into_iter().find(|strategy| strategy.name() == name).ok_or(SettingError::Strategy)
    }
}

/// How an instance makes its codes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub strategy: Strategy,
    pub lengths: Lengths,
    pub alphabet: Alphabet,
    /// Hides the order of a sequence.
    pub key: Option<String>,
    /// The numbers of a sequence that are this node's. With none, it leases blocks of them.
    pub class: Option<Class>,
}

/// How far one link has got in its search for a free code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attempt<'a> {
    pub destination: &'a str,
    /// For a sequence, the counter's. Otherwise, how many links have ever been made.
    pub number: u64,
    /// The codes so far that were taken.
    pub collisions: u32,
    /// The codes so far that spelled a reserved or blocked word.
    pub skips: u32,
}

impl Recipe {
    /// Codes that are left to chance can be copied from paper.
    pub fn usual(strategy: Strategy) -> Self {
        let alphabet = Alphabet { no_look_alikes: strategy.is_drawn(), ..Alphabet::default() };
        Self { strategy, alphabet, ..Self::default() }
    }

    /// The code to try next, or `None` when there is no other.
    pub fn propose(&self, attempt: Attempt, rng: &mut (impl CryptoRng + ?Sized)) -> Option<String> {
        let Attempt { destination, number, collisions, skips } = attempt;
        let alphabet = self.alphabet;
        let tries = collisions + skips;
        let grown = |from: u8| from.saturating_add((collisions / TRIES_PER_LENGTH) as u8).min(self.longest());
        let sparse = || grown(self.lengths.sparse(alphabet, number));
        Some(match self.strategy {
            Strategy::Random => alphabet.spell(rng.random_range(0..alphabet.space(sparse())), sparse()),
            Strategy::SaltedHash => {
                let salted = Sha256::new().chain_update(rng.random::<[u8; 16]>()).chain_update(destination);
                alphabet.spell_bytes(&salted.finalize(), sparse())
            }
            Strategy::Hash => {
                // The link's own number comes in later, so that the thousandth link to a popular page
                // needn't try the codes of all the others.
                let text = match tries {
                    0 => destination.to_owned(),
                    1..=COMMON_SUFFIXES => format!("{destination}\n{tries}"),
                    _ => format!("{destination}\n{tries}\n{number}"),
                };
                let hash = murmur3::murmur3_32_of_slice(text.as_bytes(), 0);
                alphabet.spell(hash.into(), grown(self.lengths.shortest()))
            }
            Strategy::HashChain => {
                let length = (self.lengths.shortest()..=self.longest()).nth(tries as usize / 4)?;
                match tries % 4 {
                    0 => alphabet.spell_bytes(&Md5::digest(destination), length),
                    1 => alphabet.spell_bytes(&Sha1::digest(destination), length),
                    2 => alphabet.spell_bytes(&Sha256::digest(destination), length),
                    _ => alphabet.spell_bytes(&Sha512::digest(destination), length),
                }
            }
            Strategy::Sequence => sequence::code(self, number)?,
        })
    }

    pub fn longest(&self) -> u8 {
        self.lengths.longest().min(if self.strategy == Strategy::Hash { LONGEST_HASH } else { u8::MAX })
    }

    /// How many codes of a length it can give.
    pub fn space(&self, length: u8) -> u128 {
        self.alphabet.space(length).min(if self.strategy == Strategy::Hash { 1 << 32 } else { u128::MAX })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    const ARTICLE: &str = "https://jiahuanglin.xyz/posts/how-to-design-a-key-value-storage-system/";

    /// What one link would try, if each were taken.
    fn codes(strategy: Strategy, shortest: u8, number: u64, count: u32) -> Vec<String> {
        let recipe = Recipe { strategy, lengths: Lengths::new(shortest, None).unwrap(), ..Recipe::default() };
        let mut rng = StdRng::seed_from_u64(1);
        let attempt = |collisions| Attempt { destination: ARTICLE, number, collisions, skips: 0 };
        (0..count).map_while(|collisions| recipe.propose(attempt(collisions), &mut rng)).collect()
    }

    #[test]
    fn a_hash_is_murmur3_modulo_the_space_and_never_longer_than_six() {
        assert_eq!(codes(Strategy::Hash, 6, 1, 1), ["2JOKop"]);
        assert_eq!(codes(Strategy::Hash, 4, 1_000_000, 1), ["OKop"]);
        let retries = codes(Strategy::Hash, 5, 1, 64);
        assert_eq!(HashSet::<&String>::from_iter(&retries).len(), 64);
        assert_eq!([3, 4, 63].map(|at| retries[at].len()), [5, 6, 6]);
        assert_eq!(Strategy::Hash.check_length(7), Err(SettingError::HashTooLong));
    }

    /// The expected codes come from Python's `hashlib` and its integers.
    #[test]
    fn a_chain_goes_through_four_digests_at_each_length_and_then_ends() {
        let expected = "e2y66KY BcB8acX Ae3CtO1 3FaPxXV 4e2y66KY TBcB8acX uAe3CtO1 D3FaPxXV";
        assert_eq!(codes(Strategy::HashChain, 7, 1, 64).join(" "), expected);
    }

    #[test]
    fn only_the_unguessable_strategies_grow_to_stay_sparse() {
        assert_eq!(Strategy::ALL.map(|strategy| codes(strategy, 4, 2_000, 1)[0].len()), [5, 4, 4, 5, 4]);
    }

    #[test]
    fn every_digit_is_about_as_likely() {
        for strategy in [Strategy::Random, Strategy::SaltedHash] {
            let text = codes(strategy, 10, 1, 6_200).concat();
            for digit in Alphabet::default().digits() {
                let count = text.bytes().filter(|byte| byte == digit).count();
                assert!((870..1_130).contains(&count), "{} came {count} times", char::from(*digit));
            }
        }
    }
}
