//! What a supervisor, a load balancer and Prometheus ask.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Serialize;
use service::identity::accounts::bearer;
use service::{Error, Pith};
use utoipa::ToSchema;

use super::problem::{Refusals, Reply};
use super::request::key_in;
use crate::metrics::Traffic;

/// How this server is.
#[derive(Serialize, ToSchema)]
pub struct Health {
    /// `ok`, or `failing` while a task that counts clicks or follows edits is down.
    status: &'static str,
    /// Whether the database is answering. Links redirect either way.
    database: bool,
    /// The background tasks that have panicked, and haven't yet run steadily again. Absent if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    tasks_down: Vec<String>,
}

/// Whether the server is alive
#[utoipa::path(get, path = "/api/health", tag = "Status", security(()), responses(
    (status = 200, body = Health, description = "It is."),
    (status = 503, body = Health, description = "It has stopped counting clicks or following edits.")
)
)]
pub async fn health(State(pith): State<Pith>) -> (StatusCode, Json<Health>) {
    let health = Health::of(&pith);
    (if health.status == "ok" { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(health))
}

impl Health {
    fn of(pith: &Pith) -> Self {
        let down = service::runtime::health::tasks_down(pith);
        Self {
            status: if down.iter().any(|task| task.is_vital()) { "failing" } else { "ok" },
            database: pith.store.is_up(),
            tasks_down: down.into_iter().map(|task| task.name()).collect(),
        }
    }
}

/// Whether the server should be sent visitors
///
/// It is ready once its cache is warm, or it has started from its snapshot. It stays so while the database is
/// away, until it is told to stop.
#[utoipa::path(get, path = "/api/ready", tag = "Status", security(()),
    responses((status = 200, body = Health, description = "It should."), Refusals)
)]
pub async fn ready(state: State<Pith>) -> Reply<Json<Health>> {
    if service::runtime::health::is_ready(&state) {
        Ok(Json(Health::of(&state)))
    } else {
        Err(Error::Starting.into())
    }
}

/// Metrics for Prometheus
///
/// Needs a key with the `metrics` or `admin` scope.
#[utoipa::path(get, path = "/api/metrics", tag = "Status",
    responses(
        (status = 200, content_type = "application/openmetrics-text", description = "This server's metrics."),
        Refusals
    )
)]
pub async fn metrics(
    State(pith): State<Pith>,
    Extension(traffic): Extension<Arc<Traffic>>,
    headers: HeaderMap,
) -> Reply<impl IntoResponse> {
    let scraper = bearer::authenticate_scraper(&pith.identity, key_in(&headers)?).await?;
    let page = traffic.render(service::runtime::health::readings(&pith, &scraper).await?);
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page))
}
