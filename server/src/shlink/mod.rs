//! Shlink's REST API, so that its apps and clients work with Pith.

mod domains;
mod link_input;
mod links;
mod listing;
mod problem;
mod request;
mod rules;
mod status;
mod tags;
mod visits;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, any, get, on};
use service::{Error, Pith};
use tower::ServiceExt;

use crate::api::in_time;
use problem::Problem;

macro_rules! routes {
    ($($method:ident $path:literal => $handler:expr,)*) => {
        /// Each is `METHOD /path`, under every version.
        pub const ROUTES: &[&str] = &[$(concat!(stringify!($method), " ", $path)),*];

        fn add_version(router: Router<Pith>, version: u8) -> Router<Pith> {
            router$(.route(&format!("/rest/v{version}{}", $path), on(MethodFilter::$method, $handler)))*
        }
    };
}

routes! {
    GET "/short-urls" => links::list,
    POST "/short-urls" => links::create,
    GET "/short-urls/shorten" => links::shorten,
    GET "/short-urls/{shortCode}" => links::get,
    PATCH "/short-urls/{shortCode}" => links::edit,
    DELETE "/short-urls/{shortCode}" => links::trash,
    GET "/short-urls/{shortCode}/redirect-rules" => rules::list,
    POST "/short-urls/{shortCode}/redirect-rules" => rules::set,
    GET "/short-urls/{shortCode}/visits" => visits::of_link,
    DELETE "/short-urls/{shortCode}/visits" => visits::erase,
    GET "/tags" => tags::list,
    PUT "/tags" => tags::rename,
    DELETE "/tags" => tags::remove,
    GET "/tags/stats" => tags::stats,
    GET "/tags/{tag}/visits" => visits::of_tag,
    GET "/domains" => domains::list,
    PATCH "/domains/redirects" => domains::set_redirects,
    GET "/domains/{domain}/visits" => visits::of_domain,
    GET "/visits" => visits::overview,
    GET "/visits/non-orphan" => visits::of_workspace,
    GET "/visits/orphan" => visits::orphans,
    DELETE "/visits/orphan" => visits::erase_orphans,
    GET "/mercure-info" => status::mercure,
    GET "/health" => status::health,
}

pub fn router(pith: Pith) -> Router {
    let service = routes(pith).map_request(join_segments);
    Router::new().route_service("/rest/", service.clone()).route_service("/rest/{*path}", service)
}

/// Clients leave the slashes in a short code as they are, and a route can't have a wildcard in its middle.
fn join_segments(mut request: Request) -> Request {
    // They hold the outer route's parameter.
    request.extensions_mut().clear();
    if let Some((version, rest)) = request.uri().path().split_once("/short-urls/") {
        let ending =
            ["/visits", "/redirect-rules"].into_iter().find(|it| rest.ends_with(it)).unwrap_or_default();
        let code = rest[..rest.len() - ending.len()].replace('/', "%2F");
        let query = request.uri().query().unwrap_or_default();
        if let Ok(uri) = format!("{version}/short-urls/{code}{ending}?{query}").parse() {
            *request.uri_mut() = uri;
        }
    }
    request
}

fn routes(pith: Pith) -> Router {
    (1..=3)
        .fold(Router::new(), add_version)
        .route("/rest/health", get(status::health))
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "method-not-allowed",
                "This route doesn’t take that method.",
            )
        })
        .route("/rest/", any(async || Problem::from(Error::NotFound)))
        .route("/rest/{*unknown}", any(async || Problem::from(Error::NotFound)))
        .layer(from_fn(limit_time))
        .layer(from_fn(allow_any_site))
        .with_state(pith)
}

async fn limit_time(request: Request, next: Next) -> Result<Response, Problem> {
    Ok(in_time(next.run(request)).await?)
}

/// No route here reads a cookie, so another site can do only what its key allows.
async fn allow_any_site(request: Request, next: Next) -> Response {
    let mut response = if request.method() == Method::OPTIONS {
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "X-Api-Key, Content-Type, *"),
            (header::ACCESS_CONTROL_MAX_AGE, "3600"),
        ];
        (StatusCode::NO_CONTENT, allowed).into_response()
    } else {
        next.run(request).await
    };
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response
}
