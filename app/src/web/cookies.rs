//! The cookies by which a browser is known.

use axum::extract::Request;
use axum::http::{HeaderMap, header};
use tower_sessions::cookie::Cookie;

pub(super) const SESSION_COOKIE: &str = "pith_session";
pub(super) const DEVICE_COOKIE: &str = "pith_device";

/// Other sites under the same domain can set cookies too, and theirs needn't be ASCII.
pub(super) fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    Some(cookies.find(|cookie| cookie.name() == name)?.value().into())
}

/// A browser that still has a session's cookie from before there was a base path sends it last, and the layer
/// that finds sessions would take that one.
pub async fn prefer_nearest_session(mut request: Request) -> Request {
    let line = cookie(request.headers(), SESSION_COOKIE).map(|id| format!("{SESSION_COOKIE}={id}"));
    if let Some(line) = line.and_then(|line| line.try_into().ok()) {
        request.headers_mut().append(header::COOKIE, line);
    }
    request
}

/// Whether a request names a session, valid or not.
pub fn has_session(headers: &HeaderMap) -> bool {
    cookie(headers, SESSION_COOKIE).is_some()
}
