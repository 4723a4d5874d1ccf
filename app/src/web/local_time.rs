//! A moment as someone's own clocks show it. Another field of the form names their time zone.

use serde::Deserialize;
use service::{Result, Time, Zone};

use super::edits::Edited;
use super::parsed::Parsed;

#[derive(Deserialize)]
#[serde(transparent)]
pub struct LocalTime(Edited<String>);

impl LocalTime {
    /// What its field shows.
    pub fn format(at: Option<Time>, zone: &Zone) -> String {
        let format = |at: Time| zone.format(at, if at.0 % 60_000 < 1_000 { "%FT%R" } else { "%FT%T" });
        at.map(format).unwrap_or_default()
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    pub fn get(&self, zone: &Parsed<Option<Zone>>) -> Result<Option<Time>> {
        let Some(text) = self.0.filled() else { return Ok(None) };
        zone.get()?.unwrap_or_default().parse(self.0.field.name, text).map(Some)
    }

    /// As [`Edited::change`]. Giving it another time zone changes it too.
    pub fn change(&self, zone: &Edited<Option<Zone>>, now: Option<Time>) -> Result<Option<Option<Time>>> {
        let shown_in: Zone = zone.shown().and_then(|name| name.parse().ok()).unwrap_or_default();
        let is_retyped = self.0.change(&Self::format(now, &shown_in))?.is_some();
        let is_moved = zone.is_changed() && self.0.filled().is_some();
        (is_retyped || is_moved).then(|| self.get(zone)).transpose()
    }
}
