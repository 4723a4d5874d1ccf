//! The databases and the data folder, and what every layer keeps in them: events, jobs, settings and limits.

mod availability;
mod connect;
mod data_folder;
pub mod disk;
pub(crate) mod events;
mod idling;
pub mod jobs;
mod limiter;
mod link_settings;
mod lists;
mod local;
pub(crate) mod nodes;
mod open_error;
pub(crate) mod paging;
mod pool;
mod replicas;
mod schema;
mod secondary;
pub(crate) mod settings;
pub mod shards;
pub(crate) mod sql;
mod topology;
mod valkey;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwap;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr};
use tokio::sync::Notify;

use availability::Availability;
pub(crate) use availability::every_second;
pub use connect::Database;
pub(crate) use data_folder::{DataFolder, private};
pub use idling::{Idling, Term};
pub(crate) use limiter::{Limit, Limiter, Throttle};
pub use link_settings::{LinkSettings, Placement};
pub(crate) use lists::{
    among, delete_in_turns, delete_in_turns_of, insert_all, make_room_for_many_rows, with_rows,
};
pub(crate) use local::{LocalLines, Origin};
pub use open_error::OpenError;
pub(crate) use pool::{Moment, Pool};
use replicas::Replica;
pub use schema::Schema;
use secondary::SecondaryDatabase;
pub(crate) use secondary::copy;
use settings::InstanceId;
pub use topology::{Part, Topology};
pub(crate) use topology::{look_once, watch};
use valkey::Valkey;
pub use valkey::ValkeyUrl;

use crate::{Clock, Time};

/// How many shards are asked at once whether they are there.
const PROBES: u32 = 4;

pub struct Store {
    clock: Clock,
    pub(crate) data_folder: Arc<DataFolder>,
    local: local::LocalFiles,
    pub(crate) instance_id: OnceLock<InstanceId>,
    pub(crate) link_settings: ArcSwap<LinkSettings>,
    /// This process is a server, and has opened the database.
    has_started: AtomicBool,
    is_answering: AtomicBool,
    generation: AtomicU64,
    jobs_waiting: Notify,
    database: Database,
    writer: Pool,
    reader: Pool,
    resolver: Pool,
    /// For the statistics, when they have no better place.
    spare: Pool,
    /// For asking whether shards are there, which may hang.
    probes: Pool,
    replicas: Vec<replicas::Replica>,
    analytics: Option<AnalyticsDatabase>,
    valkey: Option<Arc<valkey::Valkey>>,
    region: Option<String>,
    shards: ArcSwap<shards::Map>,
    /// The keys of the shards that aren't answering.
    away: AtomicU64,
    /// Reloads of the shards take turns, so that an older reading never replaces a newer one.
    reloading: tokio::sync::Mutex<()>,
}

/// The statistics' own database.
pub(crate) struct AnalyticsDatabase {
    pub secondary: SecondaryDatabase,
    pub availability: Availability,
    writer: Pool,
    reader: Pool,
    /// For the small reads that a list of links waits on.
    quick: Pool,
}

impl Store {
    pub(crate) fn new(
        database: Database,
        Topology { uses_pgbouncer, replicas, analytics, valkey, region }: Topology,
        data_folder: DataFolder,
        clock: Clock,
    ) -> Self {
        let sizes = if matches!(database, Database::Sqlite(_)) { [3, 2, 2, 1] } else { [5, 3, 3, PROBES] };
        let [reader, resolver, spare, probes] = sizes.map(|size| database.pool(size, uses_pgbouncer));
        let replica = |at: Database| Replica::new(at.to_string(), || at.pool(3, uses_pgbouncer), &spare);
        let analytics = analytics.map(|at| {
            let availability = Availability::default();
            let [writer, reader, quick] =
                [3, 3, 2].map(|size| at.pool(size, uses_pgbouncer).only_while(&availability));
            AnalyticsDatabase {
                secondary: SecondaryDatabase::new(at, uses_pgbouncer),
                availability,
                writer,
                reader,
                quick,
            }
        });
        Self {
            clock,
            data_folder: Arc::new(data_folder),
            local: Default::default(),
            instance_id: OnceLock::new(),
            link_settings: ArcSwap::default(),
            has_started: false.into(),
            is_answering: true.into(),
            generation: 0.into(),
            jobs_waiting: Notify::new(),
            writer: database.writer(uses_pgbouncer),
            replicas: replicas.into_iter().map(replica).collect(),
            valkey: valkey.map(Valkey::new).map(Arc::new),
            shards: Default::default(),
            away: Default::default(),
            reloading: Default::default(),
            database,
            reader,
            resolver,
            spare,
            probes,
            analytics,
            region,
        }
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn link_settings(&self) -> Arc<LinkSettings> {
        self.link_settings.load_full()
    }

    /// For this process only.
    pub fn use_link_settings(&self, settings: LinkSettings) {
        self.link_settings.store(Arc::new(settings));
    }

    /// A file with no name, in the data folder, since the system's temporary one is often memory.
    pub fn scratch_file(&self) -> std::io::Result<std::fs::File> {
        self.data_folder.scratch_file()
    }

    /// Whether this is a server that has opened its database. It stays so through an outage.
    pub fn has_started(&self) -> bool {
        self.has_started.load(Relaxed)
    }

    pub(crate) fn mark_started(&self) {
        self.has_started.store(true, Relaxed);
    }

    /// Whether the last reading of the events succeeded.
    pub(crate) fn is_answering(&self) -> bool {
        self.is_answering.load(Relaxed)
    }

    pub(crate) fn set_answering(&self, is_answering: bool) {
        self.is_answering.store(is_answering, Relaxed);
    }

    /// Whether this is a server whose database is answering.
    pub fn is_up(&self) -> bool {
        self.has_started() && self.is_answering()
    }

    /// Rises with each change that this node commits to who may do what. What was read in an earlier
    /// generation is out of date.
    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    pub(crate) fn next_generation(&self) {
        self.generation.fetch_add(1, SeqCst);
    }

    /// For jobs that have just been committed, which would otherwise wait for the next poll.
    pub(crate) fn wake_jobs(&self) {
        self.jobs_waiting.notify_one();
    }

    pub(crate) fn read(&self) -> &Pool {
        &self.reader
    }

    /// On PostgreSQL, for a write that commits while its caller's transaction stays open. The writers'
    /// connections may all be waiting for that transaction.
    pub(crate) fn write_apart(&self) -> &Pool {
        &self.reader
    }

    /// For the reads that redirects depend on, which mustn't wait behind a slow list.
    pub(crate) fn resolving(&self) -> &Pool {
        &self.resolver
    }

    /// For a write that is a single statement.
    pub(crate) fn write(&self) -> &Pool {
        &self.writer
    }

    pub(crate) async fn begin(&self) -> Result<DatabaseTransaction, DbErr> {
        self.writer.begin().await
    }

    /// For reading statistics, which can take long enough to keep a list waiting.
    pub(crate) fn statistics(&self) -> &Pool {
        let replica = || self.replicas.iter().map(|replica| &replica.statistics).find(|pool| pool.is_up());
        self.analytics.as_ref().map(|own| &own.reader).or_else(replica).unwrap_or(&self.spare)
    }

    /// For a few rows of statistics.
    pub(crate) fn quick_statistics(&self) -> &Pool {
        self.analytics.as_ref().map_or(&self.reader, |own| &own.quick)
    }

    /// For writing statistics, and for the reads that a write depends on.
    pub(crate) fn write_statistics(&self) -> &Pool {
        self.analytics.as_ref().map_or(&self.writer, |own| &own.writer)
    }

    pub(crate) fn analytics(&self) -> Option<&AnalyticsDatabase> {
        self.analytics.as_ref()
    }

    pub(crate) fn region(&self) -> Option<&str> {
        self.region.as_deref()
    }

    pub(crate) fn backend(&self) -> DbBackend {
        self.writer.get_database_backend()
    }

    pub(crate) fn sqlite_file(&self) -> Option<&Path> {
        if let Database::Sqlite(path) = &self.database { Some(path) } else { None }
    }

    /// Another database, with the same data folder and clock.
    pub(crate) fn on_sqlite_file(&self, path: PathBuf) -> Self {
        let data_folder = DataFolder::new(self.data_folder.path.clone());
        Self::new(Database::Sqlite(path), Topology::default(), data_folder, self.clock.clone())
    }

    pub(crate) fn is_postgres(&self) -> bool {
        self.backend() == DbBackend::Postgres
    }

    /// Lets SQLite fold its write-ahead log into the database file.
    pub(crate) async fn close(&self) {
        for pool in [&self.spare, &self.resolver, &self.reader, &self.writer] {
            pool.close().await;
        }
    }
}
