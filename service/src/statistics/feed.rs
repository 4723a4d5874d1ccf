//! Visits in the order in which they were recorded. Their writers take turns, so that is the order of their
//! numbers.

use std::ops::Range;

use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QuerySelect};
use serde::{Deserialize, Serialize};

use super::blocks::{self, Column, Entity, First, Selection, Sort};
use super::visit::Visit;
use crate::storage::Store;
use crate::storage::settings::{self, Setting};
use crate::{Time, WorkspaceId};

/// The last number that was given out.
#[derive(Default, Serialize, Deserialize)]
struct LastVisit(i64);

impl Setting for LastVisit {
    const NAME: &str = "last_visit";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

/// For a transaction that holds the summaries' lock.
pub(super) async fn take_numbers(txn: &DatabaseTransaction, count: usize) -> Result<Range<i64>, DbErr> {
    let LastVisit(mut last) = settings::get(txn).await?.unwrap_or_default();
    if last == 0 {
        let highest = Entity::find().select_only().expr(Column::LastNumber.max()).into_tuple().one(txn);
        last = highest.await?.unwrap_or(None).unwrap_or(0);
    }
    settings::set(txn, &LastVisit(last + count as i64)).await?;
    Ok(last + 1..last + 1 + count as i64)
}

pub(crate) async fn newest(store: &Store) -> Result<i64, DbErr> {
    Ok(settings::get::<LastVisit>(store.quick_statistics()).await?.unwrap_or_default().0)
}

/// The workspaces that have a visit after the one with a number.
pub(crate) async fn visited_after(store: &Store, number: i64) -> Result<Vec<WorkspaceId>, DbErr> {
    let select =
        Entity::find().select_only().column(Column::WorkspaceId).filter(Column::LastNumber.gt(number));
    select.into_tuple().all(store.quick_statistics()).await
}

/// A workspace's first so many clicks by people among some numbers.
pub(crate) async fn read(
    store: &Store,
    workspace_id: WorkspaceId,
    numbers: Range<i64>,
    since: Time,
    most: usize,
) -> Result<Vec<Visit>, DbErr> {
    let theirs = Selection { numbers, only_people: true, ..Selection::of(workspace_id) };
    let db = store.quick_statistics().moment().await?;
    let first = First::new(Sort::Recorded, most, None);
    Ok(blocks::scan(&db, theirs.within(since..Time(i64::MAX)), first).await?.visits().collect())
}
