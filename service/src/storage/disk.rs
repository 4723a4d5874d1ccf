//! How much room a disk has, and writing large files without taking the last of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use rustix::fs::{FallocateFlags, StatVfs};

/// How much is written between two looks at the disk.
const STRIDE: usize = 256 << 10;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub free: u64,
    pub total: u64,
}

impl From<StatVfs> for Room {
    fn from(disk: StatVfs) -> Self {
        Self { free: disk.f_bavail * disk.f_frsize, total: disk.f_blocks * disk.f_frsize }
    }
}

impl Room {
    pub(crate) fn of(folder: &Path) -> io::Result<Self> {
        Ok(rustix::fs::statvfs(folder)?.into())
    }

    /// Whether admins should hear of it.
    pub fn is_low(self) -> bool {
        self.free < (self.total / 10).min(1 << 30)
    }

    /// What snapshots, backups and the journal's reserve may take. The rest is the database's.
    pub(crate) fn spare(self) -> u64 {
        self.free.saturating_sub((self.total / 20).min(128 << 20))
    }
}

/// A file whose writes fail while the disk still has room for the database.
pub(crate) struct Sparing<'a> {
    file: &'a File,
    /// What can be written before the next look.
    allowed: usize,
}

impl<'a> Sparing<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, allowed: 0 }
    }
}

impl Write for Sparing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.allowed == 0 {
            self.allowed = require_spare(self.file, 1)?.min(STRIDE as u64) as usize;
        }
        let written = self.file.write(&bytes[..bytes.len().min(self.allowed)])?;
        self.allowed -= written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives what the file's disk can spare, unless that is less than is needed.
pub(crate) fn require_spare(file: &File, needed: u64) -> io::Result<u64> {
    let spare = Room::from(rustix::fs::fstatvfs(file)?).spare();
    let refusal = || io::Error::new(io::ErrorKind::StorageFull, "the disk has too little room");
    (spare >= needed).then_some(spare).ok_or_else(refusal)
}

/// Makes a file at least so long, with zeros whose room on the disk is its own.
pub(crate) fn allocate(file: &File, from: u64, to: u64) -> io::Result<()> {
    match rustix::fs::fallocate(file, FallocateFlags::empty(), from, to - from) {
        // Such a file system never writes in place, so nothing could hold room on it.
        Err(rustix::io::Errno::OPNOTSUPP) => file.set_len(to),
        allocated => Ok(allocated?),
    }
}

/// For people.
pub fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1_000)),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}
