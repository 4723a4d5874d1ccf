use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use service::Operator;
use service::features::backup;
use service::storage::Schema;
use tempfile::NamedTempFile;

use super::database::with_database;
use super::signals;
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
                backup::save(&pith.store, Operator, stdout().lock()).await?;
                return Ok(String::new());
            }
            let name = self.file.display();
            ensure!(!self.file.exists(), "{name} exists already, and a backup overwrites nothing");
            let stop_requested = signals::stop_requested()?;
            // It takes its name only once it is whole and on the disk.
            let folder = std::path::absolute(&self.file)?.with_file_name("");
            let partial = NamedTempFile::with_prefix_in(".pith-backup-", folder)
                .with_context(|| format!("can't make {name}"))?;
            let contents = tokio::select! {
                biased;
                // Returning removes the part file.
                () = stop_requested => bail!("the backup was interrupted, and nothing was saved"),
                saved = backup::save(&pith.store, Operator, partial.as_file()) => saved?,
            };
            partial.as_file().sync_all()?;
            partial
                .persist_noclobber(&self.file)
                .map_err(|it| it.error)
                .with_context(|| format!("can't make {name}"))?;
            Ok(format!("Saved {name}. Links: {}. Accounts: {}.", contents.links(), contents.accounts()))
        })
    }
}
