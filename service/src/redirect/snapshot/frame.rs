//! The unit in which the file is checked: `length u32 | CRC-32 | bytes`, little-endian.

use std::fs::File;
use std::io::{self, IoSliceMut};
use std::os::unix::fs::FileExt;

use rustix::io::{ReadWriteFlags, preadv2};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) const OVERHEAD: usize = 8;

/// Where a frame lies in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub offset: u64,
    pub size: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Wait {
    /// The read fails unless the system has those bytes in memory.
    Never,
    ForDisk,
}

pub(super) fn frame(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), &crc32fast::hash(bytes).to_le_bytes(), bytes].concat()
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    frame(&postcard::to_stdvec(value).expect("memory takes any write"))
}

/// What is in the frame that `bytes` begin with. Zeros are no frame.
pub(super) fn contents(bytes: &[u8]) -> io::Result<&[u8]> {
    let contents = || {
        let (length, rest) = bytes.split_first_chunk()?;
        let (crc, rest) = rest.split_first_chunk()?;
        let contents = rest.get(..u32::from_le_bytes(*length) as usize)?;
        (!contents.is_empty() && crc32fast::hash(contents) == u32::from_le_bytes(*crc)).then_some(contents)
    };
    contents().ok_or_else(damaged)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(contents(bytes)?).map_err(|_| damaged())
}

pub(super) fn read(file: &File, Place { offset, size }: Place, wait: Wait) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    match wait {
        Wait::ForDisk => file.read_exact_at(&mut bytes, offset)?,
        Wait::Never => {
            let read = preadv2(file, &mut [IoSliceMut::new(&mut bytes)], offset, ReadWriteFlags::NOWAIT)?;
            if read < bytes.len() {
                return Err(io::ErrorKind::WouldBlock.into());
            }
        }
    }
    Ok(bytes)
}

pub(super) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is torn or damaged")
}
