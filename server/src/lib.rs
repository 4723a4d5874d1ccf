//! The `pith` binary: its commands and settings, the redirect path and the JSON API.

mod api;
mod commands;
pub mod http;
mod logging;
mod scheduling;
mod settings;

pub use commands::Cli;
