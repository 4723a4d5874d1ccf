use std::io::{IsTerminal, stderr};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::layer;
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Logs to standard error. Libraries may log only errors, since their detail can hold secrets.
pub fn start(level: Level, format: Format) {
    let ours = Targets::new().with_default(Level::ERROR).with_targets([
        ("pith", level),
        ("app", level),
        ("service", level),
    ]);
    // A log on a full disk mustn't become a reason to write more to it.
    let output = layer().with_writer(stderr).with_target(false).log_internal_errors(false);
    let output = match format {
        Format::Text => output.with_ansi(stderr().is_terminal()).boxed(),
        Format::Json => output.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(output).with(ours).init();
}
