//! The servers besides the main database, and keeping track of which are answering.

use std::sync::Arc;

use super::availability::every_second;
use super::connect::Database;
use super::open_error::OpenError;
use super::valkey::ValkeyUrl;
use super::{Store, shards};
use crate::tasks::{Task, Tasks};

/// By default there are none.
#[derive(Clone, Default)]
pub struct Topology {
    /// The databases are behind PgBouncer, or another pooler of transactions.
    pub uses_pgbouncer: bool,
    pub replicas: Vec<Database>,
    pub analytics: Option<Database>,
    pub valkey: Option<ValkeyUrl>,
    /// This node's.
    pub region: Option<String>,
}

/// One of those servers, as this node sees it.
#[derive(Clone, Debug)]
pub struct Part {
    pub role: &'static str,
    pub name: String,
    /// Why it isn't in use, if it isn't.
    pub state: Result<(), String>,
}

impl Topology {
    pub fn check(&self, main: &Database) -> Result<(), OpenError> {
        let is_sqlite = |database: &Database| matches!(database, Database::Sqlite(_));
        let settings = [
            ("PITH_PGBOUNCER", self.uses_pgbouncer, false),
            ("PITH_REPLICA_URLS", !self.replicas.is_empty(), self.replicas.iter().any(is_sqlite)),
            ("PITH_ANALYTICS_DATABASE_URL", self.analytics.is_some(), self.analytics.iter().any(is_sqlite)),
            ("PITH_VALKEY_URL", self.valkey.is_some(), false),
            ("PITH_REGION", self.region.is_some(), false),
        ];
        let unfit = settings
            .into_iter()
            .find(|(_, is_set, names_sqlite)| *is_set && (*names_sqlite || is_sqlite(main)));
        unfit.map_or(Ok(()), |(name, ..)| Err(OpenError::NeedsPostgres(name)))
    }
}

impl Store {
    /// Whether links can be read from somewhere that may not have heard of the latest edits.
    pub(crate) fn has_copies(&self) -> bool {
        self.valkey.is_some() || !self.replicas.is_empty()
    }

    pub(crate) fn parts(&self) -> Vec<Part> {
        let part = |role, name: String, state| Part { role, name, state };
        let replicas = self.replicas.iter().map(|it| part("Replica", it.name.clone(), it.availability.get()));
        let valkey = self.valkey.iter().map(|it| part("Valkey", it.url.to_string(), it.availability.get()));
        let analytics =
            self.analytics.iter().map(|it| part("Statistics", it.secondary.name(), it.availability.get()));
        let map = self.shards.load();
        let shards = map
            .servers
            .iter()
            .filter(|it| !it.keys.is_empty())
            .map(|it| part("Shard", it.to_string(), it.availability.get()));
        replicas.chain(valkey).chain(analytics).chain(shards).collect()
    }
}

/// Each has a task of its own, so that one that hangs doesn't hide another's return.
pub(crate) fn watch(store: &Arc<Store>, tasks: &Tasks) {
    for place in 0..store.replicas.len() {
        tasks.supervise(Task::Watcher("replica", place), store, move |store| async move {
            every_second(|| store.replicas[place].look(&store)).await
        });
    }
    if store.valkey.is_some() {
        tasks.supervise(Task::Watcher("valkey", 0), store, async |store| {
            every_second(|| store.look_at_valkey()).await
        });
    }
    if store.is_postgres() {
        tasks.supervise(Task::Watcher("shard", 0), store, async |store| {
            every_second(|| shards::look(&store)).await
        });
    }
}

/// For a command, which has no watchers. The analytics database is only asked, and not made ready.
pub(crate) async fn look_once(store: &Store) -> Vec<Part> {
    for replica in &store.replicas {
        replica.look(store).await;
    }
    store.look_at_valkey().await;
    shards::look(store).await;
    if let Some(own) = &store.analytics {
        own.availability.set(own.secondary.name(), own.secondary.ping().await);
    }
    store.parts()
}
