//! Statistics follow their links to another workspace.

use std::sync::Arc;

use sea_orm::sea_query::{Expr, ExprTrait, Order, Query};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DbErr};
use serde::{Deserialize, Serialize};

use super::summary::{self, Column};
use crate::links::clicks::{self, Home};
use crate::storage::jobs::{Job, Outcome, Priority};
use crate::storage::{Store, sql};
use crate::{LinkId, Result, WorkspaceId};

const VISITS_AT_ONCE: u64 = 2_000;

/// It is safe to repeat, and to run while the links move again.
pub(crate) async fn follow_links(store: &Store, link_ids: &[LinkId]) -> Result<(), DbErr> {
    loop {
        let txn = summary::begin(store).await?;
        // Under this lock, every later click is recorded where the links are now.
        let homes = clicks::homes(store.read(), link_ids).await?;
        let is_astray = |(link, home): (&LinkId, &Home)| {
            Column::LinkId.eq(*link).and(Column::WorkspaceId.ne(home.workspace_id))
        };
        let astray = homes.iter().map(is_astray).fold(Condition::any(), Condition::add);
        let were_any =
            summary::hand_over(&txn, astray, |key| Some(homes.get(&key.link_id)?.workspace_id)).await?;
        txn.commit().await?;
        if !were_any {
            for (link, home) in homes {
                move_visits(store, link, home.workspace_id).await?;
            }
            return Ok(());
        }
    }
}

async fn move_visits(store: &Store, link_id: LinkId, home: WorkspaceId) -> Result<(), DbErr> {
    let db = store.write_statistics();
    let mut minute = i64::MIN;
    loop {
        let theirs = Expr::col("link_id").eq(link_id).and(Expr::col("minute").gte(minute));
        let mut select = Query::select();
        select
            .columns(["id", "minute"])
            .from("visit")
            .and_where(theirs.clone())
            .and_where(Expr::col("workspace_id").ne(home));
        let rows = db.query_all(select.order_by("minute", Order::Asc).limit(VISITS_AT_ONCE)).await?;
        let Some(last) = rows.last() else { return Ok(()) };
        minute = last.try_get_by_index(1)?;
        let ids: Vec<i64> = sql::column(&rows)?;
        let mut update = Query::update();
        update
            .table("visit")
            .value("workspace_id", home)
            .and_where(theirs)
            .and_where(Expr::col("minute").lte(minute));
        db.execute(update.and_where(Expr::col("id").is_in(ids))).await?;
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MoveStatistics {
    pub links: Vec<LinkId>,
}

impl Job for MoveStatistics {
    const NAME: &str = "move_statistics";
    const ABOUT: &str = "Moving links’ statistics";
    const LANE: &str = "statistics";
    const PRIORITY: Priority = Priority::Normal;

    type Context = Store;

    async fn run(self, store: &Arc<Store>, _: i16) -> Result<Outcome> {
        follow_links(store, &self.links).await?;
        Ok(Outcome::Done)
    }
}
