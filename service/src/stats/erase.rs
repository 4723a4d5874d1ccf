//! Erases a link's statistics, and takes them out of its workspace's.

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
};

use super::span::Span;
use super::summary::{self, Column};
use super::visit;
use crate::access::Permission::WriteLinks;
use crate::jobs::{self, Job};
use crate::links::entity::link_total;
use crate::links::{self, LinkId};
use crate::store::delete_in_turns;
use crate::{Actor, Pith, Result, Time};

/// How long a request goes on erasing before it leaves the rest to the job.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);

/// Clicks from this moment on are counted afresh. Earlier ones that are still in a journal are dropped.
pub async fn erase(pith: &Pith, actor: &Actor, id: LinkId) -> Result<()> {
    actor.require(WriteLinks)?;
    links::get(pith, actor, id).await?;

    let txn = summary::begin(pith).await?;
    let now = pith.now();
    // Later clicks will be added to these, so they can't wait. After a move they may be in another workspace.
    for span in Span::ALL {
        let onward = span.around(now).start..Time(i64::MAX);
        let current = Condition::all().add(Column::LinkId.eq(id.0)).add(summary::within(span, &onward));
        while summary::hand_over(&txn, current.clone(), |_| None).await? {}
    }
    // Those from a clock that was ahead.
    let later = Expr::col("link_id").eq(id.0).and(Expr::col("minute").gt(visit::minute(now)));
    txn.execute(Query::delete().from_table("visit").and_where(later)).await?;
    if pith.store.analytics().is_some() {
        // It lands while the statistics are locked, so no click falls between the two databases.
        let main = pith.store.begin().await?;
        reset_totals(&main, id, now).await?;
        main.commit().await?;
    } else {
        reset_totals(&txn, id, now).await?;
    }
    txn.commit().await?;

    Ok(tokio::time::timeout(PATIENCE, finish_erasing(pith, &[id.0], Some(now))).await.unwrap_or(Ok(()))?)
}

async fn reset_totals(txn: &DatabaseTransaction, id: LinkId, now: Time) -> Result<(), DbErr> {
    use link_total::Column::{BotClicks, Clicks, ErasedAt, FallbackClicks, ImportedClicks, LastClickAt};
    let reset = link_total::Entity::update_many().filter(link_total::Column::LinkId.eq(id.0));
    let reset = [Clicks, BotClicks, ImportedClicks, FallbackClicks]
        .into_iter()
        .fold(reset, |reset, it| reset.col_expr(it, Expr::val(0)));
    reset.col_expr(LastClickAt, Expr::null()).col_expr(ErasedAt, Expr::val(now)).exec(txn).await?;
    jobs::enqueue(txn, now, [Job::erase_statistics(vec![id.0], Some(now))]).await
}

/// Deletes what ended before a moment, or with `None` everything. It is safe to repeat.
pub(crate) async fn finish_erasing(pith: &Pith, link_ids: &[i64], before: Option<Time>) -> Result<(), DbErr> {
    let before = before.map(|at| super::erasures::cut_off(at, pith.now()));
    let theirs = Expr::col("link_id").is_in(link_ids.iter().copied());
    for span in Span::ALL {
        let ended = Column::Start.lt(before.map_or(Time(i64::MAX), |at| span.around(at).start));
        let which = Condition::all().add(theirs.clone()).add(Column::Span.eq(span)).add(ended);
        loop {
            let txn = summary::begin(pith).await?;
            let were_any = summary::hand_over(&txn, which.clone(), |_| None).await?;
            txn.commit().await?;
            if !were_any {
                break;
            }
        }
    }
    let db = pith.store.write_statistics();
    match before {
        Some(at) => {
            let earlier = Expr::col("minute").lte(visit::minute(at)).and(Expr::col("at").lt(at));
            delete_in_turns(db, "visit", &["id"], theirs.and(earlier)).await
        }
        None => {
            delete_in_turns(db, "visit", &["id"], theirs.clone()).await?;
            delete_in_turns(db, "imported_click", &["link_id", "at", "number"], theirs).await
        }
    }
}
