//! Every setting is a flag and a variable.

mod environment;
mod links;
mod machines;
mod server;
mod sign_in;
mod storage;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use environment::{blaming_variable, file, load_file, misspelt};
pub use links::Links;
pub use machines::Machines;
pub use server::{GeoIp, Server};
pub use sign_in::SignIn;
pub use storage::Storage;

/// A setting that is given, or else is in a file. Blank means none.
fn secret(name: &str, given: &Option<String>, file: &Option<PathBuf>) -> Result<Option<String>> {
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
fn filled(setting: &Option<String>) -> Option<String> {
    setting.clone().filter(|text| !text.trim().is_empty())
}

/// Settings that can't be parsed, or that don't agree with each other.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct BadSettings(anyhow::Error);

/// A file that a setting names may yet turn up, as when its volume is mounted late, so that is no bad setting.
pub fn blame(error: anyhow::Error) -> anyhow::Error {
    if error.chain().any(|cause| cause.is::<std::io::Error>()) { error } else { BadSettings(error).into() }
}
