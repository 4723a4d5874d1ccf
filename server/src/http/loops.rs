//! Ends the loops that can arise when Pith has a base path, and is sent the rest of its host too.

use app::visitor::Message;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::Response;
use service::domains;
use service::redirect::loops::leads_back;

use super::state::ServerState;
use super::{hosts, pages};

/// The path of a request that came without the base path, if that is how the visitor asked our own host.
pub(super) fn path_outside(state: &ServerState, head: &Parts) -> Option<String> {
    let base = &state.base_url;
    if head.headers.contains_key("x-forwarded-prefix") {
        return None;
    }
    let is_on_host = base.is_loopback() || domains::name_in(hosts::host(head)) == base.host();
    is_on_host.then(|| head.uri.path().into())
}

/// `answer`, unless it would bring the visitor back.
pub(super) async fn end(state: &ServerState, head: &Parts, path: &str, answer: Response) -> Response {
    let Some(location) = answer.headers().get(header::LOCATION).cloned() else { return answer };
    match leads_back(&state.pith.redirector, path, location.to_str().unwrap_or_default()).await {
        true => pages::say(&pages::plain(head), Message::Unknown),
        false => answer,
    }
}
