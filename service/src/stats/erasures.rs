//! A click from before its link's statistics were erased is dropped. That goes by the clock, so an erasure
//! that lies in the future, because the clock has since gone back, mustn't be believed.

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter};

use crate::clock::{DAY, SKEW};
use crate::links::entity::link_total::{Column, Entity};
use crate::{Pith, Time};

pub(crate) fn is_ahead(erased_at: Time, now: Time) -> bool {
    erased_at > now.plus(SKEW)
}

/// The moment before which clicks are dropped. When an erasure really happened is lost with the wrong clock,
/// so it is put well before any click that can be waiting.
pub(super) fn cut_off(erased_at: Time, now: Time) -> Time {
    if is_ahead(erased_at, now) { now.minus(DAY) } else { erased_at }
}

/// Stores that, before the clock catches up with the wrong moments.
pub(crate) async fn put_back(pith: &Pith) -> Result<(), DbErr> {
    let now = pith.now();
    let update = Entity::update_many().col_expr(Column::ErasedAt, Expr::val(now.minus(DAY)));
    update.filter(Column::ErasedAt.gt(now.plus(SKEW))).exec(pith.store.write()).await.map(drop)
}
