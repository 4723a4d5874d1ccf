//! Adding shards, and listing them.

use std::cmp::Reverse;

use sea_orm::sqlx::postgres::PgConnectOptions;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};

use super::keys::Keys;
use super::map::Map;
use super::moving::{self, commit, retry_while_locked};
use super::{CENTRE, ShardError, layout, parse_name};
use crate::error;
use crate::storage::connect::Database;
use crate::storage::secondary::SecondaryDatabase;
use crate::storage::{Store, sql};

const MOST_SHARDS: usize = 62;

/// For a shard that exists, this changes what is given and finishes what was left undone.
#[derive(Clone, Debug, Default)]
pub struct NewShard {
    pub name: String,
    /// As the main database and commands reach it.
    pub url: Option<String>,
    /// As the nodes of its region do, if that differs.
    pub direct_url: Option<String>,
    pub region: Option<String>,
    /// By default, an equal share.
    pub keys: Option<Keys>,
}

#[derive(Clone, Debug)]
pub struct Shard {
    pub name: String,
    /// Without its password.
    pub place: String,
    pub region: Option<String>,
    pub keys: Keys,
    /// Those of its keys that a move has closed to writes.
    pub leaving: Keys,
    /// Unless it isn't answering.
    pub links: Option<i64>,
}

/// Returns how many links were moved to it.
pub(crate) async fn add(store: &Store, new: NewShard) -> Result<u64, ShardError> {
    let Database::Postgres(centre) = &store.database else { return Err(ShardError::NeedsPostgres) };
    let name = parse_name(&new.name)?;
    let region = new.region.as_deref().map(parse_name).transpose()?;
    new.direct_url.as_deref().map(parse_url).transpose()?;
    let turn = moving::take_turn(store).await?;

    let map = Map::load(store.write()).await?;
    let known = map.servers.iter().find(|server| server.name == name);
    let is_same_place = known.is_none_or(|server| server.url == new.url);
    let failed = |error| ShardError::At(name.clone(), error);
    let at = match (known, &new.url) {
        (None, None) => return Err(ShardError::Unknown(name)),
        (_, Some(_)) if name == CENTRE => return Err(ShardError::CentreHasUrl),
        (None, Some(_)) if map.servers.len() >= MOST_SHARDS => return Err(ShardError::TooMany),
        (Some(_), None) if name == CENTRE => Some(loopback(store.write(), centre).await?),
        (Some(_), None) => None,
        (_, Some(url)) => {
            let at = parse_url(url)?;
            let instance = *store.instance_id.get().expect("the database is open");
            let secondary = SecondaryDatabase::new(Database::Postgres(at.clone().into()), false);
            let prepared = secondary.open(instance, &format!("shard {name}"), "").await.map_err(failed)?;
            prepared.commit().await.map_err(failed)?;
            Some(at)
        }
    };
    if map.servers.is_empty() {
        const NOT_PERMITTED: &str = "42501";
        retry_while_locked(|| become_centre(store, centre)).await.map_err(|error| {
            match error::has_code(&error, NOT_PERMITTED) {
                true => ShardError::NeedsWrapper(centre.get_username().into()),
                false => error.into(),
            }
        })?;
    }
    let txn = store.begin().await?;
    if let Some(at) = &at {
        let id = register(&txn, &name, new.url.as_deref(), at, Keys::default()).await.map_err(failed)?;
        // A new address must lead to the same links, and not to an empty database.
        if let Some(keys) = known.map(|server| server.keys).filter(|keys| !keys.is_empty()) {
            layout::links_seen(&txn, id, keys, keys).await.map_err(failed)?;
        }
    }
    const DESCRIBE: &str = "UPDATE shard SET region = coalesce($2, region), direct_url = coalesce($3, \
        direct_url) WHERE name = $1";
    txn.execute_raw(sql::postgres(DESCRIBE, [name.clone().into(), region.into(), new.direct_url.into()]))
        .await?;
    commit(store, txn).await?;

    let map = Map::load(store.write()).await?;
    let fair_share =
        || if new.url.is_some() && is_same_place { fair_share(&map, &name) } else { Keys::default() };
    moving::transfer(store, &turn, new.keys.unwrap_or_else(fair_share), &name).await
}

fn parse_url(url: &str) -> Result<PgConnectOptions, ShardError> {
    match url.parse() {
        Ok(Database::Postgres(options)) => Ok(*options),
        _ => Err(ShardError::BadUrl),
    }
}

/// Makes the main database the first shard, with every key. No row moves.
async fn become_centre(store: &Store, centre: &PgConnectOptions) -> Result<(), DbErr> {
    let txn = store.begin().await?;
    txn.execute_unprepared(&format!("{} CREATE EXTENSION IF NOT EXISTS postgres_fdw", moving::IMPATIENT))
        .await?;
    register(&txn, CENTRE, None, &loopback(&txn, centre).await?, Keys::ALL).await?;
    txn.execute_unprepared(&layout::partition_tables(&Map::load(&txn).await?)).await?;
    commit(store, txn).await
}

/// How the main database reaches itself. Our own URL for it may be a pooler's or a balancer's.
async fn loopback(db: &impl ConnectionTrait, centre: &PgConnectOptions) -> Result<PgConnectOptions, DbErr> {
    let own = db
        .query_one_raw(sql::postgres("SELECT current_setting('port')::int, current_database()::text", []))
        .await?;
    let own = own.ok_or(DbErr::RecordNotInserted)?;
    let port: i32 = own.try_get_by_index(0)?;
    let database: String = own.try_get_by_index(1)?;
    Ok(centre.clone().host("localhost").port(port as u16).database(&database))
}

/// Returns its id. One that is known keeps its keys.
async fn register(
    txn: &DatabaseTransaction,
    name: &str,
    url: Option<&str>,
    at: &PgConnectOptions,
    keys: Keys,
) -> Result<i64, DbErr> {
    const ADD: &str = "
        INSERT INTO shard (name, url, keys, leaving) VALUES ($1, $2, $3, 0)
        ON CONFLICT (name) DO UPDATE SET url = excluded.url RETURNING id";
    let row =
        txn.query_one_raw(sql::postgres(ADD, [name.into(), url.into(), keys.0.cast_signed().into()])).await?;
    let id = sql::value(row)?;
    layout::add_foreign_server(txn, id, at).await.map(|()| id)
}

/// What it lacks of an equal share, from those with the most. The keys are spread over the digits, so
/// that it gets some of any smaller alphabet too.
fn fair_share(map: &Map, name: &str) -> Keys {
    let (own, others): (Vec<_>, Vec<_>) = map.servers.iter().partition(|server| server.name == name);
    let wanted =
        (62 / map.servers.len()).saturating_sub(own.iter().map(|it| (it.keys & Keys::DIGITS).len()).sum());
    let mut held: Vec<Keys> = others.iter().map(|server| server.keys & Keys::DIGITS).collect();
    (0..wanted)
        .filter_map(|n| {
            let richest = held.iter_mut().min_by_key(|keys| Reverse(keys.len()))?;
            let key = richest.iter().min_by_key(|key| usize::from(*key).abs_diff(n * 62 / wanted))?;
            *richest = *richest & !Keys::from_iter([key]);
            Some(key)
        })
        .collect()
}

/// It is empty until the first is added. It counts every link.
pub(crate) async fn list(store: &Store) -> Result<Vec<Shard>, ShardError> {
    if !store.is_postgres() {
        return Err(ShardError::NeedsPostgres);
    }
    let db = store.read();
    let mut shards = Vec::new();
    let map = Map::load(db).await?;
    for server in map.servers {
        let count = format!("SELECT count(*) FROM pith_shard.url_on_{}", server.id);
        let links = match server.keys.is_empty() {
            true => Some(0),
            false => db.query_one_raw(sql::postgres(count, [])).await.and_then(sql::value).ok(),
        };
        let place =
            server.secondary()?.map_or_else(|| store.database.to_string(), |secondary| secondary.name());
        let keys = server.keys;
        let leaving = server.keys & map.moving;
        shards.push(Shard { name: server.name, place, region: server.region, keys, leaving, links });
    }
    Ok(shards)
}
