use std::time::Duration;

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
    Select, UpdateMany,
};

pub(crate) use entity::{Column, Entity, Model as Row};

use super::{NewJob, Priority};
use crate::storage::lists::insert_all;
use crate::storage::{Store, settings};
use crate::{JobId, Result, Time};

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "job")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::JobId,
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
pub(crate) const NEVER: Time = Time(i64::MAX);

pub(crate) async fn enqueue(
    txn: &impl ConnectionTrait,
    now: Time,
    jobs: impl IntoIterator<Item = NewJob>,
) -> Result<(), DbErr> {
    let row = |NewJob { task, lane, priority, delay }| Row {
        id: JobId::default(),
        task,
        lane,
        priority: priority as i16,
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
pub(crate) async fn enqueue_once(txn: &impl ConnectionTrait, now: Time, job: NewJob) -> Result<(), DbErr> {
    let is_waiting = same_as(&job).filter(Column::Attempts.eq(0)).one(txn).await?.is_some();
    enqueue(txn, now, (!is_waiting).then_some(job)).await
}

/// Whether the same job is waiting or running.
pub(crate) async fn is_queued(db: &impl ConnectionTrait, job: &NewJob) -> Result<bool, DbErr> {
    Ok(same_as(job).filter(Column::RunAt.ne(NEVER)).one(db).await?.is_some())
}

/// Makes a job due, unless it is running or failing.
pub(crate) async fn bring_forward(store: &Store, job: &NewJob) -> Result<(), DbErr> {
    let is_resting = Column::Node.is_null().and(Column::Attempts.eq(0));
    make_due(store, Column::Task.eq(&job.task).and(is_resting), 0).await
}

fn same_as(job: &NewJob) -> Select<Entity> {
    Entity::find().filter(Column::Priority.eq(job.priority as i16)).filter(Column::Task.eq(&job.task))
}

/// Queues each of the recurring jobs that isn't there, as when its row has been damaged or deleted.
pub(super) async fn restore_recurring(store: &Store, jobs: &[NewJob]) -> Result<(), DbErr> {
    for job in jobs {
        let same = same_as(job);
        if same.clone().one(store.read()).await?.is_none() {
            let txn = store.begin().await?;
            settings::lock(&txn).await?;
            enqueue(&txn, store.now(), same.one(&txn).await?.is_none().then(|| job.clone())).await?;
            txn.commit().await?;
        }
    }
    Ok(())
}

pub(crate) async fn count_due(store: &Store) -> Result<u64, DbErr> {
    Entity::find().filter(Column::RunAt.lte(store.now())).count(store.read()).await
}

/// Takes the next due job in some lanes. Of nodes that race for it, one moves its time.
pub(super) async fn claim(store: &Store, lanes: Expr) -> Result<Option<Row>, DbErr> {
    let due = Entity::find().filter(Column::RunAt.lte(store.now())).filter(lanes);
    // Naming each priority lets the index skip the jobs that aren't due.
    let due = due.filter(Column::Priority.is_in(0..=Priority::Low as i16));
    let next = due.order_by_asc(Column::Priority).order_by_asc(Column::RunAt).limit(1);
    while let Some(row) = next.clone().one(store.read()).await? {
        let attempts = row.attempts.saturating_add(1);
        let update = claimed(store, row.id).col_expr(Column::Attempts, Expr::val(attempts));
        if update.filter(Column::RunAt.eq(row.run_at)).exec(store.write()).await?.rows_affected == 1 {
            return Ok(Some(Row { attempts, ..row }));
        }
    }
    Ok(None)
}

/// Keeps other nodes from taking a long job for a dead one.
pub(super) async fn keep_claim(store: &Store, id: JobId) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(CLAIM / 4).await;
        let _ = claimed(store, id).exec(store.write()).await;
    }
}

fn claimed(store: &Store, id: JobId) -> UpdateMany<Entity> {
    due_in(store, CLAIM, Some(store.data_folder.id())).filter(Column::Id.eq(id))
}

fn due_in(store: &Store, wait: Duration, node: Option<String>) -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::RunAt, Expr::val(store.now().plus(wait)))
        .col_expr(Column::SetAt, Expr::val(store.now()))
        .col_expr(Column::Node, Expr::val(node))
}

/// Ends a claim. With a wait of `Duration::MAX`, the job is given up.
pub(crate) async fn reschedule(
    store: &Store,
    id: JobId,
    wait: Duration,
    attempts: i16,
    fault: Option<String>,
) -> Result<(), DbErr> {
    let update = due_in(store, wait, None).col_expr(Column::Attempts, Expr::val(attempts));
    let update = update.col_expr(Column::Fault, Expr::val(fault)).filter(Column::Id.eq(id));
    update.exec(store.write()).await.map(drop)
}

pub(super) async fn finish(store: &Store, id: JobId) -> Result<(), DbErr> {
    Entity::delete_by_id(id).exec(store.write()).await.map(drop)
}

/// Makes the jobs that this node had claimed due at once, when it is running none. The try counts, since the
/// job may be what killed it.
pub(super) async fn release_claims(store: &Store) -> Result<(), DbErr> {
    make_due(store, claimed_here(store), 0).await
}

/// The same as the node stops, which is no job's fault.
pub(crate) async fn hand_back(store: &Store) -> Result<(), DbErr> {
    make_due(store, claimed_here(store), 1).await
}

fn claimed_here(store: &Store) -> Expr {
    Column::Node.eq(store.data_folder.id())
}

/// Makes the jobs due that were put off by a clock which has since gone back.
pub(super) async fn follow_clock(store: &Store) -> Result<(), DbErr> {
    let was_ahead = Expr::col(Column::SetAt).gt(store.now().plus(CLAIM));
    make_due(store, was_ahead.and(Column::RunAt.ne(NEVER)), 0).await
}

/// It writes only if there is such a job.
async fn make_due(store: &Store, which: Expr, attempts_forgiven: i16) -> Result<(), DbErr> {
    if Entity::find().filter(which.clone()).one(store.read()).await?.is_some() {
        let attempts = Expr::col(Column::Attempts).sub(attempts_forgiven);
        let update = due_in(store, Duration::ZERO, None).col_expr(Column::Attempts, attempts);
        update.filter(which).exec(store.write()).await?;
    }
    Ok(())
}

/// Whether any job of a lane is waiting or running.
pub(crate) async fn is_lane_busy(db: &impl ConnectionTrait, lane: &str) -> Result<bool, DbErr> {
    Ok(Entity::find().filter(Column::Lane.eq(lane)).filter(Column::RunAt.ne(NEVER)).one(db).await?.is_some())
}
