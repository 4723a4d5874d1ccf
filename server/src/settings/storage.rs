//! Where the data is. Every command takes these.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use service::Config;
use service::features::backup::Schedule;
use service::storage::{Database, Topology};

use super::secrets::secret;

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// The folder of the SQLite file, the click journal and the snapshot; each server needs its own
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
    /// Hours between backups; 0 makes none, not even before an upgrade [default: 24 on SQLite, and 0 on
    /// PostgreSQL]
    #[arg(long, env = "PITH_BACKUP_HOURS", global = true, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(..=8_760))]
    backup_hours: Option<u32>,
    /// How many of them are kept
    #[arg(long, env = "PITH_BACKUP_KEEP", default_value_t = 7, global = true, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    backup_keep: u16,
    /// The folder that they go in [default: backups in the data folder]
    #[arg(long, env = "PITH_BACKUP_DIR", global = true, value_name = "FOLDER")]
    backup_dir: Option<PathBuf>,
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
        let usual_hours = if matches!(database, Database::Sqlite(_)) { 24 } else { 0 };
        let usual = Config::new(database, self.data_dir.clone());
        let backups = Schedule {
            every: Duration::from_hours(self.backup_hours.unwrap_or(usual_hours).into()),
            keep: self.backup_keep.into(),
            folder: self.backup_dir.clone().unwrap_or(usual.backups.folder.clone()),
        };
        Ok(Config { topology, backups, ..usual })
    }
}
