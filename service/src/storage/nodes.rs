//! The table in which each node reports itself.

use std::time::Duration;

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;
use sea_orm::{IntoActiveModel, Iterable};

use super::Store;
use super::pool::Pool;
use crate::clock::DAY;
use crate::{Result, Time};

pub(crate) const REPORT_EVERY: Duration = Duration::from_secs(2);
pub(crate) const SILENT_AFTER: Duration = Duration::from_secs(15);
/// A node that died with clicks in its journal is waited for this long.
pub(crate) const GIVEN_UP_AFTER: Duration = DAY.saturating_mul(30);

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
    /// What it is running out of, as a sentence.
    pub shortage: Option<String>,
}

no_relations!();

impl Model {
    /// It died, or stopped with clicks in its journal, or can't reach the database.
    pub fn is_silent(&self, now: Time) -> bool {
        now.since(self.seen_at) > SILENT_AFTER
    }
}

/// A lone node on SQLite has nobody to tell, and spares its disk the writes.
pub(crate) fn are_reported(store: &Store) -> bool {
    store.is_postgres() || store.link_settings().idling.expiry.is_some()
}

pub(crate) async fn report(store: &Store, node: Model) -> Result<u64, DbErr> {
    let replace = OnConflict::column(Column::Id).update_columns(Column::iter().skip(1)).to_owned();
    Entity::insert(node.into_active_model()).on_conflict(replace).exec_without_returning(store.write()).await
}

/// The time of this node's last report that has reached a replica.
pub(crate) async fn own_report(store: &Store, replica: &Pool) -> Result<Option<Time>, DbErr> {
    Ok(Entity::find_by_id(store.data_folder.id()).one(replica).await?.map(|node| node.seen_at))
}

/// For a node whose journal has nothing left.
pub(crate) async fn leave(store: &Store) -> Result<(), DbErr> {
    Entity::delete_by_id(store.data_folder.id()).exec(store.write()).await.map(drop)
}

pub(crate) fn others(store: &Store) -> Select<Entity> {
    Entity::find().filter(Column::Id.ne(store.data_folder.id()))
}
