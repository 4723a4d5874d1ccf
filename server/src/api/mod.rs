//! The JSON API, and the OpenAPI document that is generated from its handlers.

mod aliases;
pub mod apps;
mod blocks;
mod brand;
mod bulk;
mod changes;
mod checks;
mod choices;
mod controls_json;
mod conversions;
mod domains;
mod export;
mod history;
mod invitations;
mod link_input;
mod link_json;
mod links;
mod mcp;
mod members;
mod messages;
mod openapi;
mod problem;
mod qr;
mod qr_sets;
mod qr_styles;
mod request;
mod retries;
mod stats;
mod stats_json;
mod status;
mod strict;
mod tags;
mod try_link;
mod unknown_addresses;
mod webhooks;
mod words;
mod workspace;

use std::sync::Arc;

use axum::middleware::from_fn;
use axum::response::IntoResponse;
use axum::routing::{any, get};
use axum::{Extension, Json, Router};
use openapi::Document;
use problem::Refusal;
use service::{Error, Pith};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::assets::ASSETS;
use crate::metrics::Traffic;
use crate::time_limit;

pub fn router(pith: Pith, traffic: Arc<Traffic>) -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(links::create, links::list))
        .routes(routes!(bulk::create))
        .routes(routes!(links::put))
        .routes(routes!(links::get, links::edit, links::trash))
        .routes(routes!(links::restore))
        .routes(routes!(links::revive))
        .routes(routes!(links::mend))
        .routes(routes!(changes::start))
        .routes(routes!(changes::get))
        .routes(routes!(changes::undo))
        .routes(routes!(tags::list))
        .routes(routes!(tags::rename, tags::remove))
        .routes(routes!(checks::get))
        .routes(routes!(checks::accept))
        .routes(routes!(checks::use_archive))
        .routes(routes!(export::get))
        .routes(routes!(try_link::get))
        .routes(routes!(history::list))
        .routes(routes!(history::revert))
        .routes(routes!(qr::image))
        .routes(routes!(qr_styles::style, qr_styles::edit_style, qr_styles::drop_style))
        .routes(routes!(qr_styles::usual_style, qr_styles::edit_usual_style))
        .routes(routes!(qr_sets::zip))
        .routes(routes!(qr_sets::sheet))
        .routes(routes!(aliases::add))
        .routes(routes!(aliases::remove))
        .routes(routes!(stats::of_link, stats::erase))
        .routes(routes!(stats::get))
        .routes(routes!(stats::links))
        .routes(routes!(stats::compare))
        .routes(routes!(stats::csv))
        .routes(routes!(conversions::report))
        .routes(routes!(unknown_addresses::list))
        .routes(routes!(words::list, words::add))
        .routes(routes!(words::remove))
        .routes(routes!(blocks::list, blocks::block))
        .routes(routes!(blocks::unblock))
        .routes(routes!(domains::list, domains::add))
        .routes(routes!(domains::edit, domains::remove))
        .routes(routes!(domains::verify))
        .routes(routes!(domains::retry))
        .routes(routes!(domains::ask))
        .routes(routes!(brand::get, brand::edit))
        .routes(routes!(webhooks::list, webhooks::add))
        .routes(routes!(webhooks::remove))
        .routes(routes!(webhooks::deliveries))
        .routes(routes!(webhooks::resend))
        .routes(routes!(webhooks::resume))
        .routes(routes!(members::list))
        .routes(routes!(members::edit, members::remove))
        .routes(routes!(members::hand_on))
        .routes(routes!(workspace::terms, workspace::set_terms))
        .routes(routes!(invitations::list, invitations::add))
        .routes(routes!(invitations::revoke))
        .routes(routes!(status::health))
        .routes(routes!(status::ready))
        .routes(routes!(status::metrics))
        .split_for_parts();
    // An app has no API key to keep an answer under, so this route reads its `Idempotency-Key` itself.
    let (for_apps, described) = OpenApiRouter::<Pith>::new().routes(routes!(apps::resolve)).split_for_parts();
    document.merge(described);
    let document = Arc::new(openapi::completed(document, &pith.store.link_settings().base_url));

    let json = document.clone();
    let router = router
        .route("/api/v1/openapi.json", get(async move || Json(&*json).into_response()))
        .route("/api/docs", get(async move || app::api_docs::page(ASSETS, &document)))
        .route(mcp::PATH, any(mcp::answer))
        .route("/api/", any(async || Refusal::from(Error::NotFound)))
        .route("/api/{*unknown}", any(async || Refusal::from(Error::NotFound)));
    guarded(router)
        .layer(axum::middleware::from_fn_with_state(pith.clone(), retries::middleware))
        .merge(guarded(for_apps))
        .layer(Extension(traffic))
        .with_state(pith)
}

/// Refuses a wrong method, and a request that takes too long, with a problem document.
fn guarded(router: Router<Pith>) -> Router<Pith> {
    router
        .method_not_allowed_fallback(async || Refusal::wrong_method())
        .layer(from_fn(time_limit::middleware::<Refusal>))
}
