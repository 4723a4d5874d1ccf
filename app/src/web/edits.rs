//! A form that edits something sends, beside each field, what the field showed. So a save writes only what
//! the user changed, and never over a change that they haven't seen.

use std::ops::Deref;

use serde::{Deserialize, Deserializer};
use service::{Error, Result};

use super::fields::{Fields, was};
use super::parsed::{FromText, Parsed};

/// What was typed in a field, and what it showed before.
pub struct Edited<T = String>(Parsed<T>);

impl<T: FromText> Edited<T> {
    /// What it showed, if the form says.
    pub fn shown(&self) -> Option<&str> {
        self.0.field.shown.as_deref()
    }

    pub fn is_changed(&self) -> bool {
        is_changed(self.0.field.typed.as_deref(), self.shown())
    }

    /// Its value, if the user changed it. `now` is what it would show on a fresh page.
    pub fn change(&self, now: &str) -> Result<Option<T>> {
        if !self.is_changed() {
            return Ok(None);
        }
        if self.is_stale(now) && !is_same(now, self.0.text()) {
            let change =
                if now.is_empty() { "cleared this".into() } else { format!("set this to “{now:.200}”") };
            let refusal =
                format!("Someone has {change} since you opened the page. Save again to replace that.");
            return Err(Error::invalid(self.0.field.name, refusal));
        }
        self.0.get().map(Some)
    }

    /// For a button, or for several fields together, whose page sent the state that it showed.
    pub fn require_current(&self, now: &str, what: &str) -> Result<()> {
        let refusal =
            || format!("{what} has changed since you opened the page, so nothing was done. Look again.");
        if self.is_stale(now) { Err(Error::Refused(refusal())) } else { Ok(()) }
    }

    fn is_stale(&self, now: &str) -> bool {
        self.shown().is_some_and(|shown| !is_same(shown, now))
    }
}

impl Edited<bool> {
    /// Whether the box is ticked, if the user changed it. With two values, changes can't conflict.
    pub fn toggled(&self) -> Option<bool> {
        self.is_changed().then(|| self.0.filled().is_some())
    }
}

impl<T> Deref for Edited<T> {
    type Target = Parsed<T>;

    fn deref(&self) -> &Parsed<T> {
        &self.0
    }
}

impl<'de, T> Deserialize<'de> for Edited<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Parsed::<T>::deserialize(deserializer).map(Self)
    }
}

/// The same by name, for the components that show a form again.
impl Fields {
    pub fn shown(&self, name: &str) -> Option<&str> {
        let name = was(name);
        self.texts.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
    }

    pub fn is_changed(&self, name: &str) -> bool {
        is_changed(self.all(name).next(), self.shown(name))
    }
}

fn is_changed(typed: Option<&str>, shown: Option<&str>) -> bool {
    shown.map_or(typed.is_some(), |shown| !is_same(shown, typed.unwrap_or_default()))
}

/// A browser sends every line end as CR LF.
fn is_same(a: &str, b: &str) -> bool {
    a.split('\r').flat_map(str::chars).eq(b.split('\r').flat_map(str::chars))
}
