//! Brings what 0.1 stored into today's form: its rows of visits into blocks, and its rows of visitors into
//! their tree. Its hourly summaries, which nothing reads, are deleted.
//!
//! Each step is one transaction, and figures are the same before and after it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{Condition, ConnectionTrait, DatabaseTransaction, DbErr, Order, Statement};
use serde::{Deserialize, Serialize};

use super::blocks::{self, Page};
use super::erase::EraseStatistics;

use super::{summary, visitor_tree};
use crate::links::clicks;
use crate::storage::jobs::{self, Job, Outcome, Priority};
use crate::storage::{Pool, Store, delete_in_turns, sql};
use crate::tasks::off_thread;
use crate::{LinkId, Result, Time, WorkspaceId};

const VISITORS_AT_ONCE: u64 = 50_000;
const MOVED_AT_ONCE: u64 = 2_000;
const AFTER_OTHER_JOBS: Duration = Duration::from_secs(10);

/// A migration queues it.
#[derive(Serialize, Deserialize)]
pub(crate) struct ConvertVisits {}

impl Job for ConvertVisits {
    const NAME: &str = "convert_visits";
    const ABOUT: &str = "Converting the visits that 0.1 stored";

    const PRIORITY: Priority = Priority::Low;

    type Context = Store;

    async fn run(self, store: &Arc<Store>, _: i16) -> Result<Outcome> {
        convert_visitors(store).await?;
        delete_hours(store.write_statistics()).await?;
        loop {
            let txn = summary::begin(store).await?;
            if must_wait(store.read()).await? {
                return Ok(Outcome::RepeatIn(AFTER_OTHER_JOBS));
            }
            if !convert_some_visits(&txn).await? {
                break;
            }
            txn.commit().await?;
        }

        if store.is_postgres() {
            give_back_room(store.write_statistics()).await?;
        }
        Ok(Outcome::Done)
    }
}

/// For statistics that are about to be copied to another database.
pub(super) async fn convert_all(txn: &DatabaseTransaction) -> Result<(), DbErr> {
    if has_rows(txn, Expr::val(true)).await? && must_wait(txn).await? {
        return Err(DbErr::Custom(
            "links’ statistics are being erased or moved; try again in a minute".into(),
        ));
    }
    while convert_some_visitors(txn).await? || convert_some_visits(txn).await? {}
    Ok(())
}

/// Rows that are half erased or half moved no longer match their summaries, as blocks must.
async fn must_wait(main: &impl ConnectionTrait) -> Result<bool, DbErr> {
    jobs::is_lane_busy(main, EraseStatistics::LANE).await
}

async fn has_rows(db: &impl ConnectionTrait, which: Expr) -> Result<bool, DbErr> {
    let any = Query::select().column("id").from("visit_row").and_where(which).limit(1).take();
    Ok(db.query_one(&any).await?.is_some())
}

/// Queues the job again if it has been given up or discarded, and says whether any row is from before a
/// moment.
pub(super) async fn keep_going(store: &Store, horizon: Time) -> Result<bool, DbErr> {
    let job = ConvertVisits {}.to_queue();
    if has_rows(store.quick_statistics(), Expr::val(true)).await?
        && !jobs::is_queued(store.read(), &job).await?
    {
        jobs::enqueue(store.write(), store.now(), [job]).await?;
    }
    has_rows(store.quick_statistics(), Expr::col("at").lt(horizon)).await
}

pub(super) async fn expire_rows(store: &Store, horizon: Time) -> Result<(), DbErr> {
    delete_in_turns(store.write_statistics(), "visit_row", &["id"], Expr::col("at").lt(horizon)).await
}

/// Says whether there were any. A workspace's newest go first, since most pages are about those.
async fn convert_some_visits(txn: &DatabaseTransaction) -> Result<bool, DbErr> {
    let any = Query::select().expr(Expr::col("workspace_id").max()).from("visit_row").take();
    let Some(workspace_id) = sql::value::<Option<WorkspaceId>>(txn.query_one(&any).await?)? else {
        return Ok(false);
    };
    let theirs = Condition::all().add(Expr::col("workspace_id").eq(workspace_id));
    let Page { visits, rows, .. } = blocks::page_of_rows(txn, theirs, Order::Desc).await?;
    txn.execute(Query::delete().from_table("visit_row").cond_where(rows)).await?;
    blocks::insert(txn, off_thread(move || visits.into_blocks(|_| workspace_id, true)).await).await?;
    Ok(true)
}

/// It must be done before a click is counted, or someone who has been here today would be new again.
pub(super) async fn convert_visitors(store: &Store) -> Result<(), DbErr> {
    let any = Query::select().column("day").from("visitor_row").limit(1).take();
    while store.quick_statistics().query_one(&any).await?.is_some() {
        let txn = summary::begin(store).await?;
        convert_some_visitors(&txn).await?;
        txn.commit().await?;
    }
    Ok(())
}

async fn convert_some_visitors(txn: &DatabaseTransaction) -> Result<bool, DbErr> {
    let take = format!(
        "DELETE FROM visitor_row WHERE (day, link_id, hash) IN
         (SELECT day, link_id, hash FROM visitor_row LIMIT {VISITORS_AT_ONCE}) RETURNING day, hash"
    );
    let rows = txn.query_all_raw(Statement::from_string(txn.get_database_backend(), take)).await?;
    let mut days = BTreeMap::<Time, Vec<_>>::new();
    for row in &rows {
        days.entry(row.try_get_by_index(0)?).or_default().push(row.try_get_by_index(1)?);
    }
    for (day, hashes) in days {
        visitor_tree::add(txn, day, &hashes).await?;
    }
    Ok(!rows.is_empty())
}

async fn delete_hours(db: &Pool) -> Result<(), DbErr> {
    let is_hour = Expr::col("span").eq(0);
    let whose =
        Query::select().distinct().column("workspace_id").from("summary").and_where(is_hour.clone()).take();
    for id in sql::column::<WorkspaceId>(&db.query_all(&whose).await?)? {
        let theirs = Expr::col("workspace_id").eq(id).and(is_hour.clone());
        delete_in_turns(db, "summary", &["link_id", "workspace_id", "span", "start"], theirs).await?;
    }
    Ok(())
}

/// In a database of the statistics' own, the rows were partitioned by day.
async fn give_back_room(db: &Pool) -> Result<(), DbErr> {
    const PARTITIONS: &str =
        "SELECT inhrelid::regclass::text FROM pg_inherits WHERE inhparent = 'visit_row'::regclass";
    for name in sql::column::<String>(&db.query_all_raw(sql::postgres(PARTITIONS, [])).await?)? {
        db.execute_unprepared(&format!("DROP TABLE IF EXISTS {name}")).await?;
    }
    db.execute_unprepared("VACUUM visit_row").await.map(drop)
}

/// Deletes the links' rows from before a moment.
pub(super) async fn erase_rows(store: &Store, links: &[LinkId], before: Time) -> Result<(), DbErr> {
    let theirs = Expr::col("link_id").is_in(links.iter().copied()).and(Expr::col("at").lt(before));
    delete_in_turns(store.write_statistics(), "visit_row", &["id"], theirs).await
}

/// To wherever the link is at each step.
pub(super) async fn move_rows(store: &Store, link: LinkId) -> Result<(), DbErr> {
    let theirs = Expr::col("link_id").eq(link);
    let mut minute = has_rows(store.quick_statistics(), theirs.clone()).await?.then_some(i64::MIN);
    while let Some(first) = minute {
        let txn = summary::begin(store).await?;
        let Some(home) = clicks::homes(store.read(), &[link]).await?.remove(&link) else { break };
        let astray = Expr::col("minute").gte(first).and(Expr::col("workspace_id").ne(home.workspace_id));
        let mut some = Query::select();
        some.column("id").from("visit_row").and_where(theirs.clone()).and_where(astray);
        some.order_by("minute", Order::Asc).limit(MOVED_AT_ONCE);
        let mut update = Query::update();
        update.table("visit_row").value("workspace_id", home.workspace_id);
        update.and_where(Expr::col("id").in_subquery(some)).returning_col("minute");
        minute = sql::column(&txn.query_all(&update).await?)?.into_iter().max();
        txn.commit().await?;
    }
    Ok(())
}
