use anyhow::Result;
use service::Schema;

use crate::settings::Storage;

pub fn run(storage: &Storage) -> Result<()> {
    let done = format!("The database at {} is up to date.", storage.config()?.database);
    super::with_database(storage, Schema::UpgradeEverywhere, async |_| Ok(done))
}
