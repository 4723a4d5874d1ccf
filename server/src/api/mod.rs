//! The JSON API, and the OpenAPI document that is generated from its handlers.

mod aliases;
mod blocks;
mod bulk;
mod controls_json;
mod domains;
mod export;
mod history;
mod link_input;
mod link_json;
mod links;
mod problem;
mod qr;
mod request;
mod stats;
mod stats_json;
mod status;
mod trial;
mod webhooks;
mod words;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Extension, Json, Router};
use service::{Error, Pith};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::ASSETS;
use crate::http::metrics::Traffic;
use problem::Refusal;

/// Covers a body that is sent slowly, and a database that has frozen.
const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Pith API",
        description = "Send a key from your account page as `Authorization: Bearer KEY`.\n\n\
            Times are RFC 3339, and an `id` is an opaque string. Unknown request fields are refused. In a `PATCH`, \
            a field that is absent stays as it is, and `null` clears it.\n\n\
            Every error is an `application/problem+json` document (RFC 9457) with a stable `code`."
    ),
    tags((name = "Links"), (name = "QR codes"), (name = "Statistics"), (name = "Domains"), (name = "Webhooks"), (name = "Moderation"), (name = "Status")),
    security(("key" = [])),
    components(schemas(problem::Problem))
)]
struct Document;

pub fn router(pith: Pith, traffic: Arc<Traffic>) -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(links::create, links::list))
        .routes(routes!(bulk::create))
        .routes(routes!(links::get, links::edit, links::trash))
        .routes(routes!(links::restore))
        .routes(routes!(links::revive))
        .routes(routes!(links::mend))
        .routes(routes!(export::get))
        .routes(routes!(trial::get))
        .routes(routes!(history::list))
        .routes(routes!(history::revert))
        .routes(routes!(qr::image))
        .routes(routes!(qr::style, qr::edit_style))
        .routes(routes!(qr::zip))
        .routes(routes!(qr::sheet))
        .routes(routes!(aliases::add))
        .routes(routes!(aliases::remove))
        .routes(routes!(stats::of_link, stats::erase))
        .routes(routes!(stats::get))
        .routes(routes!(stats::links))
        .routes(routes!(stats::csv))
        .routes(routes!(words::list, words::add))
        .routes(routes!(words::remove))
        .routes(routes!(blocks::list, blocks::block))
        .routes(routes!(blocks::unblock))
        .routes(routes!(domains::list, domains::add))
        .routes(routes!(domains::edit, domains::remove))
        .routes(routes!(domains::verify))
        .routes(routes!(domains::ask))
        .routes(routes!(webhooks::list, webhooks::add))
        .routes(routes!(webhooks::remove))
        .routes(routes!(webhooks::deliveries))
        .routes(routes!(webhooks::resend))
        .routes(routes!(webhooks::resume))
        .routes(routes!(status::health))
        .routes(routes!(status::ready))
        .routes(routes!(status::metrics))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", bearer);
    let document = Arc::new(document);

    let json = document.clone();
    router
        .route("/api/v1/openapi.json", get(async move || Json(&*json).into_response()))
        .route("/api/docs", get(async move || app::api_docs::page(ASSETS, &serde_json::json!(*document))))
        .method_not_allowed_fallback(async || Refusal::wrong_method())
        .route("/api/", any(async || Refusal::from(Error::NotFound)))
        .route("/api/{*unknown}", any(async || Refusal::from(Error::NotFound)))
        .layer(from_fn(limit_time))
        .layer(Extension(traffic))
        .with_state(pith)
}

pub(crate) async fn in_time<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout(TIME_LIMIT, work).await.map_err(|_| Error::TooSlow)
}

async fn limit_time(request: Request, next: Next) -> Result<Response, Refusal> {
    Ok(in_time(next.run(request)).await?)
}
