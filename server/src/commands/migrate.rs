use anyhow::{Context, Result};
use service::storage::Schema;

use super::database::with_pith;
use crate::settings::Storage;

pub fn run(storage: &Storage) -> Result<()> {
    let config = storage.config()?;
    let done = format!("The database at {} is up to date.", config.database);
    with_pith(config, async |pith| {
        let advice =
            "nothing was upgraded; set PITH_BACKUP_DIR to another disk, or PITH_BACKUP_HOURS=0 to do without";
        pith.back_up_before_upgrade().await.context(advice)?;
        pith.open(Schema::UpgradeEverywhere).await?;
        Ok(done)
    })
}
