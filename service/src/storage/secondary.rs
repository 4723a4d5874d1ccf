//! A PostgreSQL database that holds part of an instance's data: a shard, or the statistics. It has the
//! whole schema, so that one list of migrations serves everywhere, and uses a few of the tables.

use std::time::Duration;

use migrations::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};
use serde::{Deserialize, Serialize};

use super::availability::answer_within;
use super::connect::Database;
use super::pool::Pool;
use super::settings::{self, InstanceId, Setting};
use super::sql;

/// A block of visits is about 100 kB, and twice that as text.
const ROWS_AT_ONCE: usize = 200;

#[derive(Clone)]
pub(crate) struct SecondaryDatabase {
    pub(super) database: Database,
    pub pool: Pool,
}

/// Which instance a secondary database belongs to, and as what.
#[derive(PartialEq, Serialize, Deserialize)]
struct Ownership(InstanceId, String);

impl Setting for Ownership {
    const NAME: &str = "annex";
}

impl SecondaryDatabase {
    pub(super) fn new(database: Database, uses_pgbouncer: bool) -> Self {
        Self { pool: database.pool(3, uses_pgbouncer), database }
    }

    pub fn name(&self) -> String {
        self.database.to_string()
    }

    pub async fn ping(&self) -> Result<(), String> {
        answer_within(Duration::from_secs(2), self.pool.execute_unprepared("SELECT 1")).await.map(drop)
    }

    /// Begins a transaction in which it has this release's schema. A database that holds anything else
    /// of Pith's is refused, since its rows would be taken for leftovers. `before` runs if there is work to
    /// do.
    pub async fn open(
        &self,
        instance: InstanceId,
        role: &str,
        before: &str,
    ) -> Result<DatabaseTransaction, DbErr> {
        self.database.probe().await.map_err(|error| DbErr::Custom(error.to_string()))?;
        let txn = self.pool.begin().await?;
        let ownership = Ownership(instance, role.into());
        txn.execute_unprepared(TAKE_TURNS).await?;
        let pending = Migrator::get_pending_migrations_read_only(&txn).await?.len();
        if pending < Migrator::migrations().len() {
            let is_main = settings::get::<InstanceId>(&txn).await?.is_some();
            if is_main || settings::get::<Ownership>(&txn).await?.is_some_and(|held| held != ownership) {
                return Err(DbErr::Custom(
                    "it already holds other data of Pith’s; give it an empty database".into(),
                ));
            }
        }
        if pending > 0 {
            txn.execute_unprepared(before).await?;
            Migrator::up(&txn, None).await?;
        }
        settings::set(&txn, &ownership).await?;
        Ok(txn)
    }
}

/// Copies the rows that meet `which`, and checks that the target then has exactly those. Each table is
/// given with its side's transaction. Returns how many there are.
pub(crate) async fn copy(
    (from, source): (&DatabaseTransaction, &str),
    (to, target): (&DatabaseTransaction, &str),
    which: &str,
) -> Result<u64, DbErr> {
    from.execute_unprepared(&format!(
        "DECLARE copied CURSOR FOR SELECT it::text FROM {source} it WHERE {which}"
    ))
    .await?;
    let insert = format!("INSERT INTO {target} SELECT * FROM unnest($1::text[]::{target}[])");
    let mut count = 0;
    loop {
        let fetch = sql::postgres(format!("FETCH {ROWS_AT_ONCE} FROM copied"), []);
        let rows: Vec<String> = sql::column(&from.query_all_raw(fetch).await?)?;
        if rows.is_empty() {
            break;
        }
        count += rows.len() as u64;
        to.execute_raw(sql::postgres(&insert, [rows.into()])).await?;
    }
    from.execute_unprepared("CLOSE copied").await?;

    let mut digests = Vec::<String>::new();
    for (txn, table) in [(from, source), (to, target)] {
        let sum = "sum(('x' || left(md5(it::text), 15))::bit(60)::bigint)";
        let digest = format!("SELECT concat(count(*), ' ', {sum}) FROM {table} it WHERE {which}");
        digests.push(sql::value(txn.query_one_raw(sql::postgres(digest, [])).await?)?);
    }
    if digests[0] == digests[1] {
        Ok(count)
    } else {
        Err(DbErr::Custom(format!("the copy of {source} differs from it")))
    }
}

pub(super) const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(hashtext('pith migrations'))";
