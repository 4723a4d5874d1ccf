//! The tables, views and foreign servers that shards are made of, all in the schema `pith_shard`.
//!
//! ```text
//! centre   url  →  url_on_ID (foreign)  →  shard   url_KEYS (view)  →  its own url
//! ```
//!
//! A view shows only a fixed set of keys, and is named after them. So rows that are being copied in, or
//! waiting to be deleted, are never seen, and one transaction at the centre moves a key by naming other
//! views. The centre reaches its own rows the same way, so no swap ever has to scan a table.

use std::fmt::Write;

use migrations::{Migrator, MigratorTrait};
use percent_encoding::percent_decode_str;
use sea_orm::sqlx::ConnectOptions;
use sea_orm::sqlx::postgres::PgConnectOptions;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};

use super::keys::Keys;
use super::map::{Map, Server};
use super::{ShardError, moving};
use crate::storage::settings::{self, InstanceId};
use crate::storage::sql;

pub(super) const TABLES: [&str; 2] = ["address", "url"];

impl Server {
    /// The table that really holds its rows. The centre's gave up its name.
    pub(super) fn table(&self, name: &str) -> String {
        if self.url.is_some() { name.into() } else { format!("pith_shard.{name}") }
    }

    pub(super) fn role(&self) -> String {
        format!("shard {}", self.name)
    }

    /// Its views of a set of keys. `postgres_fdw` asks for `ctid` when it plans a change.
    pub(super) fn views(&self, keys: Keys) -> String {
        let view = |table| {
            let rows = self.table(table);
            let list = keys.list();
            format!(
                "CREATE OR REPLACE VIEW pith_shard.{table}_{:x} AS SELECT *, \
                 ctid FROM {rows} WHERE shard IN ({list});",
                keys.0
            )
        };
        let views = TABLES.into_iter().filter(|_| !keys.is_empty()).map(view);
        views.fold("CREATE SCHEMA IF NOT EXISTS pith_shard;".into(), |sql, view| sql + &view)
    }
}

/// All but those of one set of keys.
pub(super) fn drop_views(kept: Keys) -> String {
    format!(
        "DO $$ DECLARE name text; BEGIN
            FOR name IN SELECT viewname FROM pg_views WHERE schemaname = 'pith_shard'
            AND viewname !~ '_{:x}$' LOOP
                EXECUTE format('DROP VIEW pith_shard.%I', name);
            END LOOP;
        END $$;",
        kept.0
    )
}

/// Moves the centre's tables aside, and puts partitioned ones in their place.
pub(super) fn partition_tables(map: &Map) -> String {
    // A plan for any parameters would ask every shard for its estimate, the dead ones too. And a query
    // that waits on a frozen shard should end when its client has given up.
    let mut sql = "
        CREATE SCHEMA IF NOT EXISTS pith_shard;
        DO $$ BEGIN
            EXECUTE format('ALTER DATABASE %I SET plan_cache_mode = force_custom_plan', current_database());
            EXECUTE format('ALTER DATABASE %I SET client_connection_check_interval = 1000',
            current_database());
        END $$;"
        .to_owned();
    for table in TABLES {
        let _ = write!(
            sql,
            "ALTER TABLE {table} SET SCHEMA pith_shard;
             CREATE TABLE {table} (LIKE pith_shard.{table} INCLUDING DEFAULTS) PARTITION BY LIST (shard);"
        );
    }
    let centre = map.servers.iter().filter(|server| server.url.is_none());
    centre.fold(sql, |sql, centre| sql + &centre.views(centre.keys)) + &partitions(map)
}

fn unpartition_tables() -> String {
    let put_back = |table| {
        format!(
            "DROP TABLE {table};
             DO $$ BEGIN EXECUTE format('ALTER TABLE pith_shard.{table} SET SCHEMA %I', current_schema());
             END $$;"
        )
    };
    // A query must not get past these and then wait for a view, through a socket where no deadlock is seen.
    "LOCK address, url;".to_owned() + &drop_views(Keys::default()) + &TABLES.map(put_back).concat()
}

/// Makes the centre's partitions say what the map does.
pub(super) fn partitions(map: &Map) -> String {
    let mut drops = "LOCK address, url;".to_owned();
    let mut creates = String::new();
    for (table, Server { id, keys, .. }) in
        TABLES.iter().flat_map(|table| map.servers.iter().map(move |it| (table, it)))
    {
        let _ = write!(drops, "DROP FOREIGN TABLE IF EXISTS pith_shard.{table}_on_{id};");
        if !keys.is_empty() {
            let _ = write!(
                creates,
                "CREATE FOREIGN TABLE pith_shard.{table}_on_{id} PARTITION OF {table} FOR VALUES IN ({})
                 SERVER pith_shard_{id} OPTIONS (schema_name 'pith_shard', table_name '{table}_{:x}');",
                keys.list(),
                keys.0
            );
        }
    }
    drops + &creates
}

/// Tells the centre how to reach a shard, for the first time or anew, and has it try.
pub(super) async fn add_foreign_server(
    txn: &DatabaseTransaction,
    id: i64,
    at: &PgConnectOptions,
) -> Result<(), DbErr> {
    let quoted = |text: &str| format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''"));
    let url = at.to_url_lossy();
    let password = percent_decode_str(url.password().unwrap_or_default()).decode_utf8_lossy();
    let ssl_mode =
        url.query_pairs().find(|(name, _)| name == "sslmode").map_or("prefer".into(), |(_, mode)| mode);
    let [host, database, ssl_mode, user, password] = [
        at.get_host(),
        at.get_database().unwrap_or(at.get_username()),
        &ssl_mode,
        at.get_username(),
        &password,
    ]
    .map(quoted);
    // The centre keeps no statistics of foreign rows, and without an estimate it would sort them all itself.
    let server = format!(
        "CREATE SERVER IF NOT EXISTS pith_shard_{id} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host '', port '', dbname '', sslmode '', connect_timeout '2', tcp_user_timeout '5000',
            use_remote_estimate 'true', batch_size '250', fetch_size '250');
         ALTER SERVER pith_shard_{id} OPTIONS (SET host {host}, SET port '{}', SET dbname {database},
         SET sslmode {ssl_mode});
         DROP USER MAPPING IF EXISTS FOR CURRENT_USER SERVER pith_shard_{id}",
        at.get_port()
    );
    txn.execute_unprepared(&server).await?;
    // On its own, since PostgreSQL logs the whole text of what fails.
    let login = format!(
        "CREATE USER MAPPING FOR CURRENT_USER SERVER pith_shard_{id} OPTIONS (user {user}, \
         password {password})"
    );
    txn.execute_unprepared(&login).await?;
    count_in(txn, id, ("pg_catalog", "pg_am"), "true").await.map(drop)
}

/// How many of a shard's links with some keys the centre would see, if the shard held `held`.
pub(super) async fn links_seen(
    txn: &DatabaseTransaction,
    id: i64,
    held: Keys,
    keys: Keys,
) -> Result<u64, DbErr> {
    count_in(txn, id, ("pith_shard", &format!("url_{:x}", held.0)), &format!("shard IN ({})", keys.list()))
        .await
}

async fn count_in(
    txn: &DatabaseTransaction,
    id: i64,
    (schema, table): (&str, &str),
    which: &str,
) -> Result<u64, DbErr> {
    let create = format!(
        "CREATE FOREIGN TABLE pith_trial (shard SMALLINT) SERVER pith_shard_{id} OPTIONS (schema_name \
         '{schema}', table_name '{table}')"
    );
    txn.execute_unprepared(&create).await?;
    let count = sql::postgres(format!("SELECT count(*) FROM pith_trial WHERE {which}"), []);
    let count: i64 = sql::value(txn.query_one_raw(count).await?)?;
    txn.execute_unprepared("DROP FOREIGN TABLE pith_trial").await.map(|_| count.unsigned_abs())
}

/// Brings every shard, and then the centre, to this release's schema. Migrations see plain tables.
pub(crate) async fn migrate(txn: &DatabaseTransaction) -> Result<(), ShardError> {
    let is_sharded = sql::postgres("SELECT 1 WHERE to_regclass('pith_shard.url') IS NOT NULL", []);
    if txn.query_one_raw(is_sharded).await?.is_none() {
        return Ok(Migrator::up(txn, None).await?);
    }
    txn.execute_unprepared(moving::TAKE_TURNS).await?;
    let map = Map::load(txn).await?;
    let instance: InstanceId =
        settings::get(txn).await?.ok_or(DbErr::RecordNotFound("the instance’s id".into()))?;
    for server in &map.servers {
        let visit = async {
            let Some(secondary) = server.secondary()? else { return Ok(()) };
            let txn = secondary.open(instance, &server.role(), &drop_views(Keys::default())).await?;
            txn.execute_unprepared(&server.views(server.keys)).await?;
            txn.commit().await
        };
        visit.await.map_err(|error| ShardError::At(server.name.clone(), error))?;
    }
    if !Migrator::get_pending_migrations_read_only(txn).await?.is_empty() {
        txn.execute_unprepared(&unpartition_tables()).await?;
        Migrator::up(txn, None).await?;
        txn.execute_unprepared(&partition_tables(&map)).await?;
    }
    Ok(())
}
