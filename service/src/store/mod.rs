//! The one place that knows which databases there are, and how each is opened and upgraded.

mod annex;
mod connect;
mod lists;
mod pool;
mod replicas;
mod schema;
pub mod shards;
pub(crate) mod sql;
mod topology;
mod valkey;

use std::sync::atomic::AtomicU64;

use arc_swap::ArcSwap;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr};

pub(crate) use annex::{Annex, copy};
pub use connect::Database;
pub(crate) use lists::{among, delete_in_turns, insert_all, with_rows};
pub(crate) use pool::{Pool, Pulse};
pub use schema::{OpenError, Schema};
pub(crate) use sql::has_code;
pub use topology::{Part, Topology};
pub(crate) use topology::{look_once, watch};
pub use valkey::ValkeyUrl;

/// How many shards are asked at once whether they are there.
const PROBES: u32 = 4;

pub(crate) struct Store {
    database: Database,
    writer: Pool,
    reader: Pool,
    resolver: Pool,
    /// For the statistics, when they have no better place.
    spare: Pool,
    /// For asking whether shards are there, which may hang.
    probes: Pool,
    replicas: Vec<replicas::Replica>,
    analytics: Option<Analytics>,
    valkey: Option<valkey::Valkey>,
    region: Option<String>,
    shards: ArcSwap<shards::Map>,
    /// The keys of the shards that aren't answering.
    away: AtomicU64,
    /// Reloads of the shards take turns, so that an older reading never replaces a newer one.
    reloading: tokio::sync::Mutex<()>,
}

/// The statistics' own database.
pub(crate) struct Analytics {
    pub annex: Annex,
    pub pulse: Pulse,
    writer: Pool,
    reader: Pool,
    /// For the small reads that a list of links waits on.
    quick: Pool,
}

impl Store {
    pub fn read(&self) -> &Pool {
        &self.reader
    }

    /// For the reads that redirects depend on, which mustn't wait behind a slow list.
    pub fn resolving(&self) -> &Pool {
        &self.resolver
    }

    /// For a write that is a single statement.
    pub fn write(&self) -> &Pool {
        &self.writer
    }

    pub async fn begin(&self) -> Result<DatabaseTransaction, DbErr> {
        self.writer.begin().await
    }

    /// For reading statistics, which can take long enough to keep a list waiting.
    pub fn statistics(&self) -> &Pool {
        let replica = || self.replicas.iter().map(|replica| &replica.statistics).find(|pool| pool.is_up());
        self.analytics.as_ref().map(|own| &own.reader).or_else(replica).unwrap_or(&self.spare)
    }

    /// For a few rows of statistics.
    pub fn quick_statistics(&self) -> &Pool {
        self.analytics.as_ref().map_or(&self.reader, |own| &own.quick)
    }

    /// For writing statistics, and for the reads that a write depends on.
    pub fn write_statistics(&self) -> &Pool {
        self.analytics.as_ref().map_or(&self.writer, |own| &own.writer)
    }

    pub fn analytics(&self) -> Option<&Analytics> {
        self.analytics.as_ref()
    }

    pub fn region(&self) -> Option<&str> {
        self.region.as_deref()
    }

    pub fn backend(&self) -> DbBackend {
        self.writer.get_database_backend()
    }

    pub fn is_postgres(&self) -> bool {
        self.backend() == DbBackend::Postgres
    }

    /// Lets SQLite fold its write-ahead log into the database file.
    pub async fn close(&self) {
        for pool in [&self.spare, &self.resolver, &self.reader, &self.writer] {
            pool.close().await;
        }
    }
}
