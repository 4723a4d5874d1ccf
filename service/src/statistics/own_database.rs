//! Statistics in a PostgreSQL database of their own.
//!
//! The main database records that they have moved. Until then nothing is written to the other, and
//! afterwards nothing to the main one, so nodes whose settings differ can't count a click twice.

use std::sync::Arc;

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait};
use serde::{Deserialize, Serialize};

use super::{blocks, summary, upgrade};
use crate::Operator;
use crate::storage::settings::{self, Setting};
use crate::storage::{AnalyticsDatabase, OpenError, Store, copy, every_second, sql};
use crate::tasks::{Task, Tasks};

/// Each table, and those of its rows that are the statistics'.
pub(crate) const TABLES: [(&str, &str); 9] = [
    ("visit_block", "true"),
    ("visit_row", "true"),
    ("summary", "true"),
    ("visitor_node", "true"),
    ("visitor_row", "true"),
    ("visitor_salt", "true"),
    ("imported_click", "true"),
    ("journal_position", "reader = 'statistics'"),
    ("setting", "name IN ('visits_kept_since', 'last_visit')"),
];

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
    let is_new = summary::Entity::find().one(store.read()).await?.is_none()
        && blocks::Entity::find().one(store.read()).await?.is_none();
    if is_new {
        transfer(store, own).await?;
    }
    Ok(is_new)
}

async fn open(store: &Store, own: &AnalyticsDatabase) -> Result<DatabaseTransaction, DbErr> {
    let instance = store.instance_id.get().ok_or(DbErr::Custom("the main database isn’t open".into()))?;
    own.secondary.open(*instance, "statistics", "").await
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
    const WHOLE_TABLES: &str = "visit_block, summary, visitor_node, visitor_salt, imported_click";
    from.execute_unprepared(&format!("LOCK {WHOLE_TABLES} IN SHARE MODE")).await?;
    upgrade::convert_all(&from).await?;
    for (table, which) in TABLES {
        to.execute_unprepared(&format!("DELETE FROM {table} WHERE {which}")).await?;
        copy((&from, table), (&to, table), which).await?;
    }
    to.execute_unprepared(
        "SELECT setval(pg_get_serial_sequence('visit_block', 'id'), max(id)) FROM visit_block;
         ANALYZE visit_block, summary",
    )
    .await?;
    let count = sql::postgres("SELECT CAST(coalesce(sum(visits), 0) AS BIGINT) FROM visit_block", []);
    let visits: i64 = sql::value(to.query_one_raw(count).await?)?;
    settings::set(&to, &moved).await?;
    to.commit().await?;

    settings::set(&from, &moved).await?;
    from.execute_unprepared(&format!("TRUNCATE {WHOLE_TABLES}")).await?;
    from.commit().await.map(|()| Some(visits.unsigned_abs()))
}

/// Refuses a transaction in the main database, once the statistics have left it.
pub(super) async fn admit(store: &Store, txn: &DatabaseTransaction) -> Result<(), DbErr> {
    if store.analytics().is_none() && store.is_postgres() && settings::get::<HaveMoved>(txn).await?.is_some()
    {
        Err(DbErr::Custom("the statistics have their own database; set PITH_ANALYTICS_DATABASE_URL".into()))
    } else {
        Ok(())
    }
}

pub(crate) fn watch(store: &Arc<Store>, tasks: &Tasks) {
    if store.analytics().is_some() {
        tasks.supervise(Task::Watcher("analytics", 0), store, async |store| {
            every_second(|| look(&store)).await
        });
    }
}
