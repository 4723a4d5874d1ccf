//! How links are made, which all nodes and commands share.

use std::str::FromStr;
use std::time::Duration;

use domain::code::{Recipe, Strategy};
use domain::{BaseUrl, Schemes};
use serde::{Deserialize, Serialize};

use super::settings::Setting;
use crate::Time;
use crate::clock::DAY;

/// How links are made. `serve` records these, so that commands make links as it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LinkSettings {
    pub base_url: BaseUrl,
    pub schemes: Schemes,
    pub codes: Recipe,
    pub idling: Idling,
    pub placement: Placement,
    pub one_to_one: bool,
    pub fetch_titles: bool,
    /// How often every destination is checked, or 0 for never. With none, those in print are, weekly.
    pub check_hours: Option<u32>,
}

impl Default for LinkSettings {
    fn default() -> Self {
        Self {
            base_url: "http://127.0.0.1:3000".parse().expect("the default base URL is valid"),
            schemes: Schemes::default(),
            codes: Recipe::usual(Strategy::default()),
            idling: Idling::default(),
            placement: Placement::default(),
            one_to_one: false,
            fetch_titles: true,
            check_hours: None,
        }
    }
}

impl LinkSettings {
    pub fn checks_destinations(&self) -> bool {
        self.check_hours != Some(0)
    }
}

impl Setting for LinkSettings {
    const NAME: &str = "links";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

/// Owners are warned for the last half of a term, up to this long.
const LONGEST_WARNING: Duration = Duration::from_hours(30 * 24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Idling {
    /// How long a link may go without a click.
    pub expiry: Option<Term>,
    /// How long an expired link keeps its code.
    pub quarantine: Option<Term>,
}

/// A number of days, of which none is counted from before it was set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub days: u32,
    pub(crate) since: Time,
}

impl Idling {
    pub fn new(expiry_days: Option<u32>, quarantine_days: Option<u32>) -> Self {
        let term = |days| Term { days, since: Time::default() };
        Self { expiry: expiry_days.map(term), quarantine: quarantine_days.map(term) }
    }

    /// Dates each term that is new or has changed.
    pub(crate) fn following(self, recorded: Self, now: Time) -> Self {
        let dated = |term: Option<Term>, recorded: Option<Term>| {
            term.map(|Term { days, .. }| {
                recorded.filter(|it| it.days == days).unwrap_or(Term { days, since: now })
            })
        };
        Self {
            expiry: dated(self.expiry, recorded.expiry),
            quarantine: dated(self.quarantine, recorded.quarantine),
        }
    }
}

impl Term {
    pub(crate) fn length(self) -> Duration {
        DAY * self.days
    }

    pub(crate) fn end_from(self, start: Time) -> Time {
        Ord::max(start, self.since).plus(self.length())
    }

    /// The latest start from which it has run out by `at`.
    pub(crate) fn latest_start(self, at: Time) -> Option<Time> {
        Some(at.minus(self.length())).filter(|start| *start >= self.since)
    }

    pub(crate) fn warning(self) -> Duration {
        Ord::min(self.length() / 2, LONGEST_WARNING)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    /// In the region of the destination's domain, or else of the node. With neither, by round robin.
    #[default]
    Region,
    RoundRobin,
    Hash,
}

impl FromStr for Placement {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.trim().to_lowercase().replace('_', "-").into())
            .map_err(|_| "choose region, round-robin or hash")
    }
}
