//! The HTTP server. A visitor is answered here and now, and only Pith's own routes reach the router.

mod assets;
mod client_ip;
mod connections;
mod controlled;
mod entrances;
pub(crate) mod metrics;
mod own_routes;
mod replies;
mod visitors;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderName, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use domain::address;
use hyper::body::Incoming;
use ipnet::IpNet;
use service::Pith;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

pub(crate) use assets::ASSETS;
use metrics::{Door, Traffic};

pub struct Options {
    pub trusted_proxies: Vec<IpNet>,
    pub location_header: Option<HeaderName>,
    pub city_header: Option<HeaderName>,
    pub idle_timeout: Duration,
}

/// Serves until `stop`, and then until the requests under way have been answered.
///
/// Visitors are answered on the runtime that polls the future, and Pith's own routes on the caller's.
pub fn serve(
    listener: TcpListener,
    pith: Pith,
    options: Options,
    stop: CancellationToken,
) -> impl Future<Output = ()> {
    let traffic = Arc::new(Traffic::default());
    let router = own_routes::router(&pith, traffic.clone());
    let back = Handle::current();
    connections::accept(listener, Arc::new(Front { pith, options, router, back, traffic }), stop)
}

struct Front {
    pith: Pith,
    options: Options,
    router: Router,
    back: Handle,
    traffic: Arc<Traffic>,
}

impl Front {
    async fn answer(self: &Arc<Self>, request: Request<Incoming>, peer: IpAddr) -> Response {
        let began = Instant::now();
        let (head, body) = request.into_parts();
        let client = client_ip::identify(self, &head.headers, peer);
        let mut body = Some(body);
        let entrance = entrances::of(&self.pith, &head);
        let for_visitor = match address::is_own_route(head.uri.path()) {
            true => entrances::own_route(&self.pith, &head, entrance),
            false => visitors::answer(self, &head, &mut body, (client, entrance)).await,
        };
        if let Some(response) = for_visitor {
            self.traffic.observe(Door::Visitor, response.status(), began.elapsed());
            return response;
        }
        let body = body.map(Body::new).unwrap_or_default();
        let answer = own_routes::answer(self.clone(), Request::from_parts(head, body), client.ip, began);
        let answered = AbortOnDropHandle::new(self.back.spawn(answer)).await;
        answered.unwrap_or_else(|_panic| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}
