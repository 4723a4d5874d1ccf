//! Writing a new base, while changes go on being logged in the old file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use domain::address::family;

use super::base::{Base, HEADER_BYTES, Header, SLOTS_IN_A_BLOCK, Slot};
use super::entry::{Entry, Record};
use super::frame::{self, Place};
use super::log::{Log, Mark};
use super::{FILE, Snapshot};
use crate::storage::disk::Sparing;
use crate::storage::private;

/// Slots wait in this many files, by the first bits of their hash, and are sorted a file at a time.
const PARTS: usize = 16;

pub(crate) struct Builder {
    snapshot: Arc<Snapshot>,
    next: NextFile,
    parts: Vec<BufWriter<File>>,
    mark: Mark,
}

/// It is deleted unless it has taken the snapshot's name.
struct NextFile {
    path: PathBuf,
    file: File,
    header: Header,
    crc: crc32fast::Hasher,
    end: u64,
}

impl Builder {
    /// The caller then adds every address, as read from now on. A snapshot that has no file gets an empty
    /// one, to log changes in meanwhile.
    pub fn begin(snapshot: &Arc<Snapshot>, now: u64) -> io::Result<Self> {
        let store = &snapshot.store;
        let (path, instance_id) =
            store.local_path(FILE).zip(store.instance_id.get()).ok_or(io::ErrorKind::Unsupported)?;
        if snapshot.log.read().is_none() {
            let mut empty =
                NextFile::new(&path, Header::new(store.origin(*instance_id), rand::random(), store.now()))?;
            let base = empty.end_with(Vec::new())?;
            Log::allocate(&base, 0)?;
            fs::rename(&empty.path, &path)?;
            *snapshot.log.write() = Some(Log::new(base));
        }
        let mut marked = None;
        snapshot.change(|log| log.mark(now).map(|mark| marked = Some((log.base.header, mark))));
        let (old, mark) = marked.ok_or_else(overtaken)?;
        let mut header = Header::new(old.origin, old.seed, store.now());
        header.is_whole = true;
        let parts =
            (0..PARTS).map(|_| store.scratch_file().map(BufWriter::new)).collect::<io::Result<_>>()?;
        Ok(Self { snapshot: snapshot.clone(), next: NextFile::new(&path, header)?, parts, mark })
    }

    pub fn add(&mut self, entries: Vec<Entry>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for entry in entries {
            let hash = self.next.header.hash(&family(&entry.key));
            let frame = frame::encode(&Record::Entry(entry));
            let place = Place { offset: self.next.end + bytes.len() as u64, size: frame.len() as u32 };
            let part = (hash >> (u64::BITS - PARTS.ilog2())) as usize;
            self.parts[part].write_all(&Slot::new(hash, place).bytes())?;
            bytes.extend(frame);
        }
        self.next.append(&bytes)
    }

    /// Puts it in place of the old file.
    pub fn finish(mut self) -> io::Result<()> {
        let firsts = self.write_index()?;
        let base = self.next.end_with(firsts)?;
        // Most of the log is copied and synced before changes are held up for the rest.
        let is_ours = |log: &&Log| log.base.header.seed == base.header.seed;
        let state = |log: &Log| (log.base.clone(), log.bytes);
        let (old, copied) =
            self.snapshot.log.read().as_ref().filter(is_ours).map(state).ok_or_else(overtaken)?;
        let copy = |from: u64, to: u64| {
            old.each_stretch(old.header.log_at + from..old.header.log_at + to, |offset, bytes| {
                base.file.write_all_at(bytes, base.header.log_at + from - self.mark.bytes + offset)
            })
        };
        copy(self.mark.bytes, copied)?;
        Log::allocate(&base, copied - self.mark.bytes)?;
        base.file.sync_all()?;

        let mut held = self.snapshot.log.write();
        let log = held.as_mut().filter(|log| is_ours(&&**log)).ok_or_else(overtaken)?;
        copy(copied, log.bytes)?;
        let allocated = Log::allocate(&base, log.bytes - self.mark.bytes)?;
        fs::rename(&self.next.path, self.next.path.with_extension(""))?;
        log.move_to(base, allocated);
        drop(held);
        self.snapshot.written.notify_one();
        self.next.path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
    }

    /// Gives the first hash of each block.
    fn write_index(&mut self) -> io::Result<Vec<u64>> {
        self.next.header.index_at = self.next.end;
        let mut firsts = Vec::new();
        let mut slots = Vec::new();
        while !self.parts.is_empty() {
            let mut part = self.parts.remove(0).into_inner()?;
            let mut bytes = Vec::new();
            part.rewind()?;
            part.read_to_end(&mut bytes)?;
            slots.extend(Slot::all(&bytes));
            slots.sort_unstable();
            // Only the very last block may be short.
            let held_back = if self.parts.is_empty() { 0 } else { slots.len() % SLOTS_IN_A_BLOCK };
            let rest = slots.split_off(slots.len() - held_back);
            bytes.clear();
            for block in slots.chunks(SLOTS_IN_A_BLOCK) {
                firsts.push(block[0].hash());
                bytes.extend(frame::frame(&Vec::from_iter(block.iter().flat_map(|slot| slot.bytes()))));
            }
            self.next.append(&bytes)?;
            slots = rest;
        }
        Ok(firsts)
    }
}

impl NextFile {
    fn new(snapshot: &std::path::Path, header: Header) -> io::Result<Self> {
        let path = snapshot.with_extension("next");
        let mut file = private().read(true).truncate(true).open(&path)?;
        file.seek(io::SeekFrom::Start(HEADER_BYTES))?;
        Ok(Self { path, file, header, crc: crc32fast::Hasher::new(), end: HEADER_BYTES })
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.crc.update(bytes);
        self.end += bytes.len() as u64;
        Sparing::new(&self.file).write_all(bytes)
    }

    fn end_with(&mut self, firsts: Vec<u64>) -> io::Result<Base> {
        self.header.firsts_at = self.end;
        self.append(&frame::encode(&firsts))?;
        self.header.log_at = self.end;
        self.header.crc = self.crc.clone().finalize();
        self.header.write(&self.file)?;
        Ok(Base::new(self.file.try_clone()?, self.header, firsts))
    }
}

impl Drop for NextFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn overtaken() -> io::Error {
    io::Error::other("the old snapshot was deleted meanwhile, with the changes that it had logged")
}
