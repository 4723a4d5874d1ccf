//! The servers besides the main database, and keeping track of which are answering.

use std::time::Duration;

use super::{Database, OpenError, Store, ValkeyUrl, shards};
use crate::Pith;
use crate::supervisor::Task;

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// By default there are none.
#[derive(Clone, Default)]
pub struct Topology {
    /// The databases are behind PgBouncer, or another pooler of transactions.
    pub is_bounced: bool,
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
            ("PITH_PGBOUNCER", self.is_bounced, false),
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
    pub fn has_copies(&self) -> bool {
        self.valkey.is_some() || !self.replicas.is_empty()
    }

    pub fn parts(&self) -> Vec<Part> {
        let part = |role, name: String, state| Part { role, name, state };
        let replicas = self.replicas.iter().map(|it| part("Replica", it.name.clone(), it.pulse.get()));
        let valkey = self.valkey.iter().map(|it| part("Valkey", it.url.to_string(), it.pulse.get()));
        let analytics = self.analytics.iter().map(|it| part("Statistics", it.annex.name(), it.pulse.get()));
        let map = self.shards.load();
        let shards = map
            .servers
            .iter()
            .filter(|it| !it.keys.is_empty())
            .map(|it| part("Shard", it.to_string(), it.pulse.get()));
        replicas.chain(valkey).chain(analytics).chain(shards).collect()
    }
}

/// Each has a task of its own, so that one that hangs doesn't hide another's return.
pub(crate) fn watch(pith: &Pith) {
    fn every_second<F>(pith: &Pith, task: Task, look: impl Fn(Pith) -> F + Copy + Send + Sync + 'static)
    where
        F: Future<Output = ()> + Send,
    {
        pith.supervise(task, move |pith| async move {
            loop {
                look(pith.clone()).await;
                tokio::time::sleep(LOOK_EVERY).await;
            }
        });
    }
    for place in 0..pith.store.replicas.len() {
        every_second(pith, Task::Watcher("replica", place), move |pith| async move {
            pith.store.replicas[place].look(&pith).await
        });
    }
    if pith.store.valkey.is_some() {
        every_second(
            pith,
            Task::Watcher("valkey", 0),
            |pith| async move { pith.store.look_at_valkey().await },
        );
    }
    if pith.store.analytics.is_some() {
        every_second(pith, Task::Watcher("analytics", 0), |pith| async move {
            crate::stats::own_database::look(&pith).await
        });
    }
    if pith.store.is_postgres() {
        every_second(pith, Task::Watcher("shard", 0), |pith| async move { shards::look(&pith.store).await });
    }
}

/// For a command, which has no watchers. The analytics database is only asked, and not made ready.
pub(crate) async fn look_once(pith: &Pith) -> Vec<Part> {
    for replica in &pith.store.replicas {
        replica.look(pith).await;
    }
    pith.store.look_at_valkey().await;
    shards::look(&pith.store).await;
    if let Some(own) = &pith.store.analytics {
        own.pulse.set(own.annex.name(), own.annex.ping().await);
    }
    pith.store.parts()
}

/// The outcome of a look at a server, as its pulse keeps it.
pub(super) async fn answer_within<T, E: ToString>(
    limit: Duration,
    question: impl Future<Output = Result<T, E>>,
) -> Result<T, String> {
    let answer = tokio::time::timeout(limit, question).await.map_err(|_| "it isn’t answering")?;
    answer.map_err(|error| error.to_string())
}
