use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
};

use super::Job;
use crate::store::insert_all;
use crate::{Pith, Time};

pub(super) use entity::Model as Row;
use entity::{Column, Entity};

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
    }

    no_relations!();
}

/// How long a job belongs to the node that claimed it.
const CLAIM: Duration = Duration::from_mins(2);

pub(crate) async fn enqueue(
    txn: &impl ConnectionTrait,
    now: Time,
    jobs: impl IntoIterator<Item = Job>,
) -> Result<(), DbErr> {
    let row = |Job { task, lane, priority }| Row {
        id: 0,
        task: serde_json::json!(task).to_string(),
        lane,
        priority,
        attempts: 0,
        run_at: now,
    };
    let rows = Vec::from_iter(jobs.into_iter().map(row));
    insert_all(txn, rows, "").await.map(drop)
}

/// Queues a job for a later moment, unless the same one is already waiting for its first try.
pub(crate) async fn enqueue_once(txn: &impl ConnectionTrait, at: Time, job: Job) -> Result<(), DbErr> {
    let same = Entity::find().filter(Column::Priority.eq(job.priority)).filter(Column::Attempts.eq(0));
    let is_waiting =
        same.filter(Column::Task.eq(serde_json::json!(job.task).to_string())).one(txn).await?.is_some();
    enqueue(txn, at, (!is_waiting).then_some(job)).await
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
        let update = put_off(row.id, pith.now().plus(CLAIM), attempts).filter(Column::RunAt.eq(row.run_at));
        if update.exec(pith.store.write()).await?.rows_affected == 1 {
            return Ok(Some(Row { attempts, ..row }));
        }
    }
    Ok(None)
}

/// Keeps other nodes from taking a long job for a dead one.
pub(super) async fn keep_claim(pith: &Pith, row: &Row) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(CLAIM / 4).await;
        let _ = reschedule(pith, row.id, CLAIM, row.attempts).await;
    }
}

pub(super) async fn reschedule(pith: &Pith, id: i64, wait: Duration, attempts: i16) -> Result<(), DbErr> {
    put_off(id, pith.now().plus(wait), attempts).exec(pith.store.write()).await.map(drop)
}

pub(super) async fn finish(pith: &Pith, id: i64) -> Result<(), DbErr> {
    Entity::delete_by_id(id).exec(pith.store.write()).await.map(drop)
}

fn put_off(id: i64, until: Time, attempts: i16) -> sea_orm::UpdateMany<Entity> {
    let update = Entity::update_many().col_expr(Column::RunAt, Expr::val(until));
    update.col_expr(Column::Attempts, Expr::val(attempts)).filter(Column::Id.eq(id))
}
