//! The command line: `cli` lists the commands, and each has a file.

mod analytics;
mod backup;
mod certificate;
mod cli;
mod database;
mod doctor;
mod export;
mod import;
mod input;
mod journal;
mod key;
mod migrate;
mod ownership;
mod restore;
mod serve;
mod shard;
mod shorten;
mod signals;
mod sockets;
mod user;

pub use cli::Cli;
