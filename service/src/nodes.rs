//! The servers of this database, and how far each has got with its journal.

use std::time::Duration;

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;
use sea_orm::{IntoActiveModel, Iterable, QueryOrder, QuerySelect};
use tokio::time::{Instant, sleep};

use crate::access::Permission::Administer;
use crate::clock::DAY;
use crate::store::Pool;
use crate::{Actor, Error, Part, Pith, Result, Time};

const REPORT_EVERY: Duration = Duration::from_secs(2);
const SILENT_AFTER: Duration = Duration::from_secs(15);
/// A node that died with clicks in its journal is waited for this long.
const GIVEN_UP_AFTER: Duration = DAY.saturating_mul(30);
const MOST_LISTED: u64 = 1_000;

pub type Node = Model;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "node")]
pub struct Model {
    /// Its data folder's.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub name: String,
    pub region: Option<String>,
    pub version: String,
    pub seen_at: Time,
    /// No click from before this is still to reach the links' totals.
    pub counted_until: Time,
    pub backlog_bytes: i64,
    /// How long its oldest waiting click has waited.
    pub backlog_ms: i64,
    /// How long ago it last caught up with the edits.
    pub lag_ms: i64,
}

no_relations!();

impl Node {
    fn this(pith: &Pith) -> Self {
        let seen_at = pith.now();
        let journal = pith.journal.readings(pith.now());
        Self {
            id: pith.journal.data_folder.id(),
            name: pith.node_name.clone(),
            region: pith.store.region().map(String::from),
            version: env!("CARGO_PKG_VERSION").into(),
            seen_at,
            counted_until: pith.journal.counted_until(),
            backlog_bytes: journal.backlog_bytes.cast_signed(),
            backlog_ms: journal.backlog_age.as_millis() as i64,
            lag_ms: pith.resolver.lag().as_millis() as i64,
        }
    }

    /// It died, or stopped with clicks in its journal, or can't reach the database.
    pub fn is_silent(&self, now: Time) -> bool {
        now.since(self.seen_at) > SILENT_AFTER
    }
}

/// A lone node on SQLite has nobody to tell, and spares its disk the writes.
pub(crate) fn reports(pith: &Pith) -> bool {
    pith.store.is_postgres() || pith.link_settings().idling.expiry.is_some()
}

pub(crate) async fn keep_reporting(pith: Pith) {
    loop {
        // An outage is reported by those who wait on the database.
        let _ = tokio::time::timeout(REPORT_EVERY * 5, report(&pith)).await;
        sleep(REPORT_EVERY).await;
    }
}

async fn report(pith: &Pith) -> Result<u64, DbErr> {
    let replace = OnConflict::column(Column::Id).update_columns(Column::iter().skip(1)).to_owned();
    Entity::insert(Node::this(pith).into_active_model())
        .on_conflict(replace)
        .exec_without_returning(pith.store.write())
        .await
}

/// The time of this node's last report that has reached a replica.
pub(crate) async fn own_report(pith: &Pith, replica: &Pool) -> Result<Option<Time>, DbErr> {
    Ok(Entity::find_by_id(pith.journal.data_folder.id()).one(replica).await?.map(|node| node.seen_at))
}

/// For a node whose journal has nothing left.
pub(crate) async fn leave(pith: &Pith) -> Result<(), DbErr> {
    Entity::delete_by_id(pith.journal.data_folder.id()).exec(pith.store.write()).await.map(drop)
}

/// This node first, and the other servers as it sees them.
pub async fn list(pith: &Pith, actor: &Actor) -> Result<(Vec<Node>, Vec<Part>)> {
    actor.require(Administer)?;
    let others = others(pith).order_by_asc(Column::Name).limit(MOST_LISTED).all(pith.store.read()).await?;
    Ok(([Node::this(pith)].into_iter().chain(others).collect(), pith.store.parts()))
}

/// Stops waiting for a silent node's clicks. They still count if its journal turns up.
pub async fn forget(pith: &Pith, actor: &Actor, id: &str) -> Result<()> {
    actor.require(Administer)?;
    let delete = Entity::delete_many().filter(Column::Id.eq(id.replace('\0', "")));
    Error::unless_found(
        delete.filter(Column::SeenAt.lt(pith.now().minus(SILENT_AFTER))).exec(pith.store.write()).await?,
    )
}

/// The moment before which every click has been counted. Nodes that are well are waited for, to make it now.
pub(crate) async fn counted_until(pith: &Pith) -> Result<Time, DbErr> {
    let now = pith.now();
    let began = Instant::now();
    let others =
        others(pith).filter(Column::SeenAt.gt(now.minus(GIVEN_UP_AFTER))).order_by_asc(Column::CountedUntil);
    loop {
        let slowest = others.clone().one(pith.store.read()).await?.map_or(now, |node| node.counted_until);
        let until = [slowest, pith.journal.counted_until()].into_iter().fold(now, Ord::min);
        if until == now || began.elapsed() > REPORT_EVERY * 3 {
            return Ok(until);
        }
        sleep(REPORT_EVERY / 10).await;
    }
}

fn others(pith: &Pith) -> Select<Entity> {
    Entity::find().filter(Column::Id.ne(pith.journal.data_folder.id()))
}
