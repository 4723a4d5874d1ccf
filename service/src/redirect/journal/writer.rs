//! The writing end of the journal.

use std::fs::{self, File};
use std::io;
use std::io::ErrorKind::{NotFound, QuotaExceeded, StorageFull};

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;

use super::format::{Click, HEADER_BYTES};
use super::losses::{Cause, PendingLosses};
use super::open::Open;
use super::progress::Progress;
use super::reserve::Reserve;
use super::segment::{self, Segment};
use crate::Time;
use crate::storage::disk::Room;
use crate::storage::settings::InstanceId;
use crate::storage::{DataFolder, OpenError};

const SEGMENT_BYTES: u64 = 32 << 20;
/// Segments hold visitors' addresses, and can be deleted only once they are finished.
const SEGMENT_AGE: Duration = Duration::from_mins(1);

pub(crate) struct Journal {
    data_folder: Arc<DataFolder>,
    /// Counting is failing, which shows that the database refuses writes.
    pub is_counting_refused: AtomicBool,
    limit: u64,
    reserve: Reserve,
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
    /// Those that have yet to be synced. No reader is told that one is finished before it is.
    finished: Vec<Open>,
    is_closed: bool,
    /// Records that wait for the next write.
    buffer: Vec<u8>,
    buffered: u64,
    writes: u64,
    clicks: u64,
    /// The records' bytes in all segments, which the limit applies to.
    bytes: u64,
}

impl Writer {
    fn write(&mut self, bytes: &[u8], records: u64) -> bool {
        let is_written = self.open.as_mut().is_some_and(|open| open.write(bytes, records));
        if is_written {
            self.bytes += bytes.len() as u64;
            self.clicks += records;
        }
        is_written
    }

    fn write_one(&mut self, click: &Click) -> bool {
        let Some(Open { header, .. }) = &self.open else { return false };
        let mut bytes = Vec::new();
        click.encode(header.segment_id, header.records, &mut bytes);
        self.write(&bytes, 1)
    }

    fn switch_to(&mut self, next: Option<Open>) {
        let finished = std::mem::replace(&mut self.open, next);
        // A finished segment counts for its whole length.
        self.bytes += finished.as_ref().and_then(Open::room).unwrap_or_default();
        self.finished.extend(finished);
    }
}

/// What is left of the reserve.
#[derive(Clone, Copy, Debug)]
pub struct Reserved {
    pub bytes: u64,
    /// The disk has been full, and clicks are being written to the reserve.
    pub is_in_use: bool,
}

impl Reserved {
    /// About how many would fit.
    pub fn clicks(self) -> u64 {
        self.bytes / 250
    }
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
    pub fn new(data_folder: Arc<DataFolder>, limit: u64, reserve_bytes: u64) -> Self {
        Self {
            reserve: Reserve::new(data_folder.journal(), reserve_bytes.min(limit / 4)),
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
        self.reserve.resume().map_err(failed)?;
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
            self.write(&mut writer);
        }
    }

    fn write(&self, writer: &mut Writer) {
        let mut buffer = std::mem::take(&mut writer.buffer);
        if writer.buffered > 0 && !writer.write(&buffer, writer.buffered) {
            self.write_to_reserve(writer, &buffer);
        }
        buffer.clear();
        writer.buffer = buffer;
        writer.buffered = 0;
        writer.writes += 1;
    }

    /// For records that the open segment has no room for. Each is encoded again, for the one that takes it.
    #[cold]
    fn write_to_reserve(&self, writer: &mut Writer, mut records: &[u8]) {
        let Some(full) = writer.open.as_ref().map(|open| open.header) else { return };
        while let Some((size, _, click)) = Click::decode(full.segment_id, records) {
            records = &records[size..];
            if writer.write_one(&click) {
                continue;
            }
            let is_written =
                Open::from_reserve(&self.reserve, full.instance_id, click.at).is_ok_and(|next| {
                    writer.switch_to(Some(next));
                    writer.write_one(&click)
                });
            if !is_written {
                self.losses.add(Cause::Disk, 1, click.at);
            }
        }
    }

    /// Syncs the open segment, and starts another when it is due. No request ever waits for either.
    pub(super) fn keep(&self, instance_id: InstanceId, now: Time) {
        let _upkeep = self.upkeep.lock();
        self.losses.write_down();
        let (open, is_closed) = {
            let writer = self.writer.lock();
            (writer.open.clone(), writer.is_closed)
        };
        if is_closed {
            return;
        }
        let usable = open.as_ref().filter(|open| open.header.instance_id == instance_id && !open.is_full);
        let is_due = usable.is_none_or(|open| {
            open.header.records > 0
                && (open.bytes >= SEGMENT_BYTES.min(self.limit / 4) || now.since(open.created) >= SEGMENT_AGE)
        });
        if is_due {
            match self.start_next(usable, instance_id, now) {
                Ok(next) => self.switch_to(Some(next)),
                // One that is full is finished, so that counting it can make room, and without its folder
                // nobody would read it. Otherwise, as when out of descriptors, it goes on.
                Err(error) if usable.is_none() || error.kind() == NotFound => {
                    open.as_ref().inspect(|_| tracing::error!(%error, "can't start a journal segment"));
                    self.switch_to(None);
                }
                Err(error) if matches!(error.kind(), StorageFull | QuotaExceeded) => {}
                Err(error) => tracing::error!(%error, "can't start a journal segment"),
            }
        }
        self.sync();
        if let Err(error) = self.reserve.refill() {
            tracing::debug!(%error, "can't fill the journal's reserve");
        }
    }

    /// The reserve is used only if there is nothing else to write to, or while counting keeps giving it back.
    /// Leaving one of its files wastes the rest of it, so that takes a disk with some room again.
    fn start_next(&self, usable: Option<&Open>, instance_id: InstanceId, now: Time) -> io::Result<Open> {
        let is_on_reserve = usable.is_some_and(|open| open.capacity.is_some());
        let created = match is_on_reserve && Room::of(&self.folder())?.free < self.reserve.file_bytes() {
            true => Err(StorageFull.into()),
            false => Open::create(&self.folder(), instance_id, now),
        };
        let is_reserve_whole = self.reserve.bytes() + 2 * self.reserve.file_bytes() > self.reserve.target();
        match created {
            Err(error) if usable.is_none() || (is_on_reserve && is_reserve_whole) => {
                Open::from_reserve(&self.reserve, instance_id, now).map_err(|_| error)
            }
            created => created,
        }
    }

    /// The caller holds `upkeep`.
    fn sync(&self) {
        let (finished, open) = {
            let mut writer = self.writer.lock();
            (std::mem::take(&mut writer.finished), writer.open.clone())
        };
        finished.iter().for_each(Open::sync);
        if let Some(open) = open.filter(|open| open.header.records > open.synced) {
            open.sync();
            let mut writer = self.writer.lock();
            if let Some(same) =
                writer.open.as_mut().filter(|it| it.header.segment_id == open.header.segment_id)
            {
                same.synced = open.header.records;
            }
        }
    }

    pub(crate) fn close(&self) {
        let _upkeep = self.upkeep.lock();
        self.writer.lock().is_closed = true;
        self.switch_to(None);
        self.sync();
        self.losses.write_down();
    }

    fn switch_to(&self, next: Option<Open>) {
        let mut writer = self.writer.lock();
        self.write(&mut writer);
        writer.switch_to(next);
    }

    pub(crate) fn list(&self) -> io::Result<Listing> {
        let _upkeep = self.upkeep.lock();
        let mut paths =
            fs::read_dir(self.folder())?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == segment::EXTENSION));
        paths.sort();
        let mut writer = self.writer.lock();
        let open = writer.open.as_ref().map(|open| (open.header.segment_id, open.bytes));
        let finished = std::mem::take(&mut writer.finished);
        drop(writer);
        finished.iter().for_each(Open::sync);
        Ok(Listing { paths, open })
    }

    /// Takes a finished segment out of the journal, durably.
    pub(crate) fn delete(&self, segment: &Segment) -> io::Result<()> {
        self.reserve.recycle(&segment.path)?;
        self.removed(segment);
        File::open(self.folder())?.sync_all()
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

    /// From 0 to 1, when clicks would be lost: at its limit, or at the end of its reserve.
    pub(crate) fn fullness(&self) -> f64 {
        let Reserved { bytes, is_in_use } = self.reserved();
        let of_reserve =
            if is_in_use { 1.0 - bytes as f64 / self.reserve.target().max(1) as f64 } else { 0.0 };
        (self.bytes() as f64 / self.limit as f64).max(of_reserve)
    }

    pub(crate) fn reserved(&self) -> Reserved {
        let writer = self.writer.lock();
        let room = writer.open.as_ref().and_then(Open::room);
        Reserved { bytes: self.reserve.bytes() + room.unwrap_or_default(), is_in_use: room.is_some() }
    }

    pub(super) fn limit(&self) -> u64 {
        self.limit
    }
}
