use anyhow::Result;
use service::Operator;
use service::features::certificates;
use service::storage::Schema;

use super::database::with_database;
use crate::settings::Storage;

#[derive(clap::Subcommand)]
pub enum Certificate {
    /// Have the server order again, at once, each certificate whose last order failed
    Retry,
}

impl Certificate {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            Ok(match certificates::retry_all(&pith.store, Operator).await? {
                0 => "No order has failed.".into(),
                names => format!("Orders to be tried again: {names}. `pith doctor` says how they went."),
            })
        })
    }
}
