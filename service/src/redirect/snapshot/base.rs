//! The part of the file that is written once: the header, the entries and their index.
//!
//! The index has a slot for each entry, sorted by a hash of the address's family, in blocks. The first hash
//! of each block is held in memory, so a lookup is one read of the index and one of the entry.

use crate::Time;
use crate::clock::DAY;
use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use migrations::{Migrator, MigratorTrait};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use super::entry::{Entry, Record};
use super::frame::{self, Place, Wait, damaged};
use crate::storage::{Origin, Store};

const VERSION: u32 = 2;
/// It fits one sector, which a disk writes whole or not at all.
pub(super) const HEADER_BYTES: u64 = 256;
pub(super) const SLOT_BYTES: usize = 16;
pub(super) const SLOTS_IN_A_BLOCK: usize = 64;
const BLOCK_BYTES: u64 = (frame::OVERHEAD + SLOTS_IN_A_BLOCK * SLOT_BYTES) as u64;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Header {
    version: u32,
    /// How many migrations its release had. A newer one may have controls that this one would ignore.
    schema: usize,
    pub origin: Origin,
    /// The key of the hashes. It lasts from one base to the next.
    pub seed: u64,
    /// Without this the base is empty, and the first one is still being built.
    pub is_whole: bool,
    pub built_at: Time,
    pub index_at: u64,
    pub firsts_at: u64,
    pub log_at: u64,
    /// Of all between the header and the log.
    pub crc: u32,
    /// How much of the log had reached the disk at the last sync, which shows if it is cut later.
    pub synced: u64,
}

impl Header {
    pub fn new(origin: Origin, seed: u64, built_at: Time) -> Self {
        Self {
            version: VERSION,
            schema: Migrator::migrations().len(),
            origin,
            seed,
            is_whole: false,
            built_at,
            index_at: HEADER_BYTES,
            firsts_at: HEADER_BYTES,
            log_at: HEADER_BYTES,
            crc: 0,
            synced: 0,
        }
    }

    /// Rows can change with no event: in a migration, by hand, or on a shard whose centre then failed.
    pub fn is_old(&self, now: Time) -> bool {
        self.schema < Migrator::migrations().len() || now.apart_from(self.built_at) > DAY * 7
    }

    pub fn hash(&self, text: &str) -> u64 {
        SipHasher13::new_with_keys(self.seed, 0).hash(text.as_bytes())
    }

    pub fn write(&self, file: &File) -> io::Result<()> {
        file.write_all_at(&frame::encode(self), 0)
    }
}

/// An entry's hash and place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot(u128);

impl Slot {
    /// An entry takes far less than the 16 MB that there are bits for, and the file less than a terabyte.
    pub fn new(hash: u64, Place { offset, size }: Place) -> Self {
        Self(u128::from(hash) << 64 | u128::from(offset) << 24 | u128::from(size))
    }

    pub fn all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks().0.iter().map(|slot| Self(u128::from_le_bytes(*slot)))
    }

    pub fn bytes(self) -> [u8; SLOT_BYTES] {
        self.0.to_le_bytes()
    }

    pub fn hash(self) -> u64 {
        (self.0 >> 64) as u64
    }

    fn place(self) -> Place {
        Place { offset: self.0 as u64 >> 24, size: self.0 as u32 & 0xff_ffff }
    }
}

pub(super) struct Base {
    pub file: File,
    pub header: Header,
    /// The first hash in each block of the index.
    firsts: Vec<u64>,
    /// As the header on the disk has it.
    synced: Mutex<u64>,
}

impl Base {
    pub fn new(file: File, header: Header, firsts: Vec<u64>) -> Self {
        Self { file, header, firsts, synced: header.synced.into() }
    }

    pub fn open(store: &Store, path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).write(true).open(path)?;
        let read = |offset: u64, end: u64| {
            frame::read(&file, Place { offset, size: (end - offset) as u32 }, Wait::ForDisk)
        };
        let header: Header = frame::decode(&read(0, HEADER_BYTES)?)?;
        if header.version != VERSION || header.schema > Migrator::migrations().len() {
            return Err(io::Error::other("it is from another release"));
        }
        if header.origin != store.origin(header.origin.instance_id) {
            return Err(io::Error::other("it is of another data folder or database"));
        }
        let firsts = frame::decode(&read(header.firsts_at, header.log_at)?)?;
        Ok(Self::new(file, header, firsts))
    }

    /// Of the entries whose family has the same hash.
    pub fn places_of(&self, family: &str, wait: Wait) -> io::Result<Vec<Place>> {
        let hash = self.header.hash(family);
        let first = self.firsts.partition_point(|first| *first < hash).saturating_sub(1);
        let mut places = Vec::new();
        for block in (first..self.firsts.len()).take_while(|block| self.firsts[*block] <= hash) {
            let offset = self.header.index_at + block as u64 * BLOCK_BYTES;
            let size = BLOCK_BYTES.min(self.header.firsts_at - offset) as u32;
            let bytes = frame::read(&self.file, Place { offset, size }, wait)?;
            let slots = Slot::all(frame::contents(&bytes)?);
            places.extend(slots.filter(|slot| slot.hash() == hash).map(Slot::place));
        }
        Ok(places)
    }

    /// In the base or in the log.
    pub fn entry(&self, place: Place, wait: Wait) -> io::Result<Entry> {
        match frame::decode(&frame::read(&self.file, place, wait)?)? {
            Record::Entry(entry) => Ok(entry),
            Record::Position(_) => Err(damaged()),
        }
    }

    /// The header is written after the sync, so it never claims more of the log than the disk has.
    pub fn sync(&self, log_bytes: u64) -> io::Result<()> {
        let mut synced = self.synced.lock();
        if log_bytes > *synced {
            self.file.sync_data()?;
            Header { synced: log_bytes, ..self.header }.write(&self.file)?;
            *synced = log_bytes;
        }
        Ok(())
    }

    pub fn verify(&self) -> io::Result<()> {
        let mut crc = crc32fast::Hasher::new();
        self.each_stretch(HEADER_BYTES..self.header.log_at, |_, bytes| {
            crc.update(bytes);
            Ok(())
        })?;
        if crc.finalize() == self.header.crc { Ok(()) } else { Err(damaged()) }
    }

    /// Hands over a range of the file a megabyte at a time, with how far into the range each is.
    pub fn each_stretch(
        &self,
        range: std::ops::Range<u64>,
        mut each: impl FnMut(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        const STRETCH: u64 = 1 << 20;
        range.clone().step_by(STRETCH as usize).try_for_each(|offset| {
            let place = Place { offset, size: STRETCH.min(range.end - offset) as u32 };
            each(offset - range.start, &frame::read(&self.file, place, Wait::ForDisk)?)
        })
    }
}
