//! The segment that is being written.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::format::{HEADER_BYTES, Header, VERSION};
use super::reserve::Reserve;
use super::segment;
use crate::Time;
use crate::storage::private;
use crate::storage::settings::InstanceId;

#[derive(Clone)]
pub(super) struct Open {
    file: Arc<File>,
    /// The one that has yet to be synced with its name.
    folder: Option<Arc<Path>>,
    pub created: Time,
    pub header: Header,
    /// How many of its records have reached the disk.
    pub synced: u64,
    pub bytes: u64,
    /// The length of one that came from the reserve. It has zeros after its records.
    pub capacity: Option<u64>,
    /// Its last write failed.
    pub is_full: bool,
}

impl Open {
    pub fn create(folder: &Path, instance_id: InstanceId, created: Time) -> io::Result<Self> {
        let unnamed = folder.join("next");
        let open = Self::begin(private().truncate(true).open(&unnamed)?, instance_id, created, None)?;
        open.file.sync_data()?;
        open.take_name(&unnamed)?;
        File::open(folder)?.sync_all()?;
        Ok(open)
    }

    /// A visitor may be waiting, so nothing is synced.
    pub fn from_reserve(reserve: &Reserve, instance_id: InstanceId, created: Time) -> io::Result<Self> {
        let (unnamed, capacity) = reserve.take().ok_or(io::ErrorKind::StorageFull)?;
        let begin = || {
            let mut open =
                Self::begin(private().create(false).open(&unnamed)?, instance_id, created, Some(capacity))?;
            open.folder = unnamed.parent().map(Arc::from);
            open.take_name(&unnamed).map(|()| open)
        };
        begin().inspect_err(|_| reserve.give_back(unnamed.clone(), capacity))
    }

    fn begin(file: File, instance_id: InstanceId, created: Time, capacity: Option<u64>) -> io::Result<Self> {
        let header = Header { version: VERSION, segment_id: rand::random(), instance_id, records: 0 };
        file.write_all_at(&header.encode(), 0)?;
        let bytes = HEADER_BYTES as u64;
        Ok(Self {
            file: Arc::new(file),
            folder: None,
            created,
            header,
            synced: 0,
            bytes,
            capacity,
            is_full: false,
        })
    }

    /// It gets its name only once it has its header, so a crash leaves nothing that looks damaged.
    fn take_name(&self, unnamed: &Path) -> io::Result<()> {
        fs::rename(unnamed, unnamed.with_file_name(segment::file_name(self.created, self.header.segment_id)))
    }

    /// What is left of one that came from the reserve.
    pub fn room(&self) -> Option<u64> {
        self.capacity.map(|capacity| capacity.saturating_sub(self.bytes))
    }

    /// Says whether it took them. It takes all or none.
    pub fn write(&mut self, bytes: &[u8], records: u64) -> bool {
        let fits = self.room().is_none_or(|room| bytes.len() as u64 <= room);
        self.is_full = !fits || self.file.write_all_at(bytes, self.bytes).is_err();
        if !self.is_full {
            self.bytes += bytes.len() as u64;
            self.header.records += records;
        } else if fits {
            // Part of it may have been written, and must not be counted twice.
            let _ = self.file.set_len(self.bytes);
            self.capacity = self.capacity.map(|_| self.bytes);
        }
        !self.is_full
    }

    /// The header is written after the sync, so it never claims more records than the disk has.
    pub fn sync(&self) {
        let sync = || {
            if let Some(folder) = self.folder.as_ref().filter(|_| self.synced == 0) {
                File::open(folder)?.sync_all()?;
            }
            self.file.sync_data()?;
            self.file.write_all_at(&self.header.encode(), 0)
        };
        if let Err(error) = sync() {
            tracing::error!(%error, "can't sync the click journal");
        }
    }
}
