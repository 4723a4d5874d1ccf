//! The `pith` binary: its commands and settings, the redirect path, the JSON API, and Shlink's and YOURLS's APIs.

mod api;
mod commands;
pub mod http;
mod logging;
mod scheduling;
mod settings;
pub mod shlink;
pub mod yourls;

pub use commands::Cli;
pub use settings::BadSettings;
