//! Who is asking, and what they may do.

use std::str::FromStr;

use sea_orm::entity::prelude::*;

use crate::{Error, Result};

/// What an API key may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Scope {
    Read,
    Write,
    Admin,
    Metrics,
}

impl Scope {
    pub fn name(self) -> String {
        self.to_value()
    }

    pub(crate) fn is_for_admins(self) -> bool {
        matches!(self, Self::Admin | Self::Metrics)
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::try_from_value(&name.trim().to_lowercase())
            .map_err(|_| Error::invalid("scope", "A scope is read, write, admin or metrics."))
    }
}

/// Someone whose identity has been proved. Only this crate can make one.
#[derive(Clone, Debug)]
pub struct Actor {
    pub(crate) account_id: i64,
    pub(crate) workspace_id: i64,
    pub(crate) email: String,
    pub(crate) is_admin: bool,
    /// Set when they came with an API key, which can do less than they can in person.
    pub(crate) key_scope: Option<Scope>,
}

/// Whoever runs a command. They hold the database itself, so they may act as anyone.
#[derive(Clone, Copy, Debug)]
pub struct Operator;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Permission {
    ReadLinks,
    WriteLinks,
    ManageAccount,
    Administer,
    ReadMetrics,
}

impl Actor {
    pub fn id(&self) -> i64 {
        self.account_id
    }

    pub fn email(&self) -> &str {
        &self.email
    }

    pub fn is_admin(&self) -> bool {
        self.require(Permission::Administer).is_ok()
    }

    pub(crate) fn require(&self, permission: Permission) -> Result<()> {
        use {Permission::*, Scope::*};
        if matches!(permission, Administer | ReadMetrics) && !self.is_admin {
            return Err(Error::Forbidden("Only an admin can do that."));
        }
        match (permission, self.key_scope) {
            (_, None)
            | (ReadLinks, Some(Read | Write | Admin))
            | (WriteLinks, Some(Write | Admin))
            | (Administer, Some(Admin))
            | (ReadMetrics, Some(Metrics | Admin)) => Ok(()),
            _ => Err(Error::Forbidden("This key’s scope doesn’t allow that. Use a key with a wider scope.")),
        }
    }
}
