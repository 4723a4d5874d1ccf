//! Where variables come from, and which of them mean nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use clap::Command;
use clap::error::{ContextKind, ContextValue};

const FILE_SETTING: &str = "PITH_CONFIG";
const PACKAGED_FILE: &str = "/etc/pith/pith.env";

/// The settings file. Only an installed binary looks for one, so a build from source can't reach the
/// service's data.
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
    let name = path.display();
    let text = fs::read_to_string(&path).map_err(|error| {
        anyhow!("can't read the settings in {name}: {error}; try sudo, or set {FILE_SETTING}")
    })?;
    let mut seen = HashSet::new();
    // A line at a time, so that a stray quote can't swallow the settings after it.
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
        // Neither the line nor the library's message is shown, since it may hold a secret.
        let unreadable = || {
            anyhow!(
                "line {number} of {name} isn't NAME=VALUE; put single quotes round a value with \
                 spaces, $ or #, and a comment on a line of its own"
            )
        };
        let Some(setting) = dotenvy::from_read_iter(line.as_bytes()).next() else { continue };
        let (variable, _) = setting.ok().filter(|_| !would_expand(line)).ok_or_else(unreadable)?;
        // Of two lines with one name the library takes the first, and a shell the last.
        ensure!(seen.insert(variable.clone()), "{name} sets {variable} twice; take one out");
        dotenvy::from_read(line.as_bytes()).map_err(|_| unreadable())?;
    }
    Ok(())
}

/// Outside single quotes the library takes `$word` for a variable, and so would drop part of a password.
fn would_expand(line: &str) -> bool {
    line.split_once('=')
        .is_some_and(|(_, value)| value.contains('$') && !value.trim_start().starts_with('\''))
}

fn variables(command: &Command) -> Vec<String> {
    let own = command.get_arguments().filter_map(|argument| Some(argument.get_env()?.to_str()?.to_owned()));
    own.chain(command.get_subcommands().flat_map(variables)).collect()
}

/// Clap names the flag even when the bad value was a variable's.
pub fn name_variable(mut error: clap::Error) -> clap::Error {
    let said = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag = said(ContextKind::InvalidArg);
    let value = said(ContextKind::InvalidValue);
    let name = format!("PITH_{}", flag.trim_start_matches('-').split(' ').next().unwrap_or_default())
        .to_uppercase()
        .replace('-', "_");
    if env::var(&name).is_ok_and(|set| set == value) {
        error.insert(ContextKind::InvalidArg, ContextValue::String(name));
    }
    error
}

/// A sentence for each `PITH_` variable that is no setting.
pub fn misspelt(cli: &Command) -> Vec<String> {
    let known = [variables(cli), vec![FILE_SETTING.into()]].concat();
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
