use std::path::PathBuf;

use anyhow::Result;
use service::Operator;
use service::features::backup;

use super::database::with_pith;
use super::input::seekable;
use crate::settings::Storage;

#[derive(clap::Args)]
pub struct Restore {
    /// What `pith backup` wrote, or - for standard input
    file: PathBuf,
    /// Restore over a database that is in use, and keep that one
    #[arg(long)]
    replace: bool,
}

impl Restore {
    pub fn run(self, storage: &Storage) -> Result<()> {
        let file = seekable(&self.file)?;
        let config = storage.config()?;
        let place = config.database.to_string();
        with_pith(config, async |pith| {
            let (contents, kept) = match self.replace {
                true => backup::replace(&pith.backups, Operator, file).await?,
                false => (backup::restore(&pith.store, Operator, file).await?, None),
            };
            Ok(format!(
                "{}Restored the backup of {} to {place}. Links: {}. Accounts: {}.",
                kept.map(|kept| format!("The old database is kept as {kept}.\n")).unwrap_or_default(),
                contents.taken_at.in_words(),
                contents.links(),
                contents.accounts()
            ))
        })
    }
}
