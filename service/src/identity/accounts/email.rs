use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, SqlErr};
use validator::ValidateEmail;

use crate::identity::entity::account;
use crate::identity::error::AccountError;
use crate::{Error, Result, pasted};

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

    /// Reads addresses as people paste them: from a list, a mail's header, or a spreadsheet with its
    /// headings.
    pub fn parse_list(field: &'static str, list: &str) -> Result<Vec<Self>> {
        if list.trim().is_empty() {
            return Ok(Vec::new());
        }
        let above = list.lines().position(|line| line.contains('@')).unwrap_or_default();
        let without_names = |(number, line): (usize, &str)| {
            let words = line.split(|it: char| it.is_whitespace() || ",;<>\"()".contains(it));
            let (addresses, others): (Vec<_>, Vec<_>) = words.partition(|word| word.contains('@'));
            // Beside bare addresses, a word such as `ana.example.com` is a slip and no name.
            let has_slip = !line.contains('<') && others.iter().any(|it| it.trim_matches('.').contains('.'));
            match number < above {
                true => String::new(),
                false if addresses.is_empty() || has_slip => line.into(),
                false => addresses.join(",").replace("mailto:", ""),
            }
        };
        let lines = Vec::from_iter(list.lines().enumerate().map(without_names));
        pasted::parse(field, &lines.join("\n"), Self::parse)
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
