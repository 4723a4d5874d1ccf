//! Where variables come from, and which of them mean nothing.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::error::{ContextKind, ContextValue};
use clap::{Command, CommandFactory};

use crate::Cli;

const FILE_SETTING: &str = "PITH_CONFIG";
const PACKAGED_FILE: &str = "/etc/pith/pith.env";

/// The settings file. Only an installed binary looks for one, so a build from source can't reach the service's data.
pub fn file() -> Option<PathBuf> {
    let is_installed = || env::current_exe().is_ok_and(|path| path.starts_with("/usr"));
    match env::var_os(FILE_SETTING) {
        Some(path) => Some(path.into()).filter(|path: &PathBuf| !path.as_os_str().is_empty()),
        None => (is_installed() && Path::new(PACKAGED_FILE).try_exists().unwrap_or(true))
            .then(|| PACKAGED_FILE.into()),
    }
}

/// Variables that are set already win. It must run before any thread is started.
pub fn load_file() -> Result<()> {
    let Some(path) = file() else { return Ok(()) };
    // Of two lines with one name the library takes the first, and a shell the last.
    let mut names = HashSet::new();
    let mut lines = dotenvy::from_path_iter(&path).into_iter().flatten().map_while(Result::ok);
    if let Some((name, _)) = lines.find(|(name, _)| !names.insert(name.clone())) {
        bail!("{} sets {name} twice; take one out", path.display());
    }
    match dotenvy::from_path(&path) {
        Ok(()) => Ok(()),
        Err(dotenvy::Error::Io(error)) => {
            bail!("can't read the settings in {}: {error}; try sudo, or set {FILE_SETTING}", path.display())
        }
        // The library's message has the line, which may be a secret.
        Err(_) => bail!(
            "{} has a line that isn't NAME=VALUE; put single quotes round a value with spaces, $ or #",
            path.display()
        ),
    }
}

fn variables(command: &Command) -> Vec<String> {
    let own = command.get_arguments().filter_map(|argument| Some(argument.get_env()?.to_str()?.to_owned()));
    own.chain(command.get_subcommands().flat_map(variables)).collect()
}

/// Clap names the flag even when the bad value was a variable's.
pub fn blaming_variable(mut error: clap::Error) -> clap::Error {
    let said = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (flag, value) = (said(ContextKind::InvalidArg), said(ContextKind::InvalidValue));
    let name = format!("PITH_{}", flag.trim_start_matches('-').split(' ').next().unwrap_or_default())
        .to_uppercase()
        .replace('-', "_");
    if env::var(&name).is_ok_and(|set| set == value) {
        error.insert(ContextKind::InvalidArg, ContextValue::String(name));
    }
    error
}

/// A sentence for each `PITH_` variable that is no setting.
pub fn misspelt() -> Vec<String> {
    let known = [variables(&Cli::command()), vec![FILE_SETTING.into()]].concat();
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let unknown = names.filter(|name| name.to_uppercase().starts_with("PITH_") && !known.contains(name));
    let warning = |name: String| {
        let distance = |other: &&String| {
            strsim::damerau_levenshtein(&name.to_uppercase()[5..], other.trim_start_matches("PITH_"))
        };
        let nearest = known.iter().min_by_key(distance).filter(|other| distance(other) <= 3);
        let guess = nearest.map(|other| format!(" Did you mean {other}?")).unwrap_or_default();
        format!("{} isn't a setting, and is ignored.{guess}", name.escape_debug())
    };
    unknown.map(warning).collect()
}
