//! Statistics follow their links to another workspace.

use std::collections::HashMap;

use sea_orm::sea_query::{Expr, ExprTrait, Order, Query};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QuerySelect};

use super::summary::{self, Column};
use crate::Pith;
use crate::links::entity::link_total;
use crate::store::sql;

const VISITS_AT_ONCE: u64 = 2_000;

/// It is safe to repeat, and to run while the links move again.
pub(crate) async fn follow_links(pith: &Pith, link_ids: &[i64]) -> Result<(), DbErr> {
    loop {
        let txn = summary::begin(pith).await?;
        // Under this lock, every later click is recorded where the links are now.
        let homes = homes(pith, link_ids).await?;
        let is_astray =
            |(link, home): (&i64, &i64)| Column::LinkId.eq(*link).and(Column::WorkspaceId.ne(*home));
        let astray = homes.iter().map(is_astray).fold(Condition::any(), Condition::add);
        let were_any = summary::hand_over(&txn, astray, |key| homes.get(&key.link_id).copied()).await?;
        txn.commit().await?;
        if !were_any {
            for (link, home) in homes {
                move_visits(pith, link, home).await?;
            }
            return Ok(());
        }
    }
}

async fn homes(pith: &Pith, link_ids: &[i64]) -> Result<HashMap<i64, i64>, DbErr> {
    use link_total::Column::{LinkId, WorkspaceId};
    let select = link_total::Entity::find()
        .select_only()
        .columns([LinkId, WorkspaceId])
        .filter(LinkId.is_in(link_ids.to_vec()));
    Ok(select.into_tuple::<(i64, i64)>().all(pith.store.read()).await?.into_iter().collect())
}

async fn move_visits(pith: &Pith, link_id: i64, home: i64) -> Result<(), DbErr> {
    let db = pith.store.write_statistics();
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
