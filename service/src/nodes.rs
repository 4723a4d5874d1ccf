//! The servers of this database, and how far each has counted its journal.

use std::time::Duration;

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;
use sea_orm::{IntoActiveModel, QueryOrder};
use tokio::time::{Instant, sleep};

use crate::clock::DAY;
use crate::{Pith, Time};

const REPORT_EVERY: Duration = Duration::from_secs(2);
/// A node that died with clicks in its journal is waited for this long.
const GIVEN_UP_AFTER: Duration = DAY.saturating_mul(30);

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "node")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub seen_at: Time,
    /// No click from before this is still to reach the links' totals.
    pub counted_until: Time,
}

no_relations!();

pub(crate) async fn keep_reporting(pith: Pith) {
    loop {
        let row =
            Model { id: pith.journal.id(), seen_at: pith.now(), counted_until: pith.journal.counted_until() };
        let mut replace = OnConflict::column(Column::Id);
        replace.update_columns([Column::SeenAt, Column::CountedUntil]);
        let report = Entity::insert(row.into_active_model()).on_conflict(replace);
        // An outage is reported by those who wait on the database.
        let _ =
            tokio::time::timeout(REPORT_EVERY * 5, report.exec_without_returning(pith.store.write())).await;
        sleep(REPORT_EVERY).await;
    }
}

/// For a node that is stopping with nothing left in its journal.
pub(crate) async fn leave(pith: &Pith) -> Result<(), DbErr> {
    Entity::delete_by_id(pith.journal.id()).exec(pith.store.write()).await.map(drop)
}

/// The moment before which every click has been counted. Nodes that are well are waited for, to make it now.
pub(crate) async fn counted_until(pith: &Pith) -> Result<Time, DbErr> {
    let (now, began) = (pith.now(), Instant::now());
    let others = Entity::find().filter(Column::Id.ne(pith.journal.id()));
    let others =
        others.filter(Column::SeenAt.gt(now.minus(GIVEN_UP_AFTER))).order_by_asc(Column::CountedUntil);
    loop {
        let slowest = others.clone().one(pith.store.read()).await?.map_or(now, |node| node.counted_until);
        let until = [now, slowest, pith.journal.counted_until()].into_iter().fold(now, Ord::min);
        if until == now || began.elapsed() > REPORT_EVERY * 3 {
            return Ok(until);
        }
        sleep(REPORT_EVERY / 10).await;
    }
}
