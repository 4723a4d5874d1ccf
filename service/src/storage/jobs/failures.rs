//! The jobs that are failing or have been given up.

use std::time::Duration;

use sea_orm::{
    ColumnTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select,
};

use super::queue::{self, Column, Entity, NEVER, Row};
use super::registry::Registry;
use crate::clock::DAY;
use crate::storage::Store;
use crate::storage::paging::TABLE_ROWS;
use crate::{Error, JobId, Result, Time};

#[derive(Clone, Debug)]
pub struct Failure {
    pub id: JobId,
    /// What the job is for.
    pub about: &'static str,
    pub fault: String,
    pub attempts: i16,
    /// With none, it has been given up.
    pub next_at: Option<Time>,
}

const KEPT_FOR: Duration = DAY.saturating_mul(30);

fn failing() -> Select<Entity> {
    Entity::find().filter(Column::Fault.is_not_null())
}

pub(crate) async fn count_failures(store: &Store) -> Result<u64, DbErr> {
    failing().count(store.read()).await
}

pub(crate) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let given_up = Entity::delete_many().filter(Column::Fault.is_not_null()).filter(Column::RunAt.eq(NEVER));
    given_up.filter(Column::SetAt.lt(store.now().minus(KEPT_FOR))).exec(store.write()).await.map(drop)
}

/// The newest first.
pub(crate) async fn failures(store: &Store, registry: &Registry) -> Result<Vec<Failure>, DbErr> {
    let failure = |row: Row| Failure {
        id: row.id,
        about: registry.about(&row.task).unwrap_or("A job that this release can’t read"),
        fault: row.fault.unwrap_or_default(),
        attempts: row.attempts,
        next_at: Some(row.run_at).filter(|at| *at != NEVER),
    };
    let rows = failing().order_by_desc(Column::Id).limit(TABLE_ROWS).all(store.read()).await?;
    Ok(rows.into_iter().map(failure).collect())
}

pub(crate) async fn retry(store: &Store, id: JobId) -> Result<()> {
    let waiting = failing().filter(Column::Id.eq(id)).filter(Column::Node.is_null());
    waiting.one(store.read()).await?.ok_or(Error::NotFound)?;
    queue::reschedule(store, id, Duration::ZERO, 0, None).await?;
    store.wake_jobs();
    Ok(())
}

/// Only one that has been given up.
pub(crate) async fn discard(store: &Store, id: JobId) -> Result<()> {
    Error::unless_found(Entity::delete_by_id(id).filter(Column::RunAt.eq(NEVER)).exec(store.write()).await?)
}
