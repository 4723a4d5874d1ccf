//! Where the data is. Every command takes these.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::BoolishValueParser;
use service::Config;
use service::storage::{Database, Topology};

use super::secrets::secret;

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// The folder of the SQLite file, the click journal and uploads; each server needs its own
    #[arg(long, env = "PITH_DATA_DIR", default_value = "./data", global = true, value_name = "FOLDER")]
    pub data_dir: PathBuf,
    /// postgres://user:password@host/database, for PostgreSQL 13 or later
    /// [default: SQLite in the data folder]
    #[arg(long, env = "DATABASE_URL", hide_env_values = true, global = true, value_name = "URL")]
    database_url: Option<String>,
    /// A file that holds the database URL
    #[arg(long, env = "DATABASE_URL_FILE", global = true, value_name = "FILE")]
    database_url_file: Option<PathBuf>,
    /// An empty PostgreSQL database for the statistics [default: they are in the main one]
    #[arg(
        long,
        env = "PITH_ANALYTICS_DATABASE_URL",
        hide_env_values = true,
        global = true,
        value_name = "URL"
    )]
    analytics_database_url: Option<String>,
    /// A file that holds that URL
    #[arg(long, env = "PITH_ANALYTICS_DATABASE_URL_FILE", global = true, value_name = "FILE")]
    analytics_database_url_file: Option<PathBuf>,
    /// The databases are behind a PgBouncer that pools transactions, and keeps no prepared statements
    #[arg(long, env = "PITH_PGBOUNCER", global = true, value_parser = BoolishValueParser::new())]
    pgbouncer: bool,
}

impl Storage {
    pub fn config(&self) -> Result<Config> {
        let url = secret("DATABASE_URL", &self.database_url, &self.database_url_file)?;
        let database =
            url.map(|url| url.parse()).transpose()?.unwrap_or_else(|| Database::in_folder(&self.data_dir));
        const ANALYTICS: &str = "PITH_ANALYTICS_DATABASE_URL";
        let analytics = secret(ANALYTICS, &self.analytics_database_url, &self.analytics_database_url_file)?;
        let analytics = analytics.map(|url| url.parse()).transpose().context(ANALYTICS)?;
        let topology = Topology { uses_pgbouncer: self.pgbouncer, analytics, ..Topology::default() };
        topology.check(&database)?;
        Ok(Config { topology, ..Config::new(database, self.data_dir.clone()) })
    }
}
