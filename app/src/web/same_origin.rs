use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::middleware::Next;
use axum::response::Response;
use service::Error;

use super::failure::Failure;
use super::site::Site;

/// Refuses a change that another site had a browser ask for. Browsers always name where a request comes
/// from in one of two headers, so one with neither is a program's, which has no cookies but its own.
pub async fn require_same_origin(
    State(site): State<Site>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if request.method().is_safe() || is_same_origin(&site, request.headers()) {
        Ok(next.run(request).await)
    } else {
        Err(Error::Forbidden("That form came from another site, so nothing was changed.").into())
    }
}

fn is_same_origin(site: &Site, headers: &HeaderMap) -> bool {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (header("sec-fetch-site"), header("origin")) {
        (Some(from), _) => matches!(from, "same-origin" | "none"),
        // Browsers send `Sec-Fetch-Site` only over HTTPS and to loopback.
        (None, Some(origin)) => {
            origin == site.pith.store.link_settings().base_url.origin()
                || origin.split_once("://").is_some_and(|(_, host)| Some(host) == header("host"))
        }
        (None, None) => true,
    }
}
