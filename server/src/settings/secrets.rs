//! Settings that may be blank, or kept in a file of their own.

use std::path::PathBuf;

use anyhow::{Context, Result};

/// A setting that is given, or else is in a file. Blank means none.
pub(super) fn secret(name: &str, given: &Option<String>, file: &Option<PathBuf>) -> Result<Option<String>> {
    let text = match (filled(given), file) {
        (Some(_), Some(_)) => anyhow::bail!("set {name} or {name}_FILE, not both"),
        (None, Some(file)) => {
            std::fs::read_to_string(file).with_context(|| format!("can't read {}", file.display()))?
        }
        (given, None) => given.unwrap_or_default(),
    };
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}

/// A variable that is set to a blank counts as absent.
pub(super) fn filled(setting: &Option<String>) -> Option<String> {
    setting.clone().filter(|text| !text.trim().is_empty())
}
