//! YOURLS's API, so that the plugins and clients made for it work with Pith.

mod actions;
mod answer;
mod endpoint;
mod fields;

use axum::Router;
use axum::routing::get;
use service::Pith;

pub use actions::ACTIONS;
use endpoint::handle;

pub(crate) const PATH: &str = "/yourls-api.php";

pub fn router(pith: Pith) -> Router {
    Router::new().route(PATH, get(handle).post(handle)).with_state(pith)
}
