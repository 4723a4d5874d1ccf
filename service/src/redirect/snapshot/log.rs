//! The changes since the base was built, and where in the file the latest for each address is.
//!
//! This node's own edits and its readings of the events can arrive out of order. One that may be older than
//! what the log has is written as unsure, and read again.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use domain::address::family;

use super::base::Base;
use super::entry::{Entry, Record, State};
use super::frame::{self, Place, Wait, damaged};
use crate::storage::disk;
use crate::storage::events::Cursor;

/// Room for about 30,000 changes is held ahead, for when the disk is full.
const AHEAD: u64 = 4 << 20;

/// When some entries were right, in the order of this node's reads and changes.
#[derive(Clone, Copy)]
pub(crate) struct Knowledge {
    /// They have every change from before this.
    pub from: u64,
    /// A read that began before this may lack them.
    pub settled: u64,
}

#[derive(Clone, Copy)]
struct Latest {
    /// From the start of the log.
    place: Place,
    settled: u64,
}

/// Where the log stood as a new base was begun. That base has all that came before.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub bytes: u64,
    settled: u64,
}

pub(super) struct Log {
    pub base: Arc<Base>,
    pub bytes: u64,
    pub position: Option<Cursor>,
    pub unsure: HashSet<String>,
    /// By the hashes of each address's family and key.
    latest: BTreeMap<(u64, u64), Latest>,
    allocated: u64,
    /// `bytes` when the position was last written.
    positioned: u64,
    mark: Mark,
    /// What [`Latest::settled`] is for the entries of the base.
    base_settled: u64,
}

impl Log {
    pub fn new(base: Base) -> Self {
        Self {
            base: Arc::new(base),
            bytes: 0,
            position: None,
            unsure: HashSet::new(),
            latest: BTreeMap::new(),
            allocated: 0,
            positioned: 0,
            mark: Mark::default(),
            base_settled: 0,
        }
    }

    /// Fails unless the log is whole frames and then only zeros, since a lost change would undo an edit.
    pub fn replay(base: Base) -> io::Result<Self> {
        let mut log = Self::new(base);
        let base = log.base.clone();
        log.allocated = base.file.metadata()?.len().saturating_sub(base.header.log_at);
        let mut file = BufReader::with_capacity(1 << 20, &base.file);
        file.seek(io::SeekFrom::Start(base.header.log_at))?;
        let mut bytes = Vec::new();
        loop {
            let mut length = [0; 4];
            file.read_exact(&mut length).map_err(|_| damaged())?;
            if length == [0; 4] {
                break;
            }
            bytes.clear();
            bytes.extend(length);
            let rest = u64::from(u32::from_le_bytes(length)) + 4;
            (&mut file).take(rest.min(AHEAD)).read_to_end(&mut bytes)?;
            let place = Place { offset: log.bytes, size: bytes.len() as u32 };
            log.bytes += bytes.len() as u64;
            match frame::decode(&bytes)? {
                Record::Entry(Entry { key, state }) => {
                    log.note(key, state == State::Unsure, Latest { place, settled: 0 })
                }
                Record::Position(cursor) => log.position = Some(cursor),
            }
        }
        while let rest @ [_, ..] = file.fill_buf()? {
            let length = rest.len();
            if rest.iter().fold(0, |all, byte| all | byte) != 0 {
                return Err(damaged());
            }
            file.consume(length);
        }
        if log.bytes < base.header.synced || log.position.is_none() { Err(damaged()) } else { Ok(log) }
    }

    /// The file, and the places in it of the changes to a family.
    pub fn places_of(&self, family: &str) -> (Arc<Base>, Vec<Place>) {
        let hash = self.base.header.hash(family);
        let changes = self.latest.range((hash, 0)..=(hash, u64::MAX));
        (self.base.clone(), changes.map(|(_, latest)| self.in_file(latest.place)).collect())
    }

    pub fn write(&mut self, knowledge: Knowledge, entries: Vec<Entry>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for entry in entries {
            let hashes = self.hashes_of(&entry.key);
            let old = self.latest.get(&hashes).copied();
            let old_settled = old.map_or(self.base_settled, |old| old.settled);
            let settled = old_settled.max(knowledge.settled);
            let entry = match old {
                Some(old) if self.has_already(old, &entry) => {
                    self.latest.insert(hashes, Latest { settled, ..old });
                    continue;
                }
                _ if old_settled > knowledge.from => Entry { state: State::Unsure, ..entry },
                _ => entry,
            };
            let is_unsure = entry.state == State::Unsure;
            let key = entry.key.clone();
            let frame = frame::encode(&Record::Entry(entry));
            let place = Place { offset: self.bytes + bytes.len() as u64, size: frame.len() as u32 };
            self.note(key, is_unsure, Latest { place, settled });
            bytes.extend(frame);
        }
        self.append(&bytes)
    }

    /// What is from before the mark doesn't count, since the next base may have something else.
    fn has_already(&self, old: Latest, entry: &Entry) -> bool {
        (self.mark.bytes..self.bytes).contains(&old.place.offset)
            && self.base.entry(self.in_file(old.place), Wait::ForDisk).is_ok_and(|it| it.state == entry.state)
    }

    /// It writes only if something has happened.
    pub fn advance(&mut self, to: &Cursor) -> io::Result<()> {
        if self.bytes > self.positioned || self.position.as_ref().is_none_or(|at| !at.is_level_with(to)) {
            self.position = Some(to.clone());
            self.write_position()?;
        }
        Ok(())
    }

    fn write_position(&mut self) -> io::Result<()> {
        let position = self.position.clone().map(Record::Position);
        self.append(&position.as_ref().map(frame::encode).unwrap_or_default())?;
        self.positioned = self.bytes;
        Ok(())
    }

    pub fn mark(&mut self, now: u64) -> io::Result<Mark> {
        self.mark = Mark { bytes: self.bytes, settled: now };
        self.write_position().map(|()| self.mark)
    }

    /// Goes on in a new file, whose log already has all that came after the mark.
    pub fn move_to(&mut self, base: Base, allocated: u64) {
        let Mark { bytes: dropped, settled } = std::mem::take(&mut self.mark);
        self.latest.retain(|_, latest| latest.place.offset >= dropped);
        self.latest.values_mut().for_each(|latest| latest.place.offset -= dropped);
        self.base = Arc::new(base);
        self.base_settled = settled;
        self.bytes -= dropped;
        self.positioned = self.positioned.saturating_sub(dropped);
        self.allocated = allocated;
    }

    /// Gives a log of so many bytes its room ahead, and says how long that makes it.
    pub fn allocate(base: &Base, bytes: u64) -> io::Result<u64> {
        // A small disk gets less.
        let ahead = AHEAD.min(disk::require_spare(&base.file, 4 << 10)? / 4);
        disk::allocate(&base.file, base.header.log_at + bytes, base.header.log_at + bytes + ahead)?;
        Ok(bytes + ahead)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let end = self.bytes + bytes.len() as u64;
        // Zeros must follow the last frame.
        let least = end + frame::OVERHEAD as u64;
        if !bytes.is_empty() && self.allocated < end + AHEAD / 4 * 3 {
            match Self::allocate(&self.base, least) {
                Ok(allocated) => self.allocated = self.allocated.max(allocated),
                Err(error) if self.allocated < least => return Err(error),
                Err(_) => {}
            }
        }
        self.base.file.write_all_at(bytes, self.base.header.log_at + self.bytes)?;
        self.bytes = end;
        Ok(())
    }

    fn note(&mut self, key: String, is_unsure: bool, latest: Latest) {
        self.latest.insert(self.hashes_of(&key), latest);
        if is_unsure {
            self.unsure.insert(key);
        } else {
            self.unsure.remove(&key);
        }
    }

    fn hashes_of(&self, key: &str) -> (u64, u64) {
        (self.base.header.hash(&family(key)), self.base.header.hash(key))
    }

    fn in_file(&self, place: Place) -> Place {
        Place { offset: self.base.header.log_at + place.offset, ..place }
    }
}
