//! What this process knows of each reader's way through the journal.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::format::HEADER_BYTES;
use super::segment::Segment;
use super::writer::Listing;
use crate::Time;

#[derive(Default)]
pub(crate) struct Progress(Mutex<State>);

#[derive(Default)]
struct State {
    /// The bytes of records passed in each segment, and whether that is all there will be.
    passed: HashMap<PathBuf, (u64, bool)>,
    /// No click from before this time is waiting.
    until: Time,
}

impl Progress {
    /// Notes that a segment has been read up to a byte, or with `None` to its end.
    pub fn pass(&self, segment: &Segment, up_to: Option<u64>) {
        let bytes = up_to.unwrap_or(segment.bytes).saturating_sub(HEADER_BYTES as u64);
        self.0.lock().passed.insert(segment.path.clone(), (bytes, up_to.is_none()));
    }

    pub fn has_finished(&self, path: &Path) -> bool {
        self.0.lock().passed.get(path).is_some_and(|(_, is_finished)| *is_finished)
    }

    pub fn forget(&self, path: &Path) {
        self.0.lock().passed.remove(path);
    }

    pub fn keep_only(&self, listing: &Listing) {
        self.0.lock().passed.retain(|path, _| listing.paths.binary_search(path).is_ok());
    }

    pub fn catch_up_to(&self, time: Time) {
        self.0.lock().until = time;
    }

    pub fn until(&self) -> Time {
        self.0.lock().until
    }

    /// Of the records passed, in the segments that still exist.
    pub fn bytes(&self) -> u64 {
        self.0.lock().passed.values().map(|(bytes, _)| bytes).sum()
    }
}
