//! Restoring over a database that is in use, which is kept.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use sea_orm::{ConnectionTrait, Statement};

use super::restore::{Opened, claim, clear, is_spread, load, restore};
use super::{BackupError, Backups, Contents, Occasion};
use crate::Operator;
use crate::storage::nodes::SILENT_AFTER;
use crate::storage::{OpenError, Schema, Store};

/// All or nothing. Gives where the old database is kept, if there was one.
pub async fn replace(
    backups: &Backups,
    _: Operator,
    file: File,
) -> Result<(Contents, Option<String>), BackupError> {
    let store = &backups.store;
    match store.sqlite_file() {
        Some(path) if path.exists() => return replace_file(store, path, Opened::new(file)?).await,
        Some(_) => {}
        None => match store.check_schema(Schema::Require).await {
            Ok(()) | Err(OpenError::Older(_)) => return replace_tables(backups, Opened::new(file)?).await,
            Err(OpenError::Missing(_)) => {}
            Err(error) => return Err(error.into()),
        },
    }
    Ok((restore(store, Operator, file).await?, None))
}

/// The old file is never opened, since it may be damaged, or a newer release's.
async fn replace_file(
    store: &Store,
    path: &Path,
    backup: Opened,
) -> Result<(Contents, Option<String>), BackupError> {
    claim(store)?;
    let next = with_suffix(path, ".restoring");
    remove_database(&next)?;
    let restored = store.on_sqlite_file(next.clone());
    let loaded = async {
        let contents = load(restored.begin_afresh().await?, backup).await?;
        restored.write().execute_unprepared("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        Ok::<_, BackupError>(contents)
    };
    let loaded = loaded.await;
    restored.close().await;
    let contents = loaded.inspect_err(|_| drop(remove_database(&next)))?;

    // The old one has its second name, with its log, before anything is taken from the first.
    let kept = with_suffix(path, &format!(".{}", Occasion::Restore.name(store.now())));
    fs::hard_link(path, &kept)?;
    unless_missing(fs::rename(with_suffix(path, "-wal"), with_suffix(&kept, "-wal")))?;
    unless_missing(fs::remove_file(with_suffix(path, "-shm")))?;
    fs::rename(&next, path)?;
    remove_database(&next)?;
    let kept = std::path::absolute(kept)?;
    File::open(kept.with_file_name(""))?.sync_all()?;
    Ok((contents, Some(kept.display().to_string())))
}

/// The old tables are kept as a backup.
async fn replace_tables(
    backups: &Backups,
    backup: Opened,
) -> Result<(Contents, Option<String>), BackupError> {
    let store = &backups.store;
    claim(store)?;
    let txn = store.begin_afresh().await?;
    if is_spread(&txn).await? {
        return Err(BackupError::Spread);
    }
    let running = Statement::from_sql_and_values(
        store.backend(),
        "SELECT name FROM node WHERE id <> $1 AND seen_at >= $2",
        [store.data_folder.id().into(), store.now().minus(SILENT_AFTER).0.into()],
    );
    if let Some(node) = txn.query_one_raw(running).await? {
        return Err(BackupError::InUse(node.try_get_by_index(0)?));
    }
    let kept = backups.make(Occasion::Restore).await?;
    if !clear(&txn).await? {
        return Err(BackupError::NotEmpty(store.name()));
    }
    Ok((load(txn, backup).await?, Some(kept.file)))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove_database(path: &Path) -> io::Result<()> {
    ["", "-wal", "-shm"]
        .iter()
        .try_for_each(|suffix| unless_missing(fs::remove_file(with_suffix(path, suffix))))
}

fn unless_missing(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
