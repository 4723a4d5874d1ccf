use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};
use service::Pith;

use super::problem::Problem;
use super::request::Caller;

/// Clients choose their features by Shlink's version, so Pith's own would turn them all off.
const VERSION: &str = "5.0.0";

pub async fn health(State(pith): State<Pith>) -> (StatusCode, Json<Value>) {
    let (status, word) = match pith.store.is_up() {
        true => (StatusCode::OK, "pass"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "fail"),
    };
    let about = format!("{}/api/docs", pith.store.link_settings().base_url);
    (
        status,
        Json(json!({ "status": word, "version": VERSION, "links": { "about": about, "project": about } })),
    )
}

pub async fn mercure(_: Caller) -> Problem {
    Problem::new(
        StatusCode::NOT_IMPLEMENTED,
        "mercure-not-configured",
        "Pith sends no updates through Mercure.",
    )
}
