//! Sends each request down the redirect path, or else to the router.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use domain::{BaseUrl, address};
use hyper::body::Incoming;
use tokio_util::task::AbortOnDropHandle;

use super::client_ip::Peer;
use super::state::ServerState;
use super::{client_ip, hosts, https, loops, members, no_link, own_routes, visitors};
use crate::metrics::RequestKind;

pub(super) async fn answer(state: &Arc<ServerState>, request: Request<Incoming>, peer: Peer) -> Response {
    let began = Instant::now();
    let (mut head, body) = request.into_parts();
    let client = client_ip::identify(state, &head.headers, peer);
    let mut body = Some(body);
    let entrance = hosts::entrance(&state.pith, &head);
    let mut path_outside = None;
    if entrance.is_main && !state.base_url.path().is_empty() && !drop_base_path(&mut head, &state.base_url) {
        path_outside = loops::path_outside(state, &head);
    }
    let path = head.uri.path();
    let for_visitor = if !address::is_own_route(path) {
        visitors::answer(state, &mut head, &mut body, client, entrance).await
    } else if path == app::paths::OPEN && entrance.is_main && !client.needs_https {
        match members::reopen(&state.pith, &mut head) {
            Some(named) => Box::pin(visitors::answer(state, &mut head, &mut body, client, named)).await,
            None => Some(Box::pin(hosts::unknown(&state.pith, &head, entrance.domain)).await),
        }
    } else if let Some(token) = path.strip_prefix(https::CHALLENGES).filter(|_| state.tls.is_some()) {
        return Box::pin(https::challenge(state, token)).await;
    } else {
        Box::pin(no_link::at_own_path(state, &head, client, entrance)).await
    };
    let for_visitor = match for_visitor {
        Some(answer) if client.needs_https => Some(https::for_visitor(state, &head, entrance, answer)),
        None if client.needs_https => https::for_route(state, &head, entrance),
        answer => answer,
    };
    if let Some(mut response) = for_visitor {
        if let Some(path) = path_outside {
            response = Box::pin(loops::end(state, &head, &path, response)).await;
        }
        state.traffic.observe(RequestKind::Visitor, response.status(), began.elapsed());
        return response;
    }
    let body = body.map(Body::new).unwrap_or_default();
    let answer = own_routes::answer(state.clone(), Request::from_parts(head, body), client, began);
    let answered = AbortOnDropHandle::new(state.main_runtime.spawn(answer)).await;
    answered.unwrap_or_else(|_panic| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// Whether it was there. A request without it is answered too: a proxy may have taken it off, or the link
/// is from before there was one.
fn drop_base_path(head: &mut Parts, base: &BaseUrl) -> bool {
    let whole = head.uri.path_and_query().map_or("", |it| it.as_str());
    let Some(rest) = whole.strip_prefix(base.path()).filter(|rest| rest.starts_with('/')) else {
        return false;
    };
    let mut parts = head.uri.clone().into_parts();
    parts.path_and_query = rest.parse().ok();
    head.uri = parts.try_into().unwrap_or_default();
    true
}
