//! Erases a link's statistics, and takes them out of its workspace's.

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QuerySelect};

use super::span::Span;
use super::summary::{self, Column, Entity, Key};
use super::{own_database, visit};
use crate::access::Permission::WriteLinks;
use crate::jobs::{self, Job};
use crate::links::entity::link_total;
use crate::links::{self, LinkId};
use crate::store::delete_in_turns;
use crate::{Actor, Pith, Result, Time};

const SUMMARIES_PER_TRANSACTION: u64 = 64;
/// How long a request goes on erasing before it leaves the rest to the job.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);

/// Clicks from this moment on are counted afresh. Earlier ones that are still in a journal are dropped.
pub async fn erase(pith: &Pith, actor: &Actor, id: LinkId) -> Result<()> {
    actor.require(WriteLinks)?;
    let workspace_id = links::get(pith, actor, id).await?.workspace_id;

    let txn = pith.store.write_statistics().begin().await?;
    summary::lock(&txn).await?;
    own_database::admit(pith, &txn, [].into()).await?;
    let now = pith.now();
    // Later clicks will be added to these three, so they can't wait.
    let current =
        Span::ALL.map(|span| Key { link_id: id.0, workspace_id, span, start: span.around(now).start });
    summary::hand_over(&txn, &current, |_| None).await?;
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
    use link_total::Column::{BotClicks, Clicks, ErasedAt, ImportedClicks, LastClickAt};
    let reset = link_total::Entity::update_many().filter(link_total::Column::LinkId.eq(id.0));
    let reset = [Clicks, BotClicks, ImportedClicks]
        .into_iter()
        .fold(reset, |reset, it| reset.col_expr(it, Expr::val(0)));
    reset.col_expr(LastClickAt, Expr::null()).col_expr(ErasedAt, Expr::val(now)).exec(txn).await?;
    jobs::enqueue(txn, now, [Job::erase_statistics(vec![id.0], Some(now))]).await
}

/// Deletes what ended before a moment, or with `None` everything. It is safe to repeat.
pub(crate) async fn finish_erasing(pith: &Pith, link_ids: &[i64], before: Option<Time>) -> Result<(), DbErr> {
    let theirs = Expr::col("link_id").is_in(link_ids.iter().copied());
    for span in Span::ALL {
        let select = Entity::find().select_only().filter(theirs.clone()).filter(Column::Span.eq(span));
        let select = select
            .columns([Column::LinkId, Column::WorkspaceId, Column::Span, Column::Start])
            .filter(Column::Start.lt(before.map_or(Time(i64::MAX), |at| span.around(at).start)))
            .limit(SUMMARIES_PER_TRANSACTION);
        loop {
            let txn = pith.store.write_statistics().begin().await?;
            summary::lock(&txn).await?;
            own_database::admit(pith, &txn, [].into()).await?;
            let keys: Vec<Key> = select.clone().into_model().all(&txn).await?;
            summary::hand_over(&txn, &keys, |_| None).await?;
            txn.commit().await?;
            if keys.is_empty() {
                break;
            }
        }
    }
    let earlier = before.map(|at| Expr::col("minute").lte(visit::minute(at)).and(Expr::col("at").lt(at)));
    delete_in_turns(
        pith.store.write_statistics(),
        "visit",
        &["id"],
        earlier.into_iter().fold(theirs, Expr::and),
    )
    .await
}
