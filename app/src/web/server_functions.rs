//! The endpoints that islands call. Each is public, so each starts with [`caller`].

use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use service::Error;

use super::failure::status_of;
use super::guest::Guest;
use super::member::Member;
use super::routes::Routes;
use super::site::Site;

pub fn server_function_routes(routes: Routes) -> Routes {
    leptos::server_fn::axum::server_fn_paths().fold(routes, |routes, (path, _)| routes.form(path, handle))
}

async fn handle(State(site): State<Site>, request: Request) -> Response {
    let context = move || provide_context(site.clone());
    let mut response = leptos_axum::handle_server_fns_with_context(context, request).await.into_response();
    // Our own errors set their status, so this is Leptos failing to read the arguments.
    if response.status() == StatusCode::INTERNAL_SERVER_ERROR {
        *response.status_mut() = StatusCode::BAD_REQUEST;
    }
    response
}

pub async fn caller() -> Result<Member, ServerFnError> {
    let guest = Guest::from_request_parts(&mut expect_context(), &expect_context()).await;
    guest.map_err(|failure| fail(failure.0))?.identify().await.map_err(fail)
}

pub fn fail(error: Error) -> ServerFnError {
    expect_context::<ResponseOptions>().set_status(status_of(error.code()));
    ServerFnError::new(error)
}
