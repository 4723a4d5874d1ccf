//! The backups that Pith makes by itself: on a schedule, before an upgrade and before a restore.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::DbErr;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{BackupError, save, verify};
use crate::access::Permission::Administer;
use crate::identity::accounts::admin;
use crate::storage::Store;
use crate::storage::disk::Sparing;
use crate::storage::jobs::{self, Job, Outcome};
use crate::storage::settings::{self, Setting};
use crate::tasks::off_thread;
use crate::{Actor, Error, Operator, Result, Time};

const PARTIAL: &str = ".pith-backup-";
const STAMP: &str = "%Y-%m-%dT%H%M%SZ";
const EXTENSION: &str = ".backup";
/// How soon a new setting, or a new instance's first account, is noticed.
const LONGEST_REST: Duration = Duration::from_mins(10);

#[derive(Clone, Debug)]
pub struct Schedule {
    /// Zero is never.
    pub every: Duration,
    /// Of each occasion.
    pub keep: usize,
    pub folder: PathBuf,
}

impl Schedule {
    pub fn is_on(&self) -> bool {
        !self.every.is_zero()
    }
}

pub struct Backups {
    pub(crate) store: Arc<Store>,
    pub schedule: Schedule,
    pub(crate) node: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    Schedule,
    Upgrade,
    Restore,
}

impl Occasion {
    fn prefix(self) -> &'static str {
        match self {
            Self::Schedule => "pith-",
            Self::Upgrade => "before-upgrade-",
            Self::Restore => "before-restore-",
        }
    }

    pub(super) fn name(self, at: Time) -> String {
        format!("{}{}", self.prefix(), at.timestamp().strftime(STAMP))
    }
}

/// A backup that has been read back and found whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    pub at: Time,
    /// The one whose disk it is on.
    pub node: String,
    pub file: String,
    pub bytes: u64,
    pub links: u64,
    pub accounts: u64,
}

impl Setting for Option<Saved> {
    const NAME: &str = "last_backup";
    const STAND_IN: Option<fn() -> Self> = Some(|| None);
}

/// The last good one that was made on schedule.
pub async fn last(backups: &Backups, actor: &Actor) -> Result<Option<Saved>> {
    actor.require(Administer)?;
    Ok(backups.last().await?)
}

impl Backups {
    pub(crate) async fn last(&self) -> Result<Option<Saved>, DbErr> {
        Ok(settings::get::<Option<Saved>>(self.store.read()).await?.flatten())
    }

    /// Of the last good one, or else of the oldest account, if backups are on.
    pub(crate) async fn age(&self) -> Result<Option<Duration>, DbErr> {
        let since = match self.last().await? {
            Some(saved) => Some(saved.at),
            None if self.schedule.is_on() => admin::first_joined(&self.store).await?,
            None => None,
        };
        Ok(since.map(|at| self.store.now().since(at)))
    }

    /// With `None`, none is to be made, since they are off or there is nothing to keep.
    async fn due_in(&self) -> Result<Option<Duration>, DbErr> {
        if !self.schedule.is_on() || admin::first_joined(&self.store).await?.is_none() {
            return Ok(None);
        }
        let age = self.last().await?.map_or(Duration::MAX, |saved| self.store.now().apart_from(saved.at));
        Ok(Some(self.schedule.every.saturating_sub(age)))
    }

    /// No older one is deleted until this one has been read back.
    pub(crate) async fn make(&self, occasion: Occasion) -> Result<Saved, BackupError> {
        self.write(occasion).await.map_err(|error| match error {
            BackupError::File(cause) => {
                BackupError::Folder(self.schedule.folder.display().to_string(), cause)
            }
            other => other,
        })
    }

    async fn write(&self, occasion: Occasion) -> Result<Saved, BackupError> {
        let folder = std::path::absolute(&self.schedule.folder)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        self.delete_abandoned()?;
        // It is readable only by its owner, and is deleted unless it gets its name.
        let partial = NamedTempFile::with_prefix_in(PARTIAL, &folder)?;
        let contents = save(&self.store, Operator, Sparing::new(partial.as_file())).await?;
        let written = partial.reopen()?;
        let read = off_thread(move || written.sync_all().map(|()| verify::contents(written))).await?;
        if !read.is_ok_and(|read| read == contents) {
            return Err(BackupError::Unfaithful);
        }
        let name = occasion.name(contents.taken_at) + EXTENSION;
        let path = folder.join(&name);
        let bytes = partial.persist(&path).map_err(io::Error::from)?.metadata()?.len();
        File::open(&folder)?.sync_all()?;
        if occasion != Occasion::Restore {
            self.delete_older(occasion, &name)?;
        }
        Ok(Saved {
            at: contents.taken_at,
            node: self.node.clone(),
            file: path.display().to_string(),
            bytes,
            links: contents.links(),
            accounts: contents.accounts(),
        })
    }

    /// It touches no file that Pith didn't name.
    fn delete_older(&self, occasion: Occasion, newest: &str) -> io::Result<()> {
        let is_older = |name: &String| {
            let stamp = name.strip_prefix(occasion.prefix()).and_then(|rest| rest.strip_suffix(EXTENSION));
            name != newest && stamp.is_some_and(|stamp| jiff::civil::DateTime::strptime(STAMP, stamp).is_ok())
        };
        let names =
            fs::read_dir(&self.schedule.folder)?.flatten().flat_map(|it| it.file_name().into_string());
        let mut older = Vec::from_iter(names.filter(is_older));
        older.sort();
        let mut surplus = older.iter().rev().skip(self.schedule.keep.saturating_sub(1));
        surplus.try_for_each(|name| fs::remove_file(self.schedule.folder.join(name)))
    }

    /// What a process that was killed had begun.
    fn delete_abandoned(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.schedule.folder)?.flatten() {
            let is_stale = || {
                entry
                    .metadata()
                    .ok()?
                    .modified()
                    .ok()?
                    .elapsed()
                    .ok()
                    .map(|age| age > Duration::from_hours(1))
            };
            if entry.file_name().to_string_lossy().starts_with(PARTIAL) && is_stale() == Some(true) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BackUp {}

impl Job for BackUp {
    const NAME: &str = "back_up";
    const ABOUT: &str = "Making a backup";
    const LANE: &str = "backups";

    type Context = Backups;

    async fn run(self, backups: &Arc<Backups>, _: i16) -> Result<Outcome> {
        if backups.due_in().await? == Some(Duration::ZERO) {
            let saved = backups.make(Occasion::Schedule).await.map_err(|error| match error {
                BackupError::Database(cause) => cause.into(),
                other => Error::refused(other),
            })?;
            tracing::info!(file = saved.file, links = saved.links, "made a backup");
            settings::set(backups.store.write(), &Some(saved)).await?;
        }
        Ok(Outcome::RepeatIn(backups.due_in().await?.map_or(LONGEST_REST, |wait| wait.min(LONGEST_REST))))
    }
}

/// Has a backup that is overdue made as the server starts. If this fails, it is made a little later.
pub(crate) async fn catch_up(backups: Arc<Backups>) {
    if backups.due_in().await == Ok(Some(Duration::ZERO)) {
        let _ = jobs::bring_forward(&backups.store, &BackUp {}.to_queue()).await;
    }
}
