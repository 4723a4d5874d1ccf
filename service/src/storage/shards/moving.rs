//! Moving keys between shards: close them to writes, copy, verify, swap, and clear up.
//!
//! Only the swap changes what anyone sees, and it is one transaction. Every step before it starts from
//! scratch and every step after it is safe to repeat, so a move can be killed anywhere and run again.

use std::time::Duration;

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};

use super::keys::Keys;
use super::layout::{self, TABLES};
use super::map::{Map, Server};
use super::{ShardError, parse_name};
use crate::error;
use crate::storage::events::{self, Event};
use crate::storage::pool::Pool;
use crate::storage::secondary::copy;
use crate::storage::{Store, sql};

pub(super) const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(hashtext('pith shards'))";
/// While we wait for a table, redirects' lookups wait behind us. It is also less than PostgreSQL waits
/// before it looks for a deadlock, so that we give way and never a user.
pub(super) const IMPATIENT: &str = "SET LOCAL lock_timeout = '400ms';";
const LOCK_NOT_AVAILABLE: &str = "55P03";
const MOST_TRIES: u32 = 100;
/// About as many as are closed to writes at one time, unless one key has more.
const LINKS_PER_STEP: i64 = 100_000;

/// Returns how many links were moved.
pub(crate) async fn move_to(store: &Store, keys: Keys, name: &str) -> Result<u64, ShardError> {
    if !store.is_postgres() {
        return Err(ShardError::NeedsPostgres);
    }
    transfer(store, &take_turn(store).await?, keys, &parse_name(name)?).await
}

/// The turn lasts as long as the transaction, or the process.
pub(super) async fn take_turn(store: &Store) -> Result<DatabaseTransaction, DbErr> {
    let turn = store.begin().await?;
    turn.execute_unprepared(TAKE_TURNS).await?;
    Ok(turn)
}

pub(super) async fn transfer(
    store: &Store,
    turn: &DatabaseTransaction,
    keys: Keys,
    name: &str,
) -> Result<u64, ShardError> {
    let mut moved = 0;
    loop {
        let map = Map::load(store.write()).await?;
        let target =
            map.servers.iter().find(|it| it.name == name).ok_or_else(|| ShardError::Unknown(name.into()))?;
        let Some(source) = map.servers.iter().find(|it| it.name != name && it.keys.overlap(keys)) else {
            return clear_up(store, &map).await.map(|()| moved);
        };
        let source = Side::of(store, source)?;
        let target = Side::of(store, target)?;
        let step: Keys = (source.server.keys & keys).iter().take(source.keys_per_step().await?).collect();
        moved += move_step(store, turn, step, &source, &target).await?;
    }
}

async fn move_step(
    store: &Store,
    turn: &DatabaseTransaction,
    keys: Keys,
    source: &Side<'_>,
    target: &Side<'_>,
) -> Result<u64, ShardError> {
    // Nodes stop trying to write, and the trigger stops any that hasn't heard.
    let txn = store.begin().await?;
    let values = [source.server.id.into(), keys.0.cast_signed().into()];
    txn.execute_raw(sql::postgres("UPDATE shard SET leaving = $2 WHERE id = $1", values)).await?;
    commit(store, txn).await?;
    source.close_to_writes(keys).await?;
    source.run(&source.server.views(source.server.keys & !keys)).await?;

    target.clear_up().await?;
    let copying = async {
        let from = source.db.begin().await?;
        let to = target.db.begin().await?;
        let mut links = 0;
        for table in TABLES {
            let theirs = source.server.table(table);
            let ours = target.server.table(table);
            links = copy((&from, &theirs), (&to, &ours), &format!("shard IN ({})", keys.list())).await?;
            to.execute_unprepared(&format!("ANALYZE {ours}")).await?;
        }
        to.execute_unprepared(&target.server.views(target.server.keys | keys)).await?;
        to.commit().await.map(|()| links)
    };
    let links = copying.await.map_err(|error| target.failed(error))?;

    retry_while_locked(|| async {
        const SWAP: &str = "UPDATE shard SET leaving = leaving & ~$2, \
            keys = CASE id WHEN $1 THEN keys | $2 ELSE keys & ~$2 END";
        let txn = store.begin().await?;
        // The source's rows are about to go, so the centre must be seeing the copy, and no other move be
        // under way.
        if layout::links_seen(&txn, target.server.id, target.server.keys | keys, keys).await? != links {
            return Err(DbErr::Custom("the main database doesn’t see the links that were copied".into()));
        }
        turn.execute_unprepared("SELECT 1").await?;
        txn.execute_raw(sql::postgres(SWAP, [target.server.id.into(), keys.0.cast_signed().into()])).await?;
        txn.execute_unprepared(&format!(
            "{IMPATIENT} \
            {}",
            layout::partitions(&Map::load(&txn).await?)
        ))
        .await?;
        commit(store, txn).await
    })
    .await?;

    // Nodes in its region read it directly, so the old rows mustn't linger.
    let mut now = source.server.clone();
    now.keys = now.keys & !keys;
    Side { server: &now, db: source.db.clone() }.clear_up().await.map(|()| links)
}

/// Also undoes what is left of a move that was killed and not run again.
async fn clear_up(store: &Store, map: &Map) -> Result<(), ShardError> {
    for server in &map.servers {
        Side::of(store, server)?.clear_up().await?;
    }
    let txn = store.begin().await?;
    txn.execute_unprepared("UPDATE shard SET leaving = 0").await?;
    Ok(commit(store, txn).await?)
}

/// Commits a change to the map, with the event that has every node read it again.
pub(crate) async fn commit(store: &Store, txn: DatabaseTransaction) -> Result<(), DbErr> {
    let event = Event::sentence(events::Kind::RulesChanged, "Changed the map of the shards.");
    events::record(&txn, store.now(), vec![event]).await?;
    txn.commit().await?;
    store.reload_topology().await
}

/// Tries again for as long as others hold the tables.
pub(super) async fn retry_while_locked<F: Future<Output = Result<(), DbErr>>>(
    work: impl Fn() -> F,
) -> Result<(), DbErr> {
    for _ in 1..MOST_TRIES {
        match work().await {
            Err(error) if error::has_code(&error, LOCK_NOT_AVAILABLE) => {
                tokio::time::sleep(Duration::from_millis(600)).await
            }
            outcome => return outcome,
        }
    }
    work().await
}

/// One end of a move.
struct Side<'a> {
    server: &'a Server,
    db: Pool,
}

impl<'a> Side<'a> {
    fn of(store: &Store, server: &'a Server) -> Result<Self, DbErr> {
        Ok(Self {
            server,
            db: server.secondary()?.map_or_else(|| store.write().clone(), |secondary| secondary.pool),
        })
    }

    async fn keys_per_step(&self) -> Result<usize, ShardError> {
        const ESTIMATE: &str =
            "SELECT greatest(reltuples, 1)::bigint FROM pg_class WHERE oid = $1::text::regclass";
        let row = self.db.query_one_raw(sql::postgres(ESTIMATE, [self.server.table("url").into()])).await;
        let links: i64 = row.and_then(sql::value).map_err(|error| self.failed(error))?;
        Ok((self.server.keys.len() as i64 * LINKS_PER_STEP / links).max(1) as usize)
    }

    /// Making the trigger waits for the writes that are under way.
    async fn close_to_writes(&self, keys: Keys) -> Result<(), ShardError> {
        self.open_to_writes().await?;
        self.run(
            "CREATE OR REPLACE FUNCTION pith_shard.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF coalesce(NEW.shard, OLD.shard) = ANY (TG_ARGV[0]::smallint[]) THEN
                    RAISE 'this link is being moved to another shard';
                END IF;
                RETURN NULL;
            END $$",
        )
        .await?;
        for table in TABLES.map(|table| self.server.table(table)) {
            let on_any_write = format!("AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW");
            self.run(&format!(
                "CREATE TRIGGER moving {on_any_write} EXECUTE FUNCTION pith_shard.refuse('{{{}}}')",
                keys.list()
            ))
            .await?;
        }
        Ok(())
    }

    async fn open_to_writes(&self) -> Result<(), ShardError> {
        for table in TABLES {
            self.run(&format!("DROP TRIGGER IF EXISTS moving ON {}", self.server.table(table))).await?;
        }
        Ok(())
    }

    /// Leaves it with what the map says that it has, and nothing else.
    async fn clear_up(&self) -> Result<(), ShardError> {
        self.open_to_writes().await?;
        let others = !self.server.keys;
        for table in TABLES.into_iter().filter(|_| !others.is_empty()) {
            self.run(&format!("DELETE FROM {} WHERE shard IN ({})", self.server.table(table), others.list()))
                .await?;
        }
        self.run(&layout::drop_views(self.server.keys)).await
    }

    async fn run(&self, sql: &str) -> Result<(), ShardError> {
        let work = || async {
            let txn = self.db.begin().await?;
            txn.execute_unprepared(&format!("{IMPATIENT} {sql}")).await?;
            txn.commit().await
        };
        retry_while_locked(work).await.map_err(|error| self.failed(error))
    }

    fn failed(&self, error: DbErr) -> ShardError {
        ShardError::At(self.server.name.clone(), error)
    }
}
