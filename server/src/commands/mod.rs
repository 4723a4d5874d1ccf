//! The command line: a file per command.

mod analytics;
mod journal;
mod key;
mod migrate;
mod serve;
mod shard;
mod shorten;
mod user;

use std::io::Write;

use anyhow::Result;
use clap::{Parser, Subcommand};
use service::{Config, Pith, Schema};

use crate::settings::Storage;

/// A self-hosted URL shortener
#[derive(Parser)]
#[command(name = "pith", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server, creating or upgrading the database first
    Serve(Box<serve::Serve>),
    /// Create or upgrade the database, and stop
    Migrate,
    /// Add users, and let them back in
    #[command(subcommand)]
    User(user::User),
    /// Make API keys
    #[command(subcommand)]
    Key(key::Key),
    /// Make a short link and print it
    Shorten(Box<shorten::Shorten>),
    /// Rescue the clicks of a server that died
    #[command(subcommand)]
    Journal(journal::Journal),
    /// Give the statistics a PostgreSQL database of their own
    #[command(subcommand)]
    Analytics(analytics::Analytics),
    /// Spread links over several PostgreSQL servers
    #[command(subcommand)]
    Shard(shard::Shard),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let storage = &self.storage;
        match self.command {
            Command::Serve(serve) => serve.run(storage),
            Command::Migrate => migrate::run(storage),
            Command::User(user) => user.run(storage),
            Command::Key(key) => key.run(storage),
            Command::Shorten(shorten) => shorten.run(storage),
            Command::Journal(journal) => journal.run(storage),
            Command::Analytics(analytics) => analytics.run(storage),
            Command::Shard(shard) => shard.run(storage),
        }
    }
}

/// Opens the database for one piece of work, and prints the line that it returns.
fn with_database(
    storage: &Storage,
    schema: Schema,
    work: impl AsyncFnOnce(&Pith) -> Result<String>,
) -> Result<()> {
    with_config(storage.config()?, schema, work)
}

fn with_config(
    config: Config,
    schema: Schema,
    work: impl AsyncFnOnce(&Pith) -> Result<String>,
) -> Result<()> {
    let line = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let pith = Pith::new(config);
        pith.open(schema).await?;
        let line = work(&pith).await;
        pith.stop().await;
        line
    });
    Ok(writeln!(std::io::stdout(), "{}", line?)?)
}
