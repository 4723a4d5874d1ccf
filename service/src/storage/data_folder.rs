//! The data folder, which one server at a time can claim.

use super::disk::Room;
use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::open_error::OpenError;

pub(crate) struct DataFolder {
    pub(super) path: PathBuf,
    id: OnceLock<String>,
    lock: Mutex<Option<File>>,
}

impl DataFolder {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, id: OnceLock::new(), lock: Mutex::default() }
    }

    pub(crate) fn journal(&self) -> PathBuf {
        self.path.join("journal")
    }

    pub(crate) fn snapshot(&self) -> PathBuf {
        self.path.join("snapshot")
    }

    pub(crate) fn room(&self) -> io::Result<Room> {
        Room::of(&self.path)
    }

    /// The operating system holds the lock, so it goes with the process however that ends.
    pub(crate) fn claim(&self) -> Result<(), OpenError> {
        let failed = |error| self.failed(error);
        DirBuilder::new().recursive(true).mode(0o700).create(self.journal()).map_err(failed)?;
        let lock = self.open("lock").map_err(failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::FolderInUse(self.name()),
            TryLockError::Error(error) => failed(error),
        })?;
        let mut id = io::read_to_string(&lock).map_err(failed)?;
        if id.is_empty() {
            id = format!("{:016x}", rand::random::<u64>());
            // On a full disk the node runs all the same, and has another id next time.
            let _ = lock.write_all_at(id.as_bytes(), 0);
        }
        self.id.get_or_init(|| id);
        *self.lock.lock() = Some(lock);
        Ok(())
    }

    pub fn release(&self) {
        self.lock.lock().take();
    }

    /// By this process or another.
    pub(crate) fn is_claimed(&self) -> bool {
        File::open(self.path.join("lock"))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Tells this folder from any other, once it is claimed. It is kept in the lock file.
    pub fn id(&self) -> String {
        self.id.get().cloned().unwrap_or_default()
    }

    /// A file with no name.
    pub fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.path)
    }

    pub(crate) fn open(&self, name: &str) -> io::Result<File> {
        private().read(true).open(self.path.join(name))
    }

    pub(crate) fn failed(&self, error: io::Error) -> OpenError {
        OpenError::Folder(self.name(), error)
    }

    fn name(&self) -> String {
        std::path::absolute(&self.path).unwrap_or_default().display().to_string()
    }
}

/// For writing a file that only its owner can read, which is made if it isn't there.
pub(crate) fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600);
    options
}
