//! How links are made, which all nodes and commands share.

use std::str::FromStr;

use domain::code::{Recipe, Strategy};
use domain::{BaseUrl, Schemes};
use serde::{Deserialize, Serialize};

use super::idling::Idling;
use super::settings::Setting;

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
