use anyhow::Result;
use service::storage::Schema;

use super::database::with_database;
use crate::settings::Storage;

pub fn run(storage: &Storage) -> Result<()> {
    let done = format!("The database at {} is up to date.", storage.config()?.database);
    with_database(storage, Schema::UpgradeEverywhere, async |_| Ok(done))
}
