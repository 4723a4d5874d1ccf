//! Limits on attempts, such as guesses at a password. They live in the database, so they hold across restarts and nodes.

use std::net::IpAddr;
use std::time::Duration;

use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::entity::throttle::{Column, Entity, Model};
use super::secret;
use crate::clock::SKEW;
use crate::{Error, Pith, Result};

const GUESSING: Duration = Duration::from_mins(15);

pub(crate) struct Throttle {
    subject_hash: String,
    limit: i64,
    window: Duration,
}

impl Throttle {
    pub fn new(subject: impl AsRef<str>, limit: i64, window: Duration) -> Self {
        Self { subject_hash: secret::hash(subject.as_ref()), limit, window }
    }

    /// Applies whether or not the account exists, so that it tells nothing.
    pub fn account(email: &str) -> Self {
        Self::new(format!("account {email}"), 10, GUESSING)
    }

    pub fn device(account_id: i64, secret: &str) -> Self {
        Self::new(format!("device {account_id} {secret}"), 10, GUESSING)
    }

    /// For someone who is signed in, and is asked for their password again. Strangers can't use it up.
    pub fn confirmation(account_id: i64) -> Self {
        Self::new(format!("confirmation {account_id}"), 10, GUESSING)
    }

    pub fn address(ip: IpAddr) -> Self {
        Self::new(format!("address {}", domain::network_of(ip)), 30, GUESSING)
    }

    /// Counts an attempt before it is made, so that guesses sent all at once can't slip past the limit.
    pub async fn spend(&self, pith: &Pith) -> Result<()> {
        let now = pith.now();
        // A later end was set by a clock that was ahead.
        let running = now.plus(Duration::from_millis(1))..=now.plus(self.window + SKEW);
        let refuse_from =
            |row: Model, attempts: i64| match row.attempts >= attempts && running.contains(&row.ends_at) {
                true => Err(Error::RateLimited(row.ends_at.since(now))),
                false => Ok(()),
            };
        // Someone who is already refused costs a read, and no write.
        if let Some(row) = Entity::find_by_id(&self.subject_hash).one(pith.store.read()).await? {
            refuse_from(row, self.limit)?;
        }
        let fresh =
            Model { subject_hash: self.subject_hash.clone(), attempts: 1, ends_at: now.plus(self.window) };
        let is_over = ColumnTrait::not_between(&Column::EndsAt, *running.start(), *running.end());
        let if_over = |then: Expr, otherwise: Expr| Expr::case(is_over.clone(), then).finally(otherwise);
        let count = OnConflict::column(Column::SubjectHash)
            .value(Column::Attempts, if_over(Expr::val(1), Column::Attempts.into_expr().add(1)))
            .value(Column::EndsAt, if_over(Expr::val(fresh.ends_at), Column::EndsAt.into_expr()))
            .to_owned();
        let insert = Entity::insert(fresh.into_active_model()).on_conflict(count);
        refuse_from(insert.exec_with_returning(pith.store.write()).await?, self.limit + 1)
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
}
