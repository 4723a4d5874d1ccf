//! Every address on this node's disk, for those that don't fit in memory and for when the database is away.
//!
//! ```text
//! header | entries | index | log of changes since | zeros, allocated ahead
//! ```
//!
//! The `base` is written once, and the `log` is appended to. They are one file, so that the base can't
//! outlive the changes to it. Every part is checked as it is read, so starting takes no longer with more
//! links. It is only a cache: a file that can't be trusted, or can't take a change, is deleted and made
//! again.

mod base;
mod build;
mod entry;
mod frame;
mod log;
#[cfg(test)]
mod tests;

use std::fs;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use domain::address::{family, fold, trim};
use parking_lot::RwLock;
use tokio::sync::Notify;

use base::Base;
pub(crate) use build::Builder;
pub(crate) use entry::Entry;
use entry::State;
use frame::Wait;
pub(crate) use log::Knowledge;
use log::Log;

use crate::links::Redirects;
use crate::storage::Store;
use crate::storage::events::Cursor;
use crate::storage::settings::InstanceId;
use crate::tasks::off_thread;

const FILE: &str = "links";
/// The base is made again when the log is this part of it, so that its cost is shared by that many changes.
const BASE_PER_LOG: u64 = 16;
const LEAST_LOG_BYTES: u64 = 16 << 20;

pub(crate) struct Snapshot {
    store: Arc<Store>,
    log: RwLock<Option<Log>>,
    /// It has every change that this node has heard of.
    is_current: AtomicBool,
    is_damaged: AtomicBool,
    written: Notify,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SnapshotReadings {
    /// It has every address.
    pub is_whole: bool,
    pub bytes: u64,
}

impl Snapshot {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            log: RwLock::default(),
            is_current: false.into(),
            is_damaged: false.into(),
            written: Notify::new(),
        }
    }

    /// Takes up the file that the last process left, and says which database it is of.
    pub fn open(&self) -> Option<InstanceId> {
        let path = self.store.local_path(FILE)?;
        let _ = fs::remove_file(path.with_extension("next"));
        match Base::open(&self.store, &path).and_then(Log::replay) {
            Ok(log) => Some(self.log.write().insert(log).base.header.origin.instance_id),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => {
                tracing::warn!(%error, "the snapshot of the links can't be used, and will be made again");
                self.discard();
                None
            }
        }
    }

    pub fn discard(&self) {
        self.discard_from(&mut self.log.write());
    }

    fn discard_from(&self, log: &mut Option<Log>) {
        *log = None;
        self.is_damaged.store(false, Relaxed);
        self.store.local_path(FILE).inspect(|path| drop(fs::remove_file(path)));
    }

    /// The database that it is of.
    pub fn instance_id(&self) -> Option<InstanceId> {
        self.log.read().as_ref().map(|log| log.base.header.origin.instance_id)
    }

    /// It has every event up to this.
    pub fn position(&self) -> Option<Cursor> {
        self.log.read().as_ref()?.position.clone()
    }

    pub fn is_current(&self) -> bool {
        self.is_current.load(Relaxed)
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    /// Whether it lacks addresses, has a long log, or is old.
    pub fn needs_building(&self) -> bool {
        self.log.read().as_ref().is_none_or(|log| {
            let longest = LEAST_LOG_BYTES.max(log.base.header.log_at / BASE_PER_LOG);
            !log.base.header.is_whole || log.bytes > longest || log.base.header.is_old(self.store.now())
        })
    }

    pub fn readings(&self) -> SnapshotReadings {
        self.log.read().as_ref().map_or_else(Default::default, |log| SnapshotReadings {
            is_whole: log.base.header.is_whole && log.position.is_some() && !self.is_damaged(),
            bytes: log.base.header.log_at + log.bytes,
        })
    }

    /// Tries spellings in the order that [`lookup::find`](crate::links::lookup::find) does. `None` is no
    /// proof that there is no such address.
    pub async fn find(self: &Arc<Self>, asked: &str) -> Option<Redirects> {
        self.entry(asked).await.ok()??.into_redirects()
    }

    /// Whether it has every address that this node knew of, and none of them is this.
    pub async fn lacks(self: &Arc<Self>, asked: &str) -> bool {
        self.readings().is_whole && matches!(self.entry(asked).await, Ok(None))
    }

    async fn entry(self: &Arc<Self>, asked: &str) -> io::Result<Option<Entry>> {
        // A read that has to wait for the disk mustn't hold up other visitors.
        let mut found = self.read(asked, Wait::Never);
        if found.is_err() {
            let snapshot = self.clone();
            let asked = asked.to_owned();
            found = off_thread(move || snapshot.read(&asked, Wait::ForDisk)).await;
        }
        let note_damage = |error: &io::Error| {
            if !self.is_damaged.swap(true, Relaxed) {
                tracing::warn!(%error, "part of the snapshot of the links can't be read");
            }
        };
        found.inspect_err(note_damage)
    }

    fn read(&self, asked: &str, wait: Wait) -> io::Result<Option<Entry>> {
        let family = family(asked);
        let Some((base, changes)) = self.log.read().as_ref().map(|log| log.places_of(&family)) else {
            return Ok(None);
        };
        let mut entries = Vec::new();
        for place in changes.into_iter().chain(base.places_of(&family, wait)?) {
            let entry = base.entry(place, wait)?;
            if !entries.iter().any(|newer: &Entry| newer.key == entry.key) {
                entries.push(entry);
            }
        }
        entries.retain(|entry| entry.state != State::Absent);

        let exact = |key: &str| entries.iter().position(|entry| entry.key == key);
        let folded = |key: &str| {
            let key = fold(key);
            entries.iter().position(|entry| entry.may_have_fold() && fold(&entry.key) == key)
        };
        // Without every address, a looser match could hide an exact one.
        let loose = || {
            base.header.is_whole.then_some(())?;
            folded(asked).or_else(|| exact(trim(asked))).or_else(|| folded(trim(asked)))
        };
        Ok(exact(asked).or_else(loose).map(|place| entries.swap_remove(place)))
    }

    /// Once this returns, a restart can't bring back what the entries replace.
    pub fn write(&self, knowledge: Knowledge, entries: impl FnOnce() -> Vec<Entry>) {
        if self.log.read().is_some() {
            let entries = entries();
            self.change(|log| log.write(knowledge, entries));
        }
    }

    /// Ends a round of following. `None` is for one that couldn't read all that had changed.
    pub fn advance(&self, to: Option<&Cursor>) {
        to.inspect(|cursor| self.change(|log| log.advance(cursor)));
        self.is_current.store(to.is_some(), Relaxed);
    }

    fn change(&self, change: impl FnOnce(&mut Log) -> io::Result<()>) {
        let mut held = self.log.write();
        let Some(log) = &mut *held else { return };
        let before = log.bytes;
        match change(log) {
            Ok(()) if log.bytes > before => self.written.notify_one(),
            Ok(()) => {}
            Err(error) => {
                tracing::error!(%error, "the snapshot of the links can't take a change, so it is deleted");
                self.discard_from(&mut held);
            }
        }
    }

    /// Some of the keys whose entries must be read again.
    pub fn unsure(&self, most: usize) -> Vec<String> {
        self.log.read().iter().flat_map(|log| &log.unsure).take(most).cloned().collect()
    }

    pub async fn until_written(&self) {
        self.written.notified().await;
    }

    /// Makes what has been written safe from a power cut.
    pub async fn sync(&self) {
        let Some((base, bytes)) = self.log.read().as_ref().map(|log| (log.base.clone(), log.bytes)) else {
            return;
        };
        if let Err(error) = off_thread(move || base.sync(bytes)).await {
            tracing::error!(%error, "can't sync the snapshot of the links");
            self.is_damaged.store(true, Relaxed);
        }
    }

    /// Reads the whole base, so that damage is found before an outage finds it.
    pub async fn verify(&self) {
        let Some(base) = self.log.read().as_ref().map(|log| log.base.clone()) else { return };
        if let Err(error) = off_thread(move || base.verify()).await {
            tracing::warn!(%error, "the snapshot of the links is damaged, and will be made again");
            self.is_damaged.store(true, Relaxed);
        }
    }
}
