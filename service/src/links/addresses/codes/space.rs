//! How full the code space is, and the collisions that have really happened.

use std::collections::BTreeMap;

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, Statement};

use crate::access::Permission::Administer;
use crate::storage::{Store, with_rows};
use crate::{Actor, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LengthUse {
    /// Those of deleted links too, since they stay taken.
    pub codes: u64,
    pub collisions: u64,
}

/// For each length that is in use or allowed. It reads every address.
pub async fn code_space(store: &Store, actor: &Actor) -> Result<BTreeMap<u8, LengthUse>> {
    actor.require(Administer)?;
    const COUNT: &str = "
        SELECT CAST(length(spelling) AS BIGINT), count(*), 0 FROM address WHERE fold IS NULL GROUP BY 1
        UNION ALL SELECT length, 0, seen FROM code_collision";
    let recipe = &store.link_settings().codes;
    let allowed = recipe.lengths.shortest()..=recipe.longest();
    let mut lengths: BTreeMap<_, _> = allowed.map(|length| (length, LengthUse::default())).collect();
    for row in store.read().query_all_raw(Statement::from_string(store.backend(), COUNT)).await? {
        let cell = |column: usize| row.try_get_by_index(column).map(i64::unsigned_abs);
        let length = lengths.entry(cell(0)? as u8).or_default();
        length.codes += cell(1)?;
        length.collisions += cell(2)?;
    }
    Ok(lengths)
}

pub(super) async fn count_collisions(
    txn: &DatabaseTransaction,
    by_length: BTreeMap<usize, i64>,
) -> Result<(), DbErr> {
    const ADD: &str = "
        INSERT INTO code_collision (length, seen) VALUES $ROWS
        ON CONFLICT (length) DO UPDATE SET seen = code_collision.seen + excluded.seen";
    let rows = by_length.into_iter().map(|(length, seen)| [(length as i64).into(), seen.into()]);
    with_rows(txn, ADD, rows.collect()).await.map(drop)
}
