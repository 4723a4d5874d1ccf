use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, SqlErr};
use validator::ValidateEmail;

use crate::identity::entity::account;
use crate::identity::error::AccountError;
use crate::{Error, Result};

/// An email address in lower case, so that one person can't end up with two accounts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Email(pub(crate) String);

impl Email {
    const MAX_BYTES: usize = 254;

    pub fn parse(text: &str) -> Result<Self> {
        // A browser's email field sends an international domain in ASCII, so that is the one spelling.
        let with_ascii_domain = |(name, domain)| match url::Host::parse(domain) {
            Ok(url::Host::Domain(domain)) => Some(format!("{name}@{domain}").to_lowercase()),
            _ => None,
        };
        let email = text.trim().rsplit_once('@').and_then(with_ascii_domain);
        let email = email.filter(|email| email.len() <= Self::MAX_BYTES && email.validate_email());
        email.map(Self).ok_or(AccountError::InvalidEmail.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn domain(&self) -> &str {
        self.0.rsplit('@').next().unwrap_or_default()
    }

    pub(crate) async fn find(&self, db: &impl ConnectionTrait) -> Result<Option<account::Model>, DbErr> {
        account::Entity::find().filter(account::Column::Email.eq(&self.0)).one(db).await
    }

    pub(crate) async fn account(&self, db: &impl ConnectionTrait) -> Result<account::Model> {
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
