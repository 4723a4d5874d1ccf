//! Which server holds which keys, and which are answering.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use sea_orm::{ConnectionTrait, DbErr, FromQueryResult};

use super::keys::Keys;
use super::regions;
use crate::storage::availability::{Availability, answer_within};
use crate::storage::connect::Database;
use crate::storage::pool::Pool;
use crate::storage::secondary::SecondaryDatabase;
use crate::storage::{PROBES, Store, sql};

const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// It has no servers until the first shard is added.
#[derive(Default)]
pub(crate) struct Map {
    pub(in crate::storage) servers: Vec<Server>,
    /// Being copied to another server, and so closed to writes.
    pub(super) moving: Keys,
    /// By destination domain.
    pub(super) regions: HashMap<String, String>,
}

#[derive(Clone)]
pub(crate) struct Server {
    pub id: i64,
    pub name: String,
    /// The centre has none.
    pub url: Option<String>,
    pub region: Option<String>,
    pub keys: Keys,
    pub availability: Availability,
    direct_url: Option<String>,
    /// This node's own connections, if it is in this node's region.
    direct: Option<Pool>,
}

#[derive(FromQueryResult)]
struct Row {
    id: i64,
    name: String,
    url: Option<String>,
    direct_url: Option<String>,
    region: Option<String>,
    keys: i64,
    leaving: i64,
}

impl Server {
    pub fn secondary(&self) -> Result<Option<SecondaryDatabase>, DbErr> {
        let database = self.url.as_ref().map(|url| url.parse()).transpose();
        Ok(database
            .map_err(|error| DbErr::Custom(format!("{error}")))?
            .map(|it| SecondaryDatabase::new(it, false)))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.name,
            self.region.as_ref().map(|region| format!(" in {region}")).unwrap_or_default()
        )
    }
}

impl Map {
    /// Migrations read this before they run, so these columns can never change.
    pub(super) async fn load(db: &impl ConnectionTrait) -> Result<Self, DbErr> {
        const ALL: &str = "SELECT id, name, url, direct_url, region, keys, leaving FROM shard ORDER BY id";
        let mut map = Self::default();
        for row in Row::find_by_statement(sql::postgres(ALL, [])).all(db).await? {
            let Row { id, name, url, direct_url, region, keys, leaving } = row;
            let keys = Keys(keys.cast_unsigned());
            let availability = Availability::up();
            map.moving = map.moving | Keys(leaving.cast_unsigned());
            map.servers.push(Server { id, name, url, region, keys, availability, direct_url, direct: None });
        }
        Ok(map)
    }
}

impl Store {
    pub(crate) async fn reload_topology(&self) -> Result<(), DbErr> {
        if !self.is_postgres() {
            return Ok(());
        }
        let _turn = self.reloading.lock().await;
        let mut map = Map::load(self.read()).await?;
        let old = self.shards.load_full();
        map.regions = regions::load(self.read()).await?;
        for server in &mut map.servers {
            let known = old.servers.iter().find(|known| known.id == server.id);
            server.availability = known.map_or_else(Availability::up, |known| known.availability.clone());
            if server.region.is_some() && server.region == self.region {
                let kept = known
                    .filter(|it| (&it.url, &it.direct_url) == (&server.url, &server.direct_url))
                    .and_then(|it| it.direct.clone());
                let url = server.direct_url.as_ref().or(server.url.as_ref());
                server.direct = kept.or_else(|| Some(url?.parse::<Database>().ok()?.pool(3, false)));
            }
        }
        if old.servers.is_empty() && !map.servers.is_empty() {
            [&self.writer, &self.reader, &self.resolver, &self.spare].into_iter().for_each(Pool::renew);
        }
        self.shards.store(Arc::new(map));
        Ok(())
    }

    pub(crate) fn is_sharded(&self) -> bool {
        !self.shards.load().servers.is_empty()
    }

    /// A time limit that suits one data centre, made longer if a query can cross oceans a dozen times.
    pub(crate) fn allow_for_distance(&self, limit: Duration) -> Duration {
        if self.shards.load().servers.iter().any(|server| server.region.is_some()) {
            limit * 4
        } else {
            limit
        }
    }

    /// The keys whose shards are answering. Unsharded, that is all of them.
    pub(crate) fn reachable(&self) -> Keys {
        !Keys(self.away.load(Relaxed))
    }

    /// Fails at once for a shard that is away. One that has frozen would hold the connection, and its locks.
    pub(crate) fn reach(&self, keys: Keys) -> Result<(), DbErr> {
        self.reachable().require(keys)
    }

    pub(crate) fn writable(&self) -> Keys {
        self.reachable() & !self.shards.load().moving
    }

    /// The shard of a spelling, with all its keys, if it is in this node's region.
    pub(crate) fn local_shard(&self, spelling: &str) -> Option<(Pool, Keys)> {
        self.region.as_ref()?;
        let map = self.shards.load();
        let server = map.servers.iter().find(|server| server.keys.overlap(Keys::of(spelling)))?;
        Some((server.direct.clone()?, server.keys))
    }

    /// After a failure, says whether a shard has gone or begun to move, so that trying again may work.
    pub(crate) async fn have_shards_changed(&self, writable: Keys) -> bool {
        if self.is_sharded() && self.reload_topology().await.is_ok() {
            look(self).await;
        }
        self.writable() != writable
    }
}

/// Asks through the main database, since that is the way that queries go.
pub(crate) async fn look(store: &Store) {
    let map = store.shards.load_full();
    let longest_wait = store.allow_for_distance(LONGEST_WAIT);
    let ask = async |place: usize| {
        let server = &map.servers[place];
        let probe = format!(
            "SET LOCAL statement_timeout = {}; SELECT 1 FROM pith_shard.address_on_{} WHERE domain_id = 0",
            longest_wait.as_millis() - 500,
            server.id
        );
        let state = answer_within(longest_wait, store.probes.execute_unprepared(&probe)).await.map(drop);
        // The error has the server's address, and can differ each time.
        server.availability.set(
            format!("the shard {}", server.name),
            state.clone().map_err(|_| "it isn’t answering".into()),
        );
        if state.is_ok() { 0 } else { server.keys.0 }
    };
    let in_use: Vec<_> =
        (0..map.servers.len()).filter(|place| !map.servers[*place].keys.is_empty()).collect();
    let away: Vec<_> = stream::iter(in_use).map(ask).buffer_unordered(PROBES as usize).collect().await;
    store.away.store(away.into_iter().fold(0, |all, keys| all | keys), Relaxed);

    // A visitor has no time to wait for a new connection.
    for direct in map.servers.iter().filter_map(|server| server.direct.as_ref()) {
        let _ = answer_within(LONGEST_WAIT, direct.execute_unprepared("SELECT 1")).await;
    }
}
