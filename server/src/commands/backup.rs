use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use service::{Operator, Schema, backup};
use tempfile::NamedTempFile;
use tokio::signal::unix::{SignalKind, signal};

use super::database::with_database;
use crate::settings::Storage;

#[derive(clap::Args)]
pub struct Backup {
    /// A file that doesn't exist yet, or - for standard output
    file: PathBuf,
}

impl Backup {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            if self.file == Path::new("-") {
                ensure!(
                    !stdout().is_terminal(),
                    "a backup isn't text; send standard output to a file or a pipe"
                );
                backup::save(pith, Operator, stdout().lock()).await?;
                return Ok(String::new());
            }
            let name = self.file.display();
            ensure!(!self.file.exists(), "{name} exists already, and a backup overwrites nothing");
            let interruption = interruption()?;
            // It takes its name only once it is whole and on the disk.
            let folder = std::path::absolute(&self.file)?.with_file_name("");
            let partial = NamedTempFile::with_prefix_in(".pith-backup-", folder)
                .with_context(|| format!("can't make {name}"))?;
            let contents = tokio::select! {
                biased;
                // Returning removes the part file.
                interrupted = interruption => return Err(interrupted),
                saved = backup::save(pith, Operator, partial.as_file()) => saved?,
            };
            partial.as_file().sync_all()?;
            partial
                .persist_noclobber(&self.file)
                .map_err(|it| it.error)
                .with_context(|| format!("can't make {name}"))?;
            Ok(format!("Saved {name}. Links: {}. Accounts: {}.", contents.links, contents.accounts))
        })
    }
}

/// Listens from now on for the signals that would otherwise end the program where it stands.
fn interruption() -> Result<impl Future<Output = anyhow::Error>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        anyhow::anyhow!("the backup was interrupted, and nothing was saved")
    })
}
