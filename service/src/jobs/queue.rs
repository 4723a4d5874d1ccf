use std::time::Duration;

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
    UpdateMany,
};

use super::Job;
use crate::store::insert_all;
use crate::{Pith, Time};

pub(super) use entity::{Column, Entity, Model as Row};

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "job")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub task: String,
        pub lane: String,
        pub priority: i16,
        pub attempts: i16,
        pub run_at: crate::Time,
        /// The one that is running it.
        pub node: Option<String>,
        /// Why its last try failed.
        pub fault: Option<String>,
        /// When `run_at` was set.
        pub set_at: crate::Time,
    }

    no_relations!();
}

/// How long a job belongs to the node that claimed it.
const CLAIM: Duration = Duration::from_mins(2);
/// The `run_at` of a job that has been given up.
pub(super) const NEVER: Time = Time(i64::MAX);

pub(crate) async fn enqueue(
    txn: &impl ConnectionTrait,
    now: Time,
    jobs: impl IntoIterator<Item = Job>,
) -> Result<(), DbErr> {
    let row = |Job { task, lane, priority, delay }| Row {
        id: 0,
        task: serde_json::json!(task).to_string(),
        lane,
        priority,
        attempts: 0,
        run_at: now.plus(delay),
        node: None,
        fault: None,
        set_at: now,
    };
    let rows = Vec::from_iter(jobs.into_iter().map(row));
    insert_all(txn, rows, "").await.map(drop)
}

/// Queues a job, unless the same one is already waiting for its first try.
pub(crate) async fn enqueue_once(txn: &impl ConnectionTrait, now: Time, job: Job) -> Result<(), DbErr> {
    let same = Entity::find().filter(Column::Priority.eq(job.priority)).filter(Column::Attempts.eq(0));
    let is_waiting =
        same.filter(Column::Task.eq(serde_json::json!(job.task).to_string())).one(txn).await?.is_some();
    enqueue(txn, now, (!is_waiting).then_some(job)).await
}

/// Queues each of the standing jobs that isn't there, as when its row has been damaged or deleted.
pub(super) async fn restore_standing(pith: &Pith) -> Result<(), DbErr> {
    for job in Job::standing() {
        let same = Entity::find().filter(Column::Priority.eq(job.priority));
        let same = same.filter(Column::Task.eq(serde_json::json!(job.task).to_string()));
        if same.clone().one(pith.store.read()).await?.is_none() {
            let txn = pith.store.begin().await?;
            crate::instance::lock(&txn).await?;
            enqueue(&txn, pith.now(), same.one(&txn).await?.is_none().then_some(job)).await?;
            txn.commit().await?;
        }
    }
    Ok(())
}

pub(crate) async fn count_due(pith: &Pith) -> Result<u64, DbErr> {
    Entity::find().filter(Column::RunAt.lte(pith.now())).count(pith.store.read()).await
}

/// Takes the next due job outside the busy lanes. Of nodes that race for it, one moves its time.
pub(super) async fn claim(pith: &Pith, busy_lanes: Vec<String>) -> Result<Option<Row>, DbErr> {
    let due = Entity::find().filter(Column::RunAt.lte(pith.now())).filter(Column::Lane.is_not_in(busy_lanes));
    // Naming each priority lets the index skip the jobs that aren't due.
    let due = due.filter(Column::Priority.is_in(0..=super::LAST_PRIORITY));
    let next = due.order_by_asc(Column::Priority).order_by_asc(Column::RunAt).limit(1);
    while let Some(row) = next.clone().one(pith.store.read()).await? {
        let attempts = row.attempts.saturating_add(1);
        let update = claimed(pith, row.id).col_expr(Column::Attempts, Expr::val(attempts));
        if update.filter(Column::RunAt.eq(row.run_at)).exec(pith.store.write()).await?.rows_affected == 1 {
            return Ok(Some(Row { attempts, ..row }));
        }
    }
    Ok(None)
}

/// Keeps other nodes from taking a long job for a dead one.
pub(super) async fn keep_claim(pith: &Pith, id: i64) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(CLAIM / 4).await;
        let _ = claimed(pith, id).exec(pith.store.write()).await;
    }
}

fn claimed(pith: &Pith, id: i64) -> UpdateMany<Entity> {
    due_in(pith, CLAIM, Some(pith.journal.data_folder.id())).filter(Column::Id.eq(id))
}

fn due_in(pith: &Pith, wait: Duration, node: Option<String>) -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::RunAt, Expr::val(pith.now().plus(wait)))
        .col_expr(Column::SetAt, Expr::val(pith.now()))
        .col_expr(Column::Node, Expr::val(node))
}

/// Ends a claim. With a wait of `Duration::MAX`, the job is given up.
pub(super) async fn reschedule(
    pith: &Pith,
    id: i64,
    wait: Duration,
    (attempts, fault): (i16, Option<String>),
) -> Result<(), DbErr> {
    let update = due_in(pith, wait, None).col_expr(Column::Attempts, Expr::val(attempts));
    let update = update.col_expr(Column::Fault, Expr::val(fault)).filter(Column::Id.eq(id));
    update.exec(pith.store.write()).await.map(drop)
}

pub(super) async fn finish(pith: &Pith, id: i64) -> Result<(), DbErr> {
    Entity::delete_by_id(id).exec(pith.store.write()).await.map(drop)
}

/// Makes the jobs that this node had claimed due at once, when it is running none. The try counts, since the
/// job may be what killed it.
pub(super) async fn release_claims(pith: &Pith) -> Result<(), DbErr> {
    make_due(pith, claimed_here(pith), 0).await
}

/// The same as the node stops, which is no job's fault.
pub(crate) async fn hand_back(pith: &Pith) -> Result<(), DbErr> {
    make_due(pith, claimed_here(pith), 1).await
}

fn claimed_here(pith: &Pith) -> Expr {
    Column::Node.eq(pith.journal.data_folder.id())
}

/// Makes the jobs due that were put off by a clock which has since gone back.
pub(super) async fn follow_clock(pith: &Pith) -> Result<(), DbErr> {
    let was_ahead = Expr::col(Column::SetAt).gt(pith.now().plus(CLAIM));
    make_due(pith, was_ahead.and(Column::RunAt.ne(NEVER)), 0).await
}

/// It writes only if there is such a job.
async fn make_due(pith: &Pith, which: Expr, attempts_forgiven: i16) -> Result<(), DbErr> {
    if Entity::find().filter(which.clone()).one(pith.store.read()).await?.is_some() {
        let attempts = Expr::col(Column::Attempts).sub(attempts_forgiven);
        let update = due_in(pith, Duration::ZERO, None).col_expr(Column::Attempts, attempts);
        update.filter(which).exec(pith.store.write()).await?;
    }
    Ok(())
}
