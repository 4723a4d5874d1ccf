//! Links spread over several PostgreSQL servers, by the last character of the code.
//!
//! In the main database, `url` and `address` become partitioned tables with one foreign partition for
//! each server, so queries stay as they are and PostgreSQL routes them. Everything else stays central.

mod keys;
mod layout;
mod manage;
mod map;
mod moving;
mod placement;
pub mod regions;

use sea_orm::DbErr;

pub use keys::Keys;
pub(crate) use layout::migrate;
pub use manage::{NewShard, Shard};
pub(crate) use manage::{add, list};
pub(crate) use map::{Map, look};
pub(crate) use moving::move_to;

use crate::error::reason;

#[derive(Debug, thiserror::Error)]
pub enum ShardError {
    #[error("shards need PostgreSQL, and DATABASE_URL is SQLite")]
    NeedsPostgres,
    #[error("a shard’s URL looks like postgres://user:password@host/database")]
    BadUrl,
    #[error("a name or a region has up to 40 letters, digits and hyphens")]
    BadName,
    #[error("give the characters as digits and letters or ranges of them, such as 0-9,a,B")]
    BadCharacters,
    #[error("there is no shard called {0}; see `pith shard list`, or give a URL to add it")]
    Unknown(String),
    #[error("centre is the main database, so it takes no URL")]
    CentreHasUrl,
    #[error("there can be at most 62 shards")]
    TooMany,
    #[error(
        "shards need postgres_fdw; have a superuser run this in the main database: \
         CREATE EXTENSION IF NOT EXISTS \
         postgres_fdw; GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO \"{0}\""
    )]
    NeedsWrapper(String),
    #[error("the shard {} can’t be used: {}", .0, reason(.1))]
    At(String, DbErr),
    #[error("{}", reason(.0))]
    Centre(DbErr),
}

impl From<DbErr> for ShardError {
    fn from(error: DbErr) -> Self {
        Self::Centre(error)
    }
}

/// Of a shard or a region, in lower case.
pub fn parse_name(text: &str) -> Result<String, ShardError> {
    let name = text.trim().to_ascii_lowercase();
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    (is_plain && (1..=40).contains(&name.len())).then_some(name).ok_or(ShardError::BadName)
}

/// The shard that the main database itself becomes.
pub const CENTRE: &str = "centre";
