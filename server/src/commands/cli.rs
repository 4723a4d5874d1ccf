use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use super::{
    analytics, backup, certificate, doctor, export, import, journal, key, migrate, ownership, restore, serve,
    shard, shorten, user,
};
use crate::settings::{self, Storage};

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
    /// Check the settings, the database, the journal, the base URL and HTTPS, and say how to mend each fault
    Doctor(Box<serve::Serve>),
    /// Add and delete users, and let them back in
    #[command(subcommand)]
    User(user::User),
    /// Make API keys
    #[command(subcommand)]
    Key(key::Key),
    /// Make a short link and print it
    Shorten(Box<shorten::Shorten>),
    /// Bring in links from another shortener, a spreadsheet or a list
    Import(Box<import::Import>),
    /// Write links to standard output, as data or as redirects for another server
    Export(export::Export),
    /// Save everything to one file, while the server runs
    Backup(backup::Backup),
    /// Load a backup into a SQLite or PostgreSQL database
    Restore(restore::Restore),
    /// Order certificates again
    #[command(subcommand)]
    Certificate(certificate::Certificate),
    /// Rescue the clicks of a server that died
    #[command(subcommand)]
    Journal(journal::Journal),
    /// Give the statistics a PostgreSQL database of their own
    #[command(subcommand)]
    Analytics(analytics::Analytics),
    /// Spread links over several PostgreSQL servers
    #[command(subcommand)]
    Shard(shard::Shard),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    /// Reads the settings file and the command line, and does what they say.
    pub fn main() -> Result<()> {
        let loaded = settings::load_file();
        // Help and completions are for those who can't read the file too.
        let Self { command, storage } =
            Self::try_parse().unwrap_or_else(|error| settings::name_variable(error).exit());
        if !matches!(command, Command::Completions { .. }) {
            loaded.map_err(settings::mark_bad_settings)?;
        }
        if !matches!(command, Command::Doctor(_)) {
            for warning in settings::misspelt(&Self::command()) {
                eprintln!("pith: warning: {warning}");
            }
        }
        let outcome = Self::run(command, &storage);
        ownership::restore_owner(&storage.data_dir);
        outcome
    }

    fn run(command: Command, storage: &Storage) -> Result<()> {
        match command {
            Command::Doctor(serve) => doctor::run(&serve, storage, settings::misspelt(&Self::command())),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "pith", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
            Command::Serve(serve) => serve.run(storage),
            Command::Migrate => migrate::run(storage),
            Command::User(user) => user.run(storage),
            Command::Key(key) => key.run(storage),
            Command::Shorten(shorten) => shorten.run(storage),
            Command::Import(import) => import.run(storage),
            Command::Export(export) => export.run(storage),
            Command::Backup(backup) => backup.run(storage),
            Command::Restore(restore) => restore.run(storage),
            Command::Certificate(certificate) => certificate.run(storage),
            Command::Journal(journal) => journal.run(storage),
            Command::Analytics(analytics) => analytics.run(storage),
            Command::Shard(shard) => shard.run(storage),
        }
    }
}
