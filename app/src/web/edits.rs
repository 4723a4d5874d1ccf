//! A form that edits something sends, beside each field, what the field showed. So a save writes only what the
//! user changed, and never over a change that they haven't seen.

use service::{Error, Result};

use super::fields::Fields;

/// The name under which a field's shown value is sent.
pub fn was(name: &str) -> String {
    format!("was.{name}")
}

/// A browser sends every line end as CR LF.
fn is_same(a: &str, b: &str) -> bool {
    a.split('\r').flat_map(str::chars).eq(b.split('\r').flat_map(str::chars))
}

impl Fields {
    /// What a field showed, if the form says.
    pub fn shown(&self, name: &str) -> Option<&str> {
        let name = was(name);
        self.texts.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
    }

    pub fn is_changed(&self, name: &str) -> bool {
        self.shown(name).map_or(self.all(name).next().is_some(), |shown| !is_same(shown, self.text(name)))
    }

    /// Reads a field if the user changed it. `now` is what it would show on a fresh page.
    pub fn edit<T>(
        &self,
        name: &'static str,
        now: &str,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.is_changed(name) {
            return Ok(None);
        }
        if self.is_stale(name, now) && !is_same(now, self.text(name)) {
            let change =
                if now.is_empty() { "cleared this".into() } else { format!("set this to “{now:.200}”") };
            let refusal =
                format!("Someone has {change} since you opened the page. Save again to replace that.");
            return Err(Error::invalid(name, refusal));
        }
        read().map(Some)
    }

    /// The same for a box that is ticked or not.
    pub fn edit_tick(&self, name: &'static str) -> Option<bool> {
        self.is_changed(name).then(|| self.is_ticked(name))
    }

    /// For a button, or for several fields together, whose page told `name` of the state that it showed.
    pub fn require_current(&self, name: &str, now: &str, what: &str) -> Result<()> {
        let refusal =
            || format!("{what} has changed since you opened the page, so nothing was done. Look again.");
        if self.is_stale(name, now) { Err(Error::Refused(refusal())) } else { Ok(()) }
    }

    fn is_stale(&self, name: &str, now: &str) -> bool {
        self.shown(name).is_some_and(|shown| !is_same(shown, now))
    }
}
