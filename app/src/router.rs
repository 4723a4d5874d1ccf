//! Puts every route behind the layers that all requests pass.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::{Next, from_fn, from_fn_with_state, map_request};
use axum::response::{IntoResponse, Response};
use service::Error;

use crate::pages;
use crate::web::{
    Failure, Routes, Site, act_once, answer_form, prefer_nearest_session, receive_form, remember_device,
    report, require_same_origin, server_function_routes, session_layer, time_limit,
};

/// The method and path of every page, form and server function.
pub fn routes() -> Vec<(Method, &'static str)> {
    table().listed
}

pub fn router(site: Site, is_https: bool) -> Router {
    // This fails only if it has been done already.
    let _ = any_spawner::Executor::init_tokio();
    // The layers wrap the routing too, so that a refused form can ask for its page again.
    Router::new()
        .fallback_service(table().into_router().with_state(site.clone()))
        .layer(from_fn(answer_form))
        .layer(from_fn_with_state(site.clone(), remember_device))
        .layer(session_layer(site.pith.clone(), is_https))
        .layer(map_request(prefer_nearest_session))
        .layer(from_fn_with_state(site.clone(), act_once))
        .layer(from_fn_with_state(site.clone(), receive_form))
        .layer(from_fn_with_state(site.clone(), require_same_origin))
        .layer(from_fn_with_state(site, explain))
}

fn table() -> Routes {
    server_function_routes(pages::routes(Routes::default()))
}

/// Turns a failure that no form showed into a page.
async fn explain(State(site): State<Site>, request: Request, next: Next) -> Response {
    let limit = time_limit(request.uri().path());
    let id = request.extensions().get().copied();
    let mut response = match site.pith.store.is_up() {
        true => tokio::time::timeout(limit, next.run(request)).await.ok(),
        false => None,
    }
    .unwrap_or_else(|| {
        Failure(if site.pith.store.is_up() { Error::TooSlow } else { Error::outage() }).into_response()
    });
    match response.extensions_mut().remove() {
        Some(Failure(error)) => report(&error, pages::error::page(site.assets, &error, id)),
        None => response,
    }
}
