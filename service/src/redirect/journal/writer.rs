//! The writing end of the journal.

use std::fs::{self, File};
use std::io;
use std::io::ErrorKind::{NotFound, QuotaExceeded, StorageFull};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;

use super::format::{Click, HEADER_BYTES, Header, VERSION};
use super::losses::{Cause, PendingLosses};
use super::progress::Progress;
use super::segment::{self, Segment};
use crate::Time;
use crate::storage::settings::InstanceId;
use crate::storage::{DataFolder, OpenError, private};

const SEGMENT_BYTES: u64 = 128 << 20;
/// Segments hold visitors' addresses, and can be deleted only once they are finished.
const SEGMENT_AGE: Duration = Duration::from_mins(1);

pub(crate) struct Journal {
    data_folder: Arc<DataFolder>,
    /// Counting is failing, which shows that the database refuses writes.
    pub is_counting_refused: AtomicBool,
    limit: u64,
    writer: Mutex<Writer>,
    /// Held while segments are made, finished or listed.
    upkeep: Mutex<()>,
    pub(crate) losses: PendingLosses,
    pub(crate) totals: Progress,
    pub(crate) statistics: Progress,
}

#[derive(Default)]
struct Writer {
    open: Option<Open>,
    is_closed: bool,
    /// Records that wait for the next write.
    buffer: Vec<u8>,
    buffered: u64,
    writes: u64,
    clicks: u64,
    /// The records' bytes in all segments, which the limit applies to.
    bytes: u64,
}

/// The segment being written.
#[derive(Clone)]
struct Open {
    file: Arc<File>,
    created: Time,
    header: Header,
    /// How many of its records have reached the disk.
    synced: u64,
    bytes: u64,
}

/// The segments that exist, oldest first.
pub(crate) struct Listing {
    pub paths: Vec<PathBuf>,
    /// The id of the one being written, and how much of it is whole.
    open: Option<(u128, u64)>,
}

impl Listing {
    /// How far a segment can be read. `None` is to its end, since it is finished.
    pub fn whole_bytes_of(&self, segment: &Segment) -> Option<u64> {
        self.open.filter(|(id, _)| *id == segment.id).map(|(_, bytes)| bytes)
    }
}

impl Journal {
    pub fn new(data_folder: Arc<DataFolder>, limit: u64) -> Self {
        Self {
            data_folder,
            is_counting_refused: false.into(),
            limit,
            writer: Mutex::default(),
            upkeep: Mutex::default(),
            losses: PendingLosses::default(),
            totals: Progress::default(),
            statistics: Progress::default(),
        }
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.data_folder.journal()
    }

    /// Claims the data folder, and takes up what the last process left in it.
    pub fn claim(&self) -> Result<(), OpenError> {
        self.data_folder.claim()?;
        let failed = |error| self.data_folder.failed(error);
        self.losses.resume(self.data_folder.open("losses").map_err(failed)?);
        let files = self.list().map_err(failed)?.paths.into_iter().filter_map(|path| path.metadata().ok());
        self.writer.lock().bytes = files.map(|file| file.len().saturating_sub(HEADER_BYTES as u64)).sum();
        Ok(())
    }

    /// Requests that are ready together share one `write`: each adds its record and yields, and the
    /// first to come back writes for all.
    pub(super) async fn append(&self, click: &Click<'_>) {
        let writes_before = {
            let writer = &mut *self.writer.lock();
            match &writer.open {
                None => return self.losses.add(Cause::Disk, 1, click.at),
                Some(_) if writer.bytes >= self.limit => return self.losses.add(Cause::Limit, 1, click.at),
                Some(open) => click.encode(
                    open.header.segment_id,
                    open.header.records + writer.buffered,
                    &mut writer.buffer,
                ),
            }
            writer.buffered += 1;
            writer.writes
        };
        tokio::task::yield_now().await;
        let mut writer = self.writer.lock();
        if writer.writes == writes_before {
            self.write(&mut writer, click.at);
        }
    }

    fn write(&self, writer: &mut Writer, now: Time) {
        if let Some(open) = &mut writer.open {
            let size = writer.buffer.len() as u64;
            if open.file.write_all_at(&writer.buffer, open.bytes).is_ok() {
                open.bytes += size;
                open.header.records += writer.buffered;
                writer.bytes += size;
                writer.clicks += writer.buffered;
            } else {
                // Part of it may have been written, and must not be counted as well as reported.
                let _ = open.file.set_len(open.bytes);
                self.losses.add(Cause::Disk, writer.buffered, now);
            }
        }
        writer.buffer.clear();
        writer.buffered = 0;
        writer.writes += 1;
    }

    /// Syncs the open segment, and starts another when it is due. No request ever waits for either.
    pub(super) fn keep(&self, instance_id: InstanceId, now: Time) {
        let _upkeep = self.upkeep.lock();
        self.losses.write_down();
        let (open, is_closed) = {
            let writer = self.writer.lock();
            (writer.open.clone(), writer.is_closed)
        };
        let is_due = open.as_ref().is_none_or(|open| {
            open.header.records > 0
                && (open.bytes >= SEGMENT_BYTES.min(self.limit / 4) || now.since(open.created) >= SEGMENT_AGE)
        });
        if is_due && !is_closed {
            match self.create(instance_id, now) {
                Ok(next) => return self.switch_to(Some(next), now),
                Err(error) => {
                    tracing::error!(%error, "can't start a journal segment");
                    // On a full disk the old one is finished, so that counting it can make room, and without
                    // its folder nobody would read it. Otherwise, as when out of descriptors, it goes on.
                    if matches!(error.kind(), StorageFull | QuotaExceeded | NotFound) {
                        return self.switch_to(None, now);
                    }
                }
            }
        }
        if let Some(open) = open.filter(|open| open.header.records > open.synced) {
            open.sync();
            if let Some(current) = &mut self.writer.lock().open {
                current.synced = open.header.records;
            }
        }
    }

    pub(crate) fn close(&self, now: Time) {
        let _upkeep = self.upkeep.lock();
        self.writer.lock().is_closed = true;
        self.switch_to(None, now);
        self.losses.write_down();
    }

    fn switch_to(&self, next: Option<Open>, now: Time) {
        let finished = {
            let mut writer = self.writer.lock();
            self.write(&mut writer, now);
            std::mem::replace(&mut writer.open, next)
        };
        finished.inspect(Open::sync);
    }

    fn create(&self, instance_id: InstanceId, created: Time) -> io::Result<Open> {
        let header = Header { version: VERSION, segment_id: rand::random(), instance_id, records: 0 };
        let path = self.folder().join(segment::file_name(created, header.segment_id));
        // It gets its name only once it has its header, so a crash here leaves nothing that looks damaged.
        let unnamed = self.folder().join("next");
        let file = private().truncate(true).open(&unnamed)?;
        file.write_all_at(&header.encode(), 0)?;
        file.sync_data()?;
        fs::rename(unnamed, path)?;
        File::open(self.folder())?.sync_all()?;
        Ok(Open { file: Arc::new(file), created, header, synced: 0, bytes: HEADER_BYTES as u64 })
    }

    pub(crate) fn list(&self) -> io::Result<Listing> {
        let _upkeep = self.upkeep.lock();
        let mut paths =
            fs::read_dir(self.folder())?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == segment::EXTENSION));
        paths.sort();
        Ok(Listing {
            paths,
            open: self.writer.lock().open.as_ref().map(|open| (open.header.segment_id, open.bytes)),
        })
    }

    /// Gives back the room of a segment that has left the journal.
    pub(crate) fn removed(&self, segment: &Segment) {
        self.totals.forget(&segment.path);
        self.statistics.forget(&segment.path);
        let mut writer = self.writer.lock();
        writer.bytes = writer.bytes.saturating_sub(segment.bytes.saturating_sub(HEADER_BYTES as u64));
    }

    /// How many have been written since the process started.
    pub(crate) fn clicks(&self) -> u64 {
        self.writer.lock().clicks
    }

    /// Of the records in all segments.
    pub(super) fn bytes(&self) -> u64 {
        self.writer.lock().bytes
    }

    /// From 0 to 1, at its limit.
    pub(crate) fn fullness(&self) -> f64 {
        self.bytes() as f64 / self.limit as f64
    }
}

impl Open {
    /// The header is written after the sync, so it never claims more records than the disk has.
    fn sync(&self) {
        if let Err(error) =
            self.file.sync_data().and_then(|()| self.file.write_all_at(&self.header.encode(), 0))
        {
            tracing::error!(%error, "can't sync the click journal");
        }
    }
}
