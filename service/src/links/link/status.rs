//! Whether a link works.

use domain::Destination;
use std::str::FromStr;

use super::Link;
use super::controls::Stage;
use crate::rules::Rules;
use crate::storage::Store;
use crate::{Error, Result, Time};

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

    pub(crate) fn admits(self, rules: &Rules, link: &Link) -> bool {
        match self {
            Self::Disabled | Self::Deleted => true,
            Self::Blocked => link.is_blocked(rules),
            Self::Damaged => link.is_damaged() && !link.is_blocked(rules),
            Self::Active | Self::Scheduled | Self::Expired => !link.is_damaged() && !link.is_blocked(rules),
        }
    }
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
    pub fn status(&self, rules: &Rules) -> Status {
        self.status_at(rules, rules.store.now())
    }

    pub(crate) fn status_at(&self, rules: &Rules, at: Time) -> Status {
        match self.controls.stage(at) {
            _ if self.deleted_at.is_some() => Status::Deleted,
            _ if self.is_disabled() => Status::Disabled,
            _ if self.is_blocked(rules) => Status::Blocked,
            _ if self.is_damaged() => Status::Damaged,
            _ if self.idle_at.is_some() || self.clicks_left() == Some(0) => Status::Expired,
            Stage::Over => Status::Expired,
            Stage::Early => Status::Scheduled,
            Stage::Live => Status::Active,
        }
    }

    pub(crate) fn is_blocked(&self, rules: &Rules) -> bool {
        self.destinations().any(|destination| rules.check_blocks(destination).is_err())
    }

    /// Where those who would go to its main destination are sent, until that page returns.
    pub fn stand_in(&self) -> Option<&Destination> {
        self.broken_at.and(self.controls.stand_in())
    }

    /// Under its limit, if it has one.
    pub fn clicks_left(&self) -> Option<i64> {
        self.controls.max_clicks.map(|limit| Ord::max(limit - self.admitted, 0))
    }
}

impl Link {
    /// When it will expire, if nobody clicks or edits it first.
    pub fn idle_deadline(&self, store: &Store) -> Option<Time> {
        let is_exempt =
            self.details.is_pinned || self.is_in_print() || !self.aliases.is_empty() || self.is_disabled();
        let can_expire = !is_exempt && self.idle_at.or(self.deleted_at).is_none();
        let signs_of_life =
            [Some(self.updated_at), self.last_click_at, self.erased_at, self.controls.starts_at];
        Some(
            store
                .link_settings()
                .idling
                .expiry
                .filter(|_| can_expire)?
                .end_from(signs_of_life.into_iter().max()??),
        )
    }

    pub fn is_expiring(&self, store: &Store) -> bool {
        let term = store.link_settings().idling.expiry;
        self.idle_deadline(store)
            .zip(term)
            .is_some_and(|(deadline, term)| deadline <= store.now().plus(term.warning()))
    }

    /// When an expired link will be deleted, and its code freed. Any change, such as leaving the trash, puts
    /// it off.
    pub fn freed_at(&self, store: &Store) -> Option<Time> {
        Some(store.link_settings().idling.quarantine?.end_from(Ord::max(self.idle_at?, self.updated_at)))
    }
}
