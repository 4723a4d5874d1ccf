//! The `pith` binary: its commands and settings, the redirect path, the JSON API, and Shlink's and YOURLS's
//! APIs.

mod api;
mod assets;
mod commands;
pub mod http;
mod logging;
mod metrics;
mod scheduling;
mod settings;
pub mod shlink;
mod time_limit;
pub mod yourls;

pub use commands::Cli;
pub use settings::BadSettings;
