//! Files of zeros that hold room on the disk, and become segments when it is full.
//!
//! The room is never given back to the file system, where anything could take it. A file whose clicks have
//! been counted is wiped and used again.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::segment;
use crate::Time;
use crate::storage::disk::{self, Room};
use crate::storage::private;

/// As long as a segment's, so that renaming a file takes no room in its folder.
const UNUSED: &str = "unused";
const WIPING: &str = "wiping";
/// A restart on a full disk wastes the rest of one.
const FILES: u64 = 32;
/// Any one click fits.
const LEAST_FILE_BYTES: u64 = 32 << 10;
/// The reserve takes at most this part of its disk.
const DISK_PER_RESERVE: u64 = 8;

pub(super) struct Reserve {
    folder: PathBuf,
    asked: u64,
    /// What was asked for, or less on a small disk.
    target: OnceLock<u64>,
    /// Each with its length.
    unused: Mutex<Vec<(PathBuf, u64)>>,
}

impl Reserve {
    pub fn new(folder: PathBuf, asked: u64) -> Self {
        Self { folder, asked, target: OnceLock::new(), unused: Mutex::default() }
    }

    /// Takes up the files that the last process left.
    pub fn resume(&self) -> io::Result<()> {
        let disk = Room::of(&self.folder)?;
        self.target.get_or_init(|| self.asked.min(disk.total / DISK_PER_RESERVE));
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            match path.extension().and_then(|it| it.to_str()) {
                Some(UNUSED) if self.is_short() => {
                    self.unused.lock().push((path.clone(), path.metadata()?.len()))
                }
                Some(UNUSED | WIPING) => self.recycle(&path)?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn target(&self) -> u64 {
        self.target.get().copied().unwrap_or_default()
    }

    pub fn file_bytes(&self) -> u64 {
        LEAST_FILE_BYTES.max(self.target() / FILES)
    }

    pub fn bytes(&self) -> u64 {
        self.unused.lock().iter().map(|(_, bytes)| bytes).sum()
    }

    fn is_short(&self) -> bool {
        self.bytes() + self.file_bytes() <= self.target()
    }

    /// Makes up what is missing, as far as the disk can spare it.
    pub fn refill(&self) -> io::Result<()> {
        while self.is_short() && Room::of(&self.folder)?.spare() >= self.file_bytes() {
            let path = self.folder.join(segment::file_name(Time(0), rand::random())).with_extension(WIPING);
            let file = private().open(&path)?;
            disk::allocate(&file, 0, self.file_bytes()).inspect_err(|_| drop(fs::remove_file(&path)))?;
            self.add(&path)?;
        }
        Ok(())
    }

    /// The caller renames it.
    pub fn take(&self) -> Option<(PathBuf, u64)> {
        self.unused.lock().pop()
    }

    /// For one that was taken and couldn't be used. It comes last, in case it is the file that is at fault.
    pub fn give_back(&self, path: PathBuf, bytes: u64) {
        if path.exists() {
            self.unused.lock().insert(0, (path, bytes));
        }
    }

    /// Deletes a file, or keeps its room if the reserve is short of it.
    pub fn recycle(&self, path: &Path) -> io::Result<()> {
        if !self.is_short() || path.metadata()?.len() < self.file_bytes() {
            return fs::remove_file(path);
        }
        let wiping = path.with_extension(WIPING);
        fs::rename(path, &wiping)?;
        // A crash mustn't leave a segment that is half wiped.
        File::open(&self.folder)?.sync_all()?;
        let mut file = private().open(&wiping)?;
        file.set_len(self.file_bytes())?;
        match io::copy(&mut io::repeat(0).take(self.file_bytes()), &mut file).and_then(|_| file.sync_data()) {
            Ok(()) => self.add(&wiping),
            Err(_) => fs::remove_file(wiping),
        }
    }

    fn add(&self, wiped: &Path) -> io::Result<()> {
        let path = wiped.with_extension(UNUSED);
        fs::rename(wiped, &path)?;
        self.unused.lock().push((path, self.file_bytes()));
        Ok(())
    }
}
