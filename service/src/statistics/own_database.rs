//! Statistics in a PostgreSQL database of their own, where single visits are partitioned by UTC day.
//!
//! The main database records that they have moved. Until then nothing is written to the other, and
//! afterwards nothing to the main one, so nodes whose settings differ can't count a click twice.

use std::collections::BTreeSet;
use std::sync::Arc;

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait};
use serde::{Deserialize, Serialize};

use super::{summary, visit};
use crate::clock::DAY;
use crate::storage::settings::{self, Setting};
use crate::storage::{AnalyticsDatabase, OpenError, Store, copy, every_second, sql};
use crate::tasks::{Task, Tasks};
use crate::{Operator, Time};

/// Each table, and those of its rows that are the statistics'.
pub(crate) const TABLES: [(&str, &str); 7] = [
    ("visit", "true"),
    ("summary", "true"),
    ("visitor", "true"),
    ("visitor_salt", "true"),
    ("imported_click", "true"),
    ("journal_position", "reader = 'statistics'"),
    ("setting", "name = 'visits_kept_since'"),
];

/// A unique index must hold the column that partitions, so the key is made anew.
const PARTITION: &str = "
    DO $$ BEGIN IF (SELECT relkind FROM pg_class WHERE oid = 'visit'::regclass) = 'r' THEN
        ALTER TABLE visit RENAME TO whole_visit;
        CREATE TABLE visit (LIKE whole_visit INCLUDING DEFAULTS INCLUDING IDENTITY) PARTITION BY RANGE
        (minute);
        DROP TABLE whole_visit;
        ALTER TABLE visit ADD PRIMARY KEY (id, minute);
        CREATE INDEX visit_by_link ON visit (link_id, minute, id);
        CREATE INDEX visit_by_workspace ON visit (workspace_id, minute, id);
    END IF; END $$";

/// A random number that both databases keep, so that no other is taken for the statistics'.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct HaveMoved(u64);

impl Setting for HaveMoved {
    const NAME: &str = "statistics_have_moved";
}

/// Sees whether it is answering, and the first time, and after each outage, whether it is ready.
pub(crate) async fn look(store: &Store) {
    let Some(own) = store.analytics() else { return };
    let state = async {
        own.secondary.ping().await?;
        if own.availability.get().is_err() && !prepare(store, own).await.map_err(|error| error.to_string())? {
            return Err("the statistics aren’t in it; check its URL, or run `pith analytics move`".into());
        }
        Ok(())
    };
    own.availability.set(format!("the analytics database {}", own.secondary.name()), state.await);
}

/// Gives it the schema, and says whether the statistics are in it.
async fn prepare(store: &Store, own: &AnalyticsDatabase) -> Result<bool, DbErr> {
    let txn = open(store, own).await?;
    let here = settings::get::<HaveMoved>(&txn).await?;
    let in_main = settings::get(store.read()).await?;
    txn.commit().await?;
    if in_main.is_some() {
        return Ok(here == in_main);
    }
    // A new instance needs no command.
    let is_new = summary::Entity::find().one(store.read()).await?.is_none();
    if is_new {
        transfer(store, own).await?;
    }
    Ok(is_new)
}

async fn open(store: &Store, own: &AnalyticsDatabase) -> Result<DatabaseTransaction, DbErr> {
    let instance = store.instance_id.get().ok_or(DbErr::Custom("the main database isn’t open".into()))?;
    let txn = own.secondary.open(*instance, "statistics", "").await?;
    txn.execute_unprepared(PARTITION).await?;
    Ok(txn)
}

/// Returns how many visits were moved, unless that had been done. Clicks wait in the journals meanwhile.
pub async fn move_there(store: &Store, _: Operator) -> Result<Option<u64>, OpenError> {
    let own = store.analytics().ok_or(OpenError::NoAnalytics)?;
    transfer(store, own)
        .await
        .map_err(|error| OpenError::Unreachable(own.secondary.name(), error.to_string()))
}

/// It can be killed and run again: the copy counts only once the main database says so. After a move,
/// moving to another database starts the statistics afresh.
async fn transfer(store: &Store, own: &AnalyticsDatabase) -> Result<Option<u64>, DbErr> {
    let from = store.begin().await?;
    summary::lock(&from).await?;
    let to = open(store, own).await?;
    let moved = HaveMoved(rand::random());
    let in_main = settings::get::<HaveMoved>(&from).await?;
    if in_main.is_some() && in_main == settings::get(&to).await? {
        return Ok(None);
    }
    // Expiry and new salts don't take that lock.
    from.execute_unprepared("LOCK visit, summary, visitor, visitor_salt, imported_click IN SHARE MODE")
        .await?;
    let days = sql::postgres("SELECT DISTINCT minute / 1440 * 86400000 FROM visit", []);
    make_room(&to, BTreeSet::from_iter(sql::column(&from.query_all_raw(days).await?)?)).await?;
    let mut counts = Vec::new();
    for (table, which) in TABLES {
        to.execute_unprepared(&format!("DELETE FROM {table} WHERE {which}")).await?;
        counts.push(copy((&from, table), (&to, table), which).await?);
    }
    to.execute_unprepared(
        "SELECT setval(pg_get_serial_sequence('visit', 'id'), max(id)) FROM visit; ANALYZE visit, summary",
    )
    .await?;
    settings::set(&to, &moved).await?;
    to.commit().await?;

    settings::set(&from, &moved).await?;
    from.execute_unprepared("TRUNCATE visit, summary, visitor, visitor_salt, imported_click").await?;
    from.commit().await.map(|()| Some(counts[0]))
}

/// Readies a transaction that holds the summaries' lock for visits of these UTC days.
pub(super) async fn admit(
    store: &Store,
    txn: &DatabaseTransaction,
    days: BTreeSet<Time>,
) -> Result<(), DbErr> {
    if store.analytics().is_some() {
        make_room(txn, days).await
    } else if store.is_postgres() && settings::get::<HaveMoved>(txn).await?.is_some() {
        Err(DbErr::Custom("the statistics have their own database; set PITH_ANALYTICS_DATABASE_URL".into()))
    } else {
        Ok(())
    }
}

async fn make_room(txn: &DatabaseTransaction, days: BTreeSet<Time>) -> Result<(), DbErr> {
    for day in days {
        let name = partition(day);
        let [start, end] = [day, day.plus(DAY)].map(visit::minute);
        let is_there = format!("SELECT 1 WHERE to_regclass('{name}') IS NOT NULL");
        if txn.query_one_raw(sql::postgres(is_there, [])).await?.is_none() {
            // Attaching, unlike making it in place, doesn't wait for those who are reading.
            let make = format!(
                "CREATE TABLE {name} (LIKE visit); \
                 ALTER TABLE visit ATTACH PARTITION {name} FOR VALUES FROM ({start}) TO ({end})"
            );
            txn.execute_unprepared(&make).await?;
        }
    }
    Ok(())
}

/// Drops the days before one whole, which costs nothing however many visits they had.
pub(super) async fn drop_days_before(store: &Store, day: Time) -> Result<(), DbErr> {
    const OLD: &str = "
        SELECT relname::text FROM pg_inherits JOIN pg_class ON oid = inhrelid
        WHERE inhparent = 'visit'::regclass AND relname < $1";
    if store.analytics().is_some() {
        let db = store.write_statistics();
        let old = db.query_all_raw(sql::postgres(OLD, [partition(day).into()])).await?;
        for name in sql::column::<String>(&old)? {
            let txn = summary::begin(store).await?;
            txn.execute_unprepared(&format!("DROP TABLE IF EXISTS {name}")).await?;
            txn.commit().await?;
        }
    }
    Ok(())
}

fn partition(day: Time) -> String {
    day.timestamp().strftime("visit_%Y%m%d").to_string()
}

pub(crate) fn watch(store: &Arc<Store>, tasks: &Tasks) {
    if store.analytics().is_some() {
        tasks.supervise(Task::Watcher("analytics", 0), store, async |store| {
            every_second(|| look(&store)).await
        });
    }
}
