use anyhow::Result;
use service::statistics::counting;
use service::storage::Schema;
use service::{Config, Operator};

use super::database::with_config;
use crate::settings::{GeoIp, Storage};

#[derive(clap::Subcommand)]
pub enum Journal {
    /// Count the clicks in the data folder of a server that isn't running
    Drain(GeoIp),
}

impl Journal {
    pub fn run(self, storage: &Storage) -> Result<()> {
        let Self::Drain(geo_ip) = self;
        with_config(Config { geo_file: geo_ip.open()?, ..storage.config()? }, Schema::Require, async |pith| {
            Ok(match counting::rescue(&pith.redirector, Operator).await? {
                0 => "The journal was already empty.".into(),
                _ => "Every click in the journal has been counted, and it is now empty.".into(),
            })
        })
    }
}
