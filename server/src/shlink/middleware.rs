//! What is done to every request, before its route is found and around its handler.

use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// Clients leave the slashes in a short code as they are, and a route can't have a wildcard in its middle.
pub fn join_segments(mut request: Request) -> Request {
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

/// No route here reads a cookie, so another site can do only what its key allows.
pub async fn allow_any_site(request: Request, next: Next) -> Response {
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
