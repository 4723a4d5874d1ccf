use anyhow::Result;
use service::Operator;
use service::statistics::own_database;
use service::storage::Schema;

use super::database::with_database;
use crate::settings::Storage;

#[derive(clap::Subcommand)]
pub enum Analytics {
    /// Move the statistics to PITH_ANALYTICS_DATABASE_URL; if it is cut short, run it again
    Move,
}

impl Analytics {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            Ok(match own_database::move_there(&pith.store, Operator).await? {
                Some(visits) => format!(
                    "Moved the statistics, with {visits} single visits. Every node now needs the setting."
                ),
                None => "The statistics had already been moved.".into(),
            })
        })
    }
}
