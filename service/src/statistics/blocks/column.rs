//! The two kinds of column in a block.

use std::borrow::Cow;

use bitpacking::{BitPacker, BitPacker4x};
use serde::{Deserialize, Serialize};

use super::format::Damaged;

const GROUP: usize = BitPacker4x::BLOCK_LEN;

/// Small numbers, in groups of 128. A group is its least number in two bytes, a number of bits, and each of
/// its numbers less the least in so many bits.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Codes<'a>(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>);

impl Codes<'_> {
    /// Each is less than 65,536.
    pub fn of(codes: impl Iterator<Item = u32>) -> Self {
        let packer = BitPacker4x::new();
        let mut bytes = Vec::new();
        for codes in Vec::from_iter(codes).chunks(GROUP) {
            let least = codes.iter().copied().fold(u32::MAX, u32::min);
            let mut group = [0; GROUP];
            group.iter_mut().zip(codes).for_each(|(above, code)| *above = code - least);
            let bits = packer.num_bits(&group);
            let mut packed = [0; 4 * GROUP];
            let length = packer.compress(&group, &mut packed, bits);
            bytes.extend((least as u16).to_le_bytes().into_iter().chain([bits]));
            bytes.extend(&packed[..length]);
        }
        Self(bytes.into())
    }

    /// So many, each less than `limit`.
    pub fn open(&self, count: usize, limit: usize) -> Result<Vec<u32>, Damaged> {
        let packer = BitPacker4x::new();
        let mut bytes = &*self.0;
        let mut codes = Vec::with_capacity(count.next_multiple_of(GROUP));
        let mut group = [0; GROUP];
        let mut are_in_range = true;
        while codes.len() < count {
            let (&[low, high, bits @ ..=16], rest) = bytes.split_first_chunk().ok_or(Damaged)? else {
                return Err(Damaged);
            };
            let packed;
            (packed, bytes) =
                rest.split_at_checked(BitPacker4x::compressed_block_size(bits)).ok_or(Damaged)?;
            packer.decompress(packed, &mut group, bits);
            let least = u16::from_le_bytes([low, high]);
            let room = limit as i32 - i32::from(least);
            are_in_range &= group.iter().fold(true, |all, above| all & ((*above as i32) < room));
            codes.extend(group.iter().map(|above| above + u32::from(least)));
        }
        codes.truncate(count);
        if are_in_range { Ok(codes) } else { Err(Damaged) }
    }
}

/// Large numbers that are mostly near the one before: how far each is from it, in postcard.
#[derive(Serialize, Deserialize)]
pub(super) struct Gaps<'a>(#[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>);

impl Gaps<'_> {
    pub fn of(numbers: impl Iterator<Item = i64>) -> Self {
        let gaps = numbers.scan(0, |last, number| Some(number - std::mem::replace(last, number)));
        Self(postcard::to_stdvec(&Vec::from_iter(gaps)).expect("memory takes any write").into())
    }

    pub fn open(&self, count: usize) -> Result<Vec<i64>, Damaged> {
        let mut numbers: Vec<i64> = postcard::from_bytes(&self.0).or(Err(Damaged))?;
        (1..numbers.len()).for_each(|at| numbers[at] += numbers[at - 1]);
        if numbers.len() == count { Ok(numbers) } else { Err(Damaged) }
    }
}
