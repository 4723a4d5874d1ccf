//! A click from before its link's statistics were erased is dropped. That goes by the clock, so an erasure
//! that lies in the future, because the clock has since gone back, mustn't be believed.

use sea_orm::DbErr;

use crate::Time;
use crate::clock::{DAY, SKEW};
use crate::links::clicks;
use crate::storage::Store;

pub(crate) fn is_ahead(erased_at: Time, now: Time) -> bool {
    erased_at > now.plus(SKEW)
}

/// The moment before which clicks are dropped. When an erasure really happened is lost with the wrong clock,
/// so it is put well before any click that can be waiting.
pub(super) fn cut_off(erased_at: Time, now: Time) -> Time {
    if is_ahead(erased_at, now) { now.minus(DAY) } else { erased_at }
}

/// Stores that, before the clock catches up with the wrong moments.
pub(crate) async fn put_back(store: &Store) -> Result<(), DbErr> {
    let now = store.now();
    clicks::redate_erasures(store.write(), now.plus(SKEW), now.minus(DAY)).await
}
