use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, SqlErr};
use validator::ValidateEmail;

use super::AccountError;
use super::entity::account;
use crate::{Error, Result};

/// An email address in lower case, so that one person can't end up with two accounts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Email(pub(super) String);

impl Email {
    const MAX_BYTES: usize = 254;

    pub fn parse(text: &str) -> Result<Self> {
        let email = text.trim().to_lowercase();
        let is_valid = email.len() <= Self::MAX_BYTES && email.validate_email();
        is_valid.then_some(Self(email)).ok_or(AccountError::InvalidEmail.into())
    }

    pub(super) async fn find(&self, db: &impl ConnectionTrait) -> Result<Option<account::Model>, DbErr> {
        account::Entity::find().filter(account::Column::Email.eq(&self.0)).one(db).await
    }

    pub(super) async fn account(&self, db: &impl ConnectionTrait) -> Result<account::Model> {
        self.find(db).await?.ok_or_else(|| AccountError::NoSuchAccount(self.0.clone()).into())
    }
}

/// The unique key on the address decides who gets it.
pub(super) fn taken_if_conflict(error: DbErr) -> Error {
    match error.sql_err() {
        Some(SqlErr::UniqueConstraintViolation(_)) => AccountError::EmailTaken.into(),
        _ => error.into(),
    }
}
