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
}

impl Restore {
    pub fn run(self, storage: &Storage) -> Result<()> {
        let file = seekable(&self.file)?;
        let config = storage.config()?;
        let place = config.database.to_string();
        with_pith(config, async |pith| {
            let backup::Contents { taken_at, links, accounts } =
                backup::restore(&pith.store, Operator, file).await?;
            Ok(format!(
                "Restored the backup of {} to {place}. Links: {links}. Accounts: {accounts}.",
                taken_at.in_words()
            ))
        })
    }
}
