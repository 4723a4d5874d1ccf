//! What a supervisor, a load balancer and Prometheus ask.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Serialize;
use service::accounts::bearer;
use service::{Error, Pith};
use utoipa::ToSchema;

use super::problem::{Refusals, Reply};
use super::request::key_in;
use crate::http::metrics::Traffic;

/// How this server is.
#[derive(Serialize, ToSchema)]
pub struct Health {
    /// Always `ok`.
    status: &'static str,
    /// Whether the database is answering. Cached links redirect either way.
    database: bool,
}

/// Whether the server is alive
#[utoipa::path(get, path = "/api/health", tag = "Status", security(()), responses((status = 200, body = Health, description = "It is.")))]
pub async fn health(State(pith): State<Pith>) -> Json<Health> {
    Json(Health { status: "ok", database: service::health::database_is_up(&pith) })
}

/// Whether the server should be sent visitors
///
/// It is ready once its cache is warm, and stays so while the database is away, until it is told to stop.
#[utoipa::path(get, path = "/api/ready", tag = "Status", security(()),
    responses((status = 200, body = Health, description = "It should."), Refusals)
)]
pub async fn ready(state: State<Pith>) -> Reply<Json<Health>> {
    if service::health::is_ready(&state) { Ok(health(state).await) } else { Err(Error::Starting.into()) }
}

/// Metrics for Prometheus
///
/// Needs a key with the `metrics` or `admin` scope.
#[utoipa::path(get, path = "/api/metrics", tag = "Status",
    responses((status = 200, content_type = "application/openmetrics-text", description = "This server's metrics."), Refusals)
)]
pub async fn metrics(
    State(pith): State<Pith>,
    Extension(traffic): Extension<Arc<Traffic>>,
    headers: HeaderMap,
) -> Reply<impl IntoResponse> {
    let scraper = bearer::authenticate_scraper(&pith, key_in(&headers)?).await?;
    let page = traffic.render(service::health::readings(&pith, &scraper).await?);
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page))
}
