//! Whether a link works: for one in hand, and as a condition on many.

use std::str::FromStr;

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, Condition};

use super::entity::url::Column::{Controls, DeletedAt, DisabledBy, IdleAt};
use super::{Link, Stage};
use crate::{Error, Pith, Result, Time};

/// A link has the last of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Active,
    /// Its start is still to come.
    Scheduled,
    /// It is past its end or its click limit, or was idle for too long.
    Expired,
    /// Part of its row can't be read.
    Damaged,
    /// One of its destinations is blocked.
    Blocked,
    Disabled,
    Deleted,
}

impl Status {
    pub const ALL: [Self; 7] = [
        Self::Active,
        Self::Scheduled,
        Self::Expired,
        Self::Damaged,
        Self::Blocked,
        Self::Disabled,
        Self::Deleted,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Scheduled => "scheduled",
            Self::Expired => "expired",
            Self::Damaged => "damaged",
            Self::Blocked => "blocked",
            Self::Disabled => "disabled",
            Self::Deleted => "deleted",
        }
    }

    /// No query can tell what the blocks cover, so the rows that it finds must pass [`Self::admits`] too.
    pub(super) fn condition(self, pith: &Pith) -> Condition {
        let present = Condition::all().add(DeletedAt.is_null());
        let working = present.clone().add(DisabledBy.is_null());
        // Spelled as the partial index is.
        let is_special = || Expr::cust("(controls IS NOT NULL OR idle_at IS NOT NULL)");
        let has_passed = |key, by_default: i64| control(pith, key).if_null(by_default).lte(pith.now());
        let is_used_up =
            "EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id AND admitted >= click_limit)";
        let is_over = has_passed("expires_at", i64::MAX).or(Expr::cust(is_used_up));
        let is_over = IdleAt.is_not_null().or(Controls.is_not_null().and(is_over));
        let has_started = has_passed("starts_at", 0);
        match self {
            Self::Active => working.add(is_over.not()).add(has_started),
            Self::Scheduled => working.add(is_special()).add(is_over.not()).add(has_started.not()),
            Self::Expired => working.add(is_special()).add(is_over),
            Self::Blocked if pith.rules.blocks_nothing() => Condition::any(),
            Self::Blocked | Self::Damaged => working,
            Self::Disabled => present.add(DisabledBy.is_not_null()),
            Self::Deleted => Condition::all().add(DeletedAt.is_not_null()),
        }
    }

    pub(super) fn admits(self, pith: &Pith, link: &Link) -> bool {
        match self {
            Self::Disabled | Self::Deleted => true,
            Self::Blocked => link.is_blocked(pith),
            Self::Damaged => link.is_damaged() && !link.is_blocked(pith),
            Self::Active | Self::Scheduled | Self::Expired => !link.is_damaged() && !link.is_blocked(pith),
        }
    }
}

/// A time among the controls. It is null in a damaged row, where an error would fail the query for every link.
pub(super) fn control(pith: &Pith, key: &str) -> Expr {
    Expr::cust(match pith.store.is_postgres() {
        true => format!(
            "CASE jsonb_typeof(controls -> '{key}') WHEN 'number' THEN CAST(controls ->> '{key}' AS NUMERIC) END"
        ),
        false => format!("CASE WHEN json_valid(controls) THEN CAST(controls ->> '{key}' AS BIGINT) END"),
    })
}

impl FromStr for Status {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let status = Self::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(name));
        let refusal =
            "Choose active, scheduled, expiring, expired, broken, damaged, blocked, disabled or deleted.";
        status.ok_or_else(|| Error::invalid("status", refusal))
    }
}

impl Link {
    pub fn status(&self, pith: &Pith) -> Status {
        self.status_at(pith, pith.now())
    }

    pub(crate) fn status_at(&self, pith: &Pith, at: Time) -> Status {
        match self.controls.stage(at) {
            _ if self.deleted_at.is_some() => Status::Deleted,
            _ if self.is_disabled() => Status::Disabled,
            _ if self.is_blocked(pith) => Status::Blocked,
            _ if self.is_damaged() => Status::Damaged,
            _ if self.idle_at.is_some() || self.clicks_left() == Some(0) => Status::Expired,
            Stage::Over => Status::Expired,
            Stage::Early => Status::Scheduled,
            Stage::Live => Status::Active,
        }
    }

    pub(crate) fn is_blocked(&self, pith: &Pith) -> bool {
        self.destinations().any(|destination| pith.rules.check_blocks(destination).is_err())
    }

    /// Whether those who would go to its main destination are sent to its fallback, until that page returns.
    pub fn is_falling_back(&self) -> bool {
        self.broken_at.is_some() && self.controls.falls_back_if_broken
    }

    /// Under its limit, if it has one.
    pub fn clicks_left(&self) -> Option<i64> {
        self.controls.max_clicks.map(|limit| Ord::max(limit - self.admitted, 0))
    }
}
