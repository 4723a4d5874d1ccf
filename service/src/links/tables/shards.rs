//! Where links' rows are. With shards, some can be out of reach, and a query should name those that it wants.

use std::collections::BTreeSet;
use std::ops::BitOr;

use domain::address;
use sea_orm::sea_query::{Asterisk, Expr, Query};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, Condition, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel,
    JoinType, QueryFilter, QueryTrait, Select,
};

use super::entity::{link_total, url};
use crate::error::has_code;
use crate::links::link::LinkError;
use crate::storage::shards::Keys;
use crate::storage::{Store, insert_all};
use crate::{LinkId, Time};

/// PostgreSQL's codes for a serialization failure and a deadlock.
const LOST_RACE: [&str; 2] = ["40001", "40P01"];

impl LinkId {
    /// A link's number, with its shard in the low six bits.
    pub(crate) fn new(number: i64, code: &str) -> Self {
        Self(number << 6 | i64::from(address::shard(code)))
    }

    pub(super) fn shard(self) -> i16 {
        (self.0 & 63) as i16
    }

    pub(crate) fn key(self) -> Keys {
        Keys::from_iter([self.shard() as u8])
    }

    /// Picks these links' rows of `url`.
    pub(crate) fn rows(ids: &[Self]) -> Condition {
        let shards: BTreeSet<_> = ids.iter().map(|id| id.shard()).collect();
        Condition::all().add(url::Column::Id.is_in(ids.iter().copied())).add(url::Column::Shard.is_in(shards))
    }
}

/// The rows that something is about to read or write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rows(Keys);

impl Rows {
    pub const ALL: Self = Self(Keys::ALL);

    pub fn of_links(ids: &[LinkId]) -> Self {
        Self(ids.iter().map(|id| id.shard() as u8).collect())
    }

    pub fn of_spelling(spelling: &str) -> Self {
        Self(Keys::of(spelling))
    }

    /// Of every spelling that it can have had.
    pub fn of_alias(alias: &str) -> Self {
        Self(Keys::of_alias(alias))
    }

    pub fn writable(store: &Store) -> Self {
        Self(store.writable())
    }

    pub fn still_readable(self, store: &Store) -> Self {
        Self(self.0 & store.reachable())
    }

    pub fn require_readable(self, store: &Store) -> Result<(), DbErr> {
        store.reach(self.0)
    }

    /// Refuses one link, where letting the shard refuse would fail a whole batch.
    pub fn require_writable(self, store: &Store) -> Result<(), LinkError> {
        if self.0.overlap(!store.writable()) { Err(LinkError::ShardAway) } else { Ok(()) }
    }

    /// Narrows a query on `url` to them, unless they are all there are.
    pub fn condition(self) -> Option<Expr> {
        self.0.named(url::Column::Shard)
    }

    /// For a transaction that failed, and began when these were writable. A shard's can lose a race that a
    /// local one would wait out.
    pub async fn may_work_again(self, store: &Store, error: &DbErr) -> bool {
        LOST_RACE.iter().any(|code| has_code(error, code)) || store.have_shards_changed(self.0).await
    }
}

impl BitOr for Rows {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Whether `url` is on other servers than `link_total`. Those commit first, and are dear to ask all at once.
pub(crate) fn are_spread(store: &Store) -> bool {
    store.is_sharded()
}

/// Starts from the totals, and fetches each row from its own shard. Left to itself, PostgreSQL would fetch
/// them all.
pub(crate) fn start_from_totals(select: &mut Select<url::Entity>) {
    let its_row = Expr::cust("id = link_id AND shard = CAST(link_id % 64 AS SMALLINT)");
    let row = Query::select().column(Asterisk).from(url::Entity).and_where(its_row).limit(1).take();
    let from_totals = QueryTrait::query(select).from_clear().from(link_total::Entity);
    from_totals.join_lateral(JoinType::InnerJoin, row, url::Entity, Expr::cust("true"));
}

/// Restores a row that only its shard changed at that time, or deleted. Says whether it had to.
pub(crate) async fn put_back(txn: &DatabaseTransaction, row: url::Model, at: Time) -> Result<bool, DbErr> {
    let which = LinkId::rows(&[row.id]);
    match url::Entity::find().filter(which.clone()).one(txn).await? {
        Some(now) if now.updated_at == at => {
            let mut row = row.into_active_model().reset_all();
            row.not_set(url::Column::Id);
            row.not_set(url::Column::Shard);
            url::Entity::update_many().set(row).filter(which).exec(txn).await?;
        }
        // A link exists for as long as it has its total.
        None if link_total::Entity::find_by_id(row.id).one(txn).await?.is_some() => {
            insert_all(txn, [row], "").await?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}
