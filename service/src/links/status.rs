//! Whether a link works: for one in hand, and as a condition on many.

use std::str::FromStr;

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, Condition};

use super::entity::url::Column::{Controls, DeletedAt, DisabledBy, IdleAt};
use super::{Link, Stage};
use crate::{Error, Pith, Result, Time};

/// A link has the last of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Active,
    /// Its start is still to come.
    Scheduled,
    /// It is past its end or its click limit, or was idle for too long.
    Expired,
    /// The domain of one of its destinations is blocked.
    Blocked,
    Disabled,
    Deleted,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Active, Self::Scheduled, Self::Expired, Self::Blocked, Self::Disabled, Self::Deleted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Scheduled => "scheduled",
            Self::Expired => "expired",
            Self::Blocked => "blocked",
            Self::Disabled => "disabled",
            Self::Deleted => "deleted",
        }
    }

    pub(super) fn condition(self, pith: &Pith) -> Condition {
        let present = Condition::all().add(DeletedAt.is_null());
        let allowed = present.clone().add(DisabledBy.is_null());
        let working = allowed.clone().add(is_blocked(pith).not());
        // Spelled as the partial index is.
        let is_special = || Expr::cust("(controls IS NOT NULL OR idle_at IS NOT NULL)");
        let has_passed = |key, by_default: i64| Expr::expr(control(key)).if_null(by_default).lte(pith.now());
        let is_used_up =
            "EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id AND admitted >= click_limit)";
        let is_over = has_passed("expires_at", i64::MAX).or(Expr::cust(is_used_up));
        let (is_over, has_started) =
            (IdleAt.is_not_null().or(Controls.is_not_null().and(is_over)), has_passed("starts_at", 0));
        match self {
            Self::Active => working.add(is_over.not()).add(has_started),
            Self::Scheduled => working.add(is_special()).add(is_over.not()).add(has_started.not()),
            Self::Expired => working.add(is_special()).add(is_over),
            Self::Blocked => allowed.add(is_blocked(pith)),
            Self::Disabled => present.add(DisabledBy.is_not_null()),
            Self::Deleted => Condition::all().add(DeletedAt.is_not_null()),
        }
    }
}

/// A time among the controls. Both databases take this as it stands.
pub(super) fn control(key: &str) -> Expr {
    Expr::cust(format!("CAST(controls ->> '{key}' AS BIGINT)"))
}

/// Each host and each of its parents is one lookup, however long the list of blocks.
fn is_blocked(pith: &Pith) -> Expr {
    let (find, other_hosts) = match pith.store.is_postgres() {
        true => ("strpos", "SELECT jsonb_array_elements_text(controls -> 'hosts') COLLATE \"C\""),
        false => ("instr", "SELECT value FROM json_each(controls, '$.hosts')"),
    };
    Expr::cust(format!(
        "EXISTS (
            WITH RECURSIVE covering (name) AS (
                SELECT url.host UNION ALL {other_hosts}
                UNION ALL SELECT substr(name, {find}(name, '.') + 1) FROM covering WHERE {find}(name, '.') > 0
            )
            SELECT 1 FROM covering WHERE (SELECT 1 FROM blocked_domain WHERE domain = name) = 1
        )"
    ))
}

impl FromStr for Status {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let status = Self::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(name));
        let refusal = "Choose active, scheduled, expiring, expired, blocked, disabled or deleted.";
        status.ok_or_else(|| Error::invalid("status", refusal))
    }
}

impl Link {
    pub fn status(&self, pith: &Pith) -> Status {
        self.status_at(pith, pith.now())
    }

    pub(crate) fn status_at(&self, pith: &Pith, at: Time) -> Status {
        let rules = pith.rules.get();
        let mut destinations = self.controls.destinations().map(|it| it.1).chain([&self.destination]);
        match self.controls.stage(at) {
            _ if self.deleted_at.is_some() => Status::Deleted,
            _ if self.is_disabled() => Status::Disabled,
            _ if destinations.any(|it| rules.check_destination(it).is_err()) => Status::Blocked,
            _ if self.idle_at.is_some() || self.clicks_left() == Some(0) => Status::Expired,
            Stage::Over => Status::Expired,
            Stage::Early => Status::Scheduled,
            Stage::Live => Status::Active,
        }
    }

    /// Under its limit, if it has one.
    pub fn clicks_left(&self) -> Option<i64> {
        self.controls.max_clicks.map(|limit| Ord::max(limit - self.admitted, 0))
    }
}
