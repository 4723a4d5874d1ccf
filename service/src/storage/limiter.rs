//! The one limiter: so many attempts in so long.
//!
//! A [`Throttle`] counts in the database, and so holds across restarts and nodes. A [`Limiter`] counts in
//! this node's memory, for what must work in an outage or is too frequent to write down.

use std::hash::Hash;
use std::time::Duration;

use parking_lot::Mutex;
use quick_cache::unsync::Cache;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter};

use entity::{Column, Entity, Model};

use super::Store;
use crate::clock::SKEW;
use crate::{Error, Result, Time, secret};

/// More than passwords can be hashed in a window, so that a flood is slow to push a count out.
const MOST_COUNTS: usize = 100_000;

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "throttle")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub subject_hash: String,
        pub attempts: i64,
        pub ends_at: crate::Time,
    }

    no_relations!();
}

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    most: i64,
    window: Duration,
    is_gradual: bool,
}

/// The attempts that are held against someone.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub attempts: f64,
    /// When they will all have been forgotten.
    pub ends_at: Time,
}

impl Limit {
    /// The attempts are forgotten together, a window after the first.
    pub const fn new(most: i64, window: Duration) -> Self {
        Self { most, window, is_gradual: false }
    }

    /// The attempts are forgotten one by one, so whoever has used them up goes on at a steady rate.
    pub const fn gradual(most: i64, window: Duration) -> Self {
        Self { most, window, is_gradual: true }
    }

    /// What is left of a count by now.
    fn current(self, count: Option<Count>, now: Time) -> Count {
        let fresh = Count { attempts: 0.0, ends_at: now.plus(self.window) };
        // A later end was set by a clock that was ahead.
        let is_running = |count: &Count| now < count.ends_at && count.ends_at <= fresh.ends_at.plus(SKEW);
        match count.filter(is_running) {
            None => fresh,
            Some(count) if self.is_gradual => {
                let passed = fresh.ends_at.since(count.ends_at).div_duration_f64(self.window);
                Count { attempts: (count.attempts - passed * self.most as f64).max(0.0), ..fresh }
            }
            Some(count) => count,
        }
    }

    /// Refuses a count that has gone past it.
    fn check(self, count: Count, now: Time) -> Result<()> {
        let wait = if self.is_gradual { Duration::from_secs(1) } else { count.ends_at.since(now) };
        if count.attempts > self.most as f64 { Err(Error::RateLimited(wait)) } else { Ok(()) }
    }
}

impl Count {
    fn plus(self, attempts: f64) -> Self {
        Self { attempts: (self.attempts + attempts).max(0.0), ..self }
    }
}

/// One limit on each of many subjects.
pub(crate) struct Limiter<K> {
    limit: Limit,
    counts: Mutex<Cache<K, Count>>,
}

impl<K: Eq + Hash> Limiter<K> {
    pub fn new(limit: Limit) -> Self {
        Self { limit, counts: Mutex::new(Cache::new(MOST_COUNTS)) }
    }

    /// Counts an attempt, unless it is refused.
    pub fn spend(&self, subject: K, now: Time) -> Result<()> {
        let mut counts = self.counts.lock();
        let count = self.limit.current(counts.get(&subject).copied(), now).plus(1.0);
        self.limit.check(count, now)?;
        counts.insert(subject, count);
        Ok(())
    }

    pub fn count(&self, subject: &K, now: Time) -> Count {
        self.limit.current(self.counts.lock().get(subject).copied(), now)
    }

    /// Counts attempts whatever the limit, or with a negative number takes them back.
    pub fn add(&self, subject: K, attempts: f64, now: Time) {
        let mut counts = self.counts.lock();
        let count = self.limit.current(counts.get(&subject).copied(), now);
        counts.insert(subject, count.plus(attempts));
    }
}

/// One limit on one subject.
pub(crate) struct Throttle {
    subject_hash: String,
    limit: Limit,
}

impl Throttle {
    pub fn new(subject: impl AsRef<str>, most: i64, window: Duration) -> Self {
        Self { subject_hash: secret::hash(subject.as_ref()), limit: Limit::new(most, window) }
    }

    /// Counts an attempt before it is made, so that guesses sent all at once can't slip past the limit.
    pub async fn spend(&self, store: &Store) -> Result<()> {
        let Self { subject_hash, limit } = self;
        let now = store.now();
        let count_of = |row: Model| Count { attempts: row.attempts as f64, ends_at: row.ends_at };
        // Someone who is already refused costs a read, and no write.
        let known = Entity::find_by_id(subject_hash).one(store.read()).await?;
        limit.check(limit.current(known.map(count_of), now).plus(1.0), now)?;

        let fresh =
            Model { subject_hash: subject_hash.clone(), attempts: 1, ends_at: now.plus(limit.window) };
        let is_over = ColumnTrait::not_between(&Column::EndsAt, Time(now.0 + 1), fresh.ends_at.plus(SKEW));
        let if_over = |then: Expr, otherwise: Expr| Expr::case(is_over.clone(), then).finally(otherwise);
        let count = OnConflict::column(Column::SubjectHash)
            .value(Column::Attempts, if_over(Expr::val(1), Column::Attempts.into_expr().add(1)))
            .value(Column::EndsAt, if_over(Expr::val(fresh.ends_at), Column::EndsAt.into_expr()))
            .to_owned();
        let insert = Entity::insert(fresh.into_active_model()).on_conflict(count);
        limit.check(count_of(insert.exec_with_returning(store.write()).await?), now)
    }

    /// Takes back an attempt that turned out to be right.
    pub async fn refund(&self, db: &impl ConnectionTrait) -> Result<()> {
        let update = Entity::update_many().col_expr(Column::Attempts, Column::Attempts.into_expr().sub(1));
        update.filter(Column::SubjectHash.eq(&self.subject_hash)).exec(db).await?;
        Ok(())
    }

    pub async fn clear(&self, db: &impl ConnectionTrait) -> Result<()> {
        Entity::delete_by_id(&self.subject_hash).exec(db).await?;
        Ok(())
    }

    pub async fn delete_ended(store: &Store) -> Result<(), DbErr> {
        Entity::delete_many().filter(Column::EndsAt.lte(store.now())).exec(store.write()).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a burst of attempts get through at each of some moments.
    fn admitted<const N: usize>(limit: Limit, moments: [i64; N]) -> [usize; N] {
        let limiter = Limiter::new(limit);
        moments.map(|at| (0..1_000).filter(|_| limiter.spend((), Time(at)).is_ok()).count())
    }

    #[test]
    fn a_window_is_forgotten_whole_and_a_gradual_one_at_a_steady_rate() {
        let window = Duration::from_secs(10);
        assert_eq!(admitted(Limit::new(200, window), [0, 1_000, 9_999, 10_000]), [200, 0, 0, 200]);
        assert_eq!(
            admitted(Limit::gradual(200, window), [0, 1_000, 1_025, 1_051, 60_000]),
            [200, 20, 0, 1, 200]
        );
    }

    #[test]
    fn a_clock_that_was_ahead_locks_nobody_out() {
        assert_eq!(admitted(Limit::new(3, Duration::from_secs(10)), [1_000_000, 0]), [3, 3]);
    }
}
