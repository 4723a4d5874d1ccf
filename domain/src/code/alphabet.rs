use serde::{Deserialize, Serialize};

pub(crate) const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const WITHOUT_LOOK_ALIKES: &[u8; 56] = b"23456789abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ";

/// The characters of a code. By default, base62.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alphabet {
    /// Base36.
    pub no_capitals: bool,
    /// Leaves out `0 o O` and `1 l I`.
    pub no_look_alikes: bool,
}

impl Alphabet {
    /// In the order of their values.
    pub fn digits(self) -> &'static [u8] {
        let all: &[u8] = if self.no_look_alikes { WITHOUT_LOOK_ALIKES } else { DIGITS };
        if self.no_capitals { &all[..all.partition_point(|digit| !digit.is_ascii_uppercase())] } else { all }
    }

    /// How many codes there are of a length.
    pub fn space(self, length: u8) -> u128 {
        (self.digits().len() as u128).pow(length.into())
    }

    /// A number's last `length` digits, most significant first.
    pub(super) fn spell(self, number: u128, length: u8) -> String {
        let digit = |place| self.digits()[(number / self.space(place) % self.space(1)) as usize];
        (0..length).rev().map(digit).map(char::from).collect()
    }

    /// The same for a big-endian number of any size.
    pub(super) fn spell_bytes(self, bytes: &[u8], length: u8) -> String {
        self.spell(remainder(bytes, self.space(length)), length)
    }
}

pub(super) fn remainder(big_endian: &[u8], divisor: u128) -> u128 {
    big_endian.iter().fold(0, |rest, byte| (rest << 8 | u128::from(*byte)) % divisor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_most_significant_first_and_pads() {
        let base36 = Alphabet { no_capitals: true, ..Alphabet::default() };
        assert_eq!(
            [0, 61, 62, 11_157].map(|it| Alphabet::default().spell(it, 4)),
            ["0000", "000Z", "0010", "02TX"]
        );
        assert_eq!([35, 36].map(|it| base36.spell(it, 4)), ["000z", "0010"]);
    }

    #[test]
    fn leaves_out_the_look_alikes_and_nothing_else() {
        for (no_capitals, missing) in [(false, "01loIO"), (true, "01lo")] {
            let [all, clear] =
                [false, true].map(|no_look_alikes| Alphabet { no_capitals, no_look_alikes }.digits());
            assert_eq!(
                Vec::from_iter(all.iter().copied().filter(|it| !clear.contains(it))),
                missing.as_bytes()
            );
        }
    }
}
