//! The jobs that are failing or have been given up, as admins see them.

use std::time::Duration;

use sea_orm::{
    ColumnTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select,
};

use super::Task;
use super::queue::{self, Column, Entity, NEVER, Row};
use crate::access::Permission::Administer;
use crate::clock::DAY;
use crate::paging::TABLE_ROWS;
use crate::{Actor, Error, Pith, Result, Time};

const KEPT_FOR: Duration = DAY.saturating_mul(30);

#[derive(Clone, Debug)]
pub struct Failure {
    pub id: i64,
    /// What the job is for.
    pub about: &'static str,
    pub fault: String,
    pub attempts: i16,
    /// With none, it has been given up.
    pub next_at: Option<Time>,
}

fn failing() -> Select<Entity> {
    Entity::find().filter(Column::Fault.is_not_null())
}

/// The newest first.
pub async fn failures(pith: &Pith, actor: &Actor) -> Result<Vec<Failure>> {
    actor.require(Administer)?;
    let failure = |row: Row| Failure {
        id: row.id,
        about: Task::read(&row.task).map_or("A job that this release can’t read", |task| task.in_words()),
        fault: row.fault.unwrap_or_default(),
        attempts: row.attempts,
        next_at: Some(row.run_at).filter(|at| *at != NEVER),
    };
    let rows = failing().order_by_desc(Column::Id).limit(TABLE_ROWS).all(pith.store.read()).await?;
    Ok(rows.into_iter().map(failure).collect())
}

pub(crate) async fn count_failures(pith: &Pith) -> Result<u64, DbErr> {
    failing().count(pith.store.read()).await
}

pub async fn retry(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    let waiting = failing().filter(Column::Id.eq(id)).filter(Column::Node.is_null());
    waiting.one(pith.store.read()).await?.ok_or(Error::NotFound)?;
    queue::reschedule(pith, id, Duration::ZERO, (0, None)).await?;
    pith.jobs_waiting.notify_one();
    Ok(())
}

/// Only one that has been given up.
pub async fn discard(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    Error::unless_found(
        Entity::delete_by_id(id).filter(Column::RunAt.eq(NEVER)).exec(pith.store.write()).await?,
    )
}

pub(super) async fn delete_old(pith: &Pith) -> Result<(), DbErr> {
    let given_up = Entity::delete_many().filter(Column::Fault.is_not_null()).filter(Column::RunAt.eq(NEVER));
    given_up.filter(Column::SetAt.lt(pith.now().minus(KEPT_FOR))).exec(pith.store.write()).await.map(drop)
}
