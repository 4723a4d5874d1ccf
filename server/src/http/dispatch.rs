//! Sends each request down the redirect path, or else to the router.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use domain::address;
use hyper::body::Incoming;
use tokio_util::task::AbortOnDropHandle;

use super::state::ServerState;
use super::{client_ip, hosts, own_routes, visitors};
use crate::metrics::RequestKind;

pub(super) async fn answer(state: &Arc<ServerState>, request: Request<Incoming>, peer: IpAddr) -> Response {
    let began = Instant::now();
    let (head, body) = request.into_parts();
    let client = client_ip::identify(state, &head.headers, peer);
    let mut body = Some(body);
    let entrance = hosts::entrance(&state.pith, &head);
    let for_visitor = match address::is_own_route(head.uri.path()) {
        true => hosts::own_route(&state.pith, &head, entrance),
        false => visitors::answer(state, &head, &mut body, client, entrance).await,
    };
    if let Some(response) = for_visitor {
        state.traffic.observe(RequestKind::Visitor, response.status(), began.elapsed());
        return response;
    }
    let body = body.map(Body::new).unwrap_or_default();
    let answer = own_routes::answer(state.clone(), Request::from_parts(head, body), client.ip, began);
    let answered = AbortOnDropHandle::new(state.main_runtime.spawn(answer)).await;
    answered.unwrap_or_else(|_panic| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}
