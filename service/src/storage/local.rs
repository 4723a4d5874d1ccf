//! What a server keeps in its `snapshot` folder, so that it can start without the database.
//!
//! Each file is gzipped lines, the first of which says where it came from. Gzip's checksum shows damage.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Store;
use super::data_folder::private;
use super::disk::{self, Sparing};
use super::settings::InstanceId;
use crate::tasks::off_thread;

/// A small file is padded to this, so that it can grow on a full disk.
const PADDING: usize = 64 << 10;

#[derive(Default)]
pub(super) struct LocalFiles {
    /// Only a server has one.
    folder: OnceLock<PathBuf>,
    has_failed: AtomicBool,
}

/// Whose a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// A checksum of the data folder's id and the database's address, which are known in an outage.
    place: u32,
    pub instance_id: InstanceId,
}

impl Store {
    /// Without it, what an earlier run kept is deleted, since it would go stale.
    pub(crate) fn keep_local_files(&self, is_wanted: bool) {
        let folder = self.data_folder.snapshot();
        if is_wanted {
            self.local.folder.get_or_init(|| folder);
        } else {
            let _ = fs::remove_dir_all(folder);
        }
    }

    pub(crate) fn keeps_local_files(&self) -> bool {
        self.local.folder.get().is_some()
    }

    /// Makes the folder, if it can.
    pub(crate) fn local_path(&self, name: &str) -> Option<PathBuf> {
        let folder = self.local.folder.get()?;
        let _ = DirBuilder::new().mode(0o700).create(folder);
        Some(folder.join(name))
    }

    pub(crate) fn origin(&self, instance_id: InstanceId) -> Origin {
        let place = format!("{} {}", self.data_folder.id(), self.database);
        Origin { place: crc32fast::hash(place.as_bytes()), instance_id }
    }

    /// Whether a file couldn't be written since this was last asked.
    pub(crate) fn take_local_failure(&self) -> bool {
        self.local.has_failed.swap(false, Relaxed)
    }

    /// Writes a small value in place, which takes no new room. If that fails, the old one is gone too.
    pub(crate) async fn keep_local(&self, name: &str, value: Value) {
        let Some((path, &instance_id)) = self.local_path(name).zip(self.instance_id.get()) else { return };
        if self.local::<Value>(name, instance_id).as_ref() == Some(&value) {
            return;
        }
        let origin = self.origin(instance_id);
        let written = off_thread(move || {
            let write = || {
                let mut lines = begin(origin)?;
                writeln!(lines, "{value}")?;
                let mut bytes = lines.finish()?;
                bytes.resize(bytes.len().next_multiple_of(PADDING), 0);
                let file = private().open(&path)?;
                file.write_all_at(&bytes, 0)?;
                file.sync_data()
            };
            write().inspect_err(|_| drop(fs::remove_file(&path)))
        });
        self.local.has_failed.fetch_or(written.await.is_err(), Relaxed);
    }

    pub(crate) fn local<T: DeserializeOwned>(&self, name: &str, instance_id: InstanceId) -> Option<T> {
        let text = io::read_to_string(self.local_lines(name, instance_id)?).ok()?;
        serde_json::from_str(&text).ok()
    }

    /// Damage shows as an error at the latest when the end is reached.
    pub(crate) fn local_lines(&self, name: &str, instance_id: InstanceId) -> Option<impl BufRead + use<>> {
        let mut lines = BufReader::new(GzDecoder::new(File::open(self.local_path(name)?).ok()?));
        let mut origin = String::new();
        lines.read_line(&mut origin).ok()?;
        (origin.trim_end() == origin_line(self.origin(instance_id))).then_some(lines)
    }

    /// Begins a file that is too long to hold in memory. A process that keeps no files gets none.
    pub(crate) fn begin_local_lines(&self, name: &str) -> Option<LocalLines> {
        let path = self.local_path(name)?;
        let origin = self.origin(*self.instance_id.get()?);
        let file = private().truncate(true).open(path.with_extension("next"));
        Some(LocalLines { open: file.and_then(|file| Ok((file, begin(origin)?))), path })
    }

    /// Puts it in place of the old one, and says whether it could.
    pub(crate) async fn keep_local_lines(&self, lines: LocalLines) -> bool {
        let is_kept = off_thread(|| lines.finish()).await.is_ok();
        self.local.has_failed.fetch_or(!is_kept, Relaxed);
        is_kept
    }
}

type Compressor = GzEncoder<Vec<u8>>;

pub(crate) struct LocalLines {
    path: PathBuf,
    /// After a failure, the rest is passed over.
    open: io::Result<(File, Compressor)>,
}

impl LocalLines {
    pub fn write(&mut self, text: &str) {
        let Ok((file, lines)) = &mut self.open else { return };
        let written = writeln!(lines, "{}", text.trim_end())
            .and_then(|()| Sparing::new(file).write_all(&std::mem::take(lines.get_mut())));
        if let Err(error) = written {
            self.open = Err(error);
        }
    }

    fn finish(self) -> io::Result<()> {
        let next = self.path.with_extension("next");
        let finish = || {
            let (mut file, lines) = self.open?;
            disk::require_spare(&file, 1)?;
            file.write_all(&lines.finish()?)?;
            file.sync_data()?;
            fs::rename(&next, self.path)
        };
        finish().inspect_err(|_| drop(fs::remove_file(&next)))
    }
}

fn begin(origin: Origin) -> io::Result<Compressor> {
    let mut lines = GzEncoder::new(Vec::new(), Compression::fast());
    writeln!(lines, "{}", origin_line(origin))?;
    Ok(lines)
}

fn origin_line(Origin { place, instance_id }: Origin) -> String {
    json!([place, instance_id.0.to_string()]).to_string()
}
