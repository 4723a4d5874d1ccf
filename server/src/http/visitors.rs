//! The redirect path. It touches no router, no session and, for a cached link, no database. The
//! router's layers don't run either, so it sets its own headers.

use std::sync::LazyLock;

use app::visitor;
use axum::body::Body;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::Response;
use domain::{Destination, address};
use service::clicks::{self, Visit};
use service::resolve::{self, Answer, Target};
use service::{Pith, health};

use super::client_ip::Client;
use super::{Front, Options};

/// A browser that remembered a redirect would miss an edit, and its next click wouldn't be counted.
static NO_STORE: HeaderValue = HeaderValue::from_static("private, no-store");

/// `None` leaves `/app` to the dashboard, when no link has that address.
pub(super) async fn answer(front: &Front, head: &Parts, client: Client) -> Option<Response> {
    let pith = &front.pith;
    if head.method != Method::GET && head.method != Method::HEAD {
        return Some(with(
            respond(StatusCode::METHOD_NOT_ALLOWED, Body::empty()),
            header::ALLOW,
            "GET, HEAD",
        ));
    }
    let Some(asked) = address::from_path(head.uri.path()) else {
        return Some(page(StatusCode::NOT_FOUND, visitor::unknown()));
    };
    let previewed = asked.strip_suffix('+');
    let answer = if health::has_started(pith) {
        resolve::resolve(pith, previewed.unwrap_or(&asked)).await
    } else {
        Answer::Unsure
    };
    Some(match answer {
        Answer::Found(target) if previewed.is_some() => Box::pin(preview(pith, &target)).await,
        Answer::Found(target) => {
            clicks::record(pith, &target, visit(front, head, client)).await;
            redirect(&target, head.uri.query().unwrap_or_default())
        }
        _ if asked == "app" => return None,
        Answer::Gone(why) => page(StatusCode::GONE, visitor::gone(why)),
        Answer::Unknown => page(StatusCode::NOT_FOUND, visitor::unknown()),
        Answer::Unsure => unsure(),
    })
}

/// One pass over the headers costs less than looking up each that matters.
fn visit<'a>(front: &Front, head: &'a Parts, client: Client) -> Visit<'a> {
    let mut visit = Visit::from(client.ip);
    visit.is_automatic = head.method == Method::HEAD;
    visit.query = head.uri.query().unwrap_or_default().as_bytes();
    let Options { location_header, city_header, .. } = &front.options;
    for (name, value) in &head.headers {
        let value = value.as_bytes();
        match name.as_str() {
            "user-agent" => visit.user_agent = value,
            "referer" => visit.referrer = value,
            "accept-language" => visit.language = value,
            // Browsers send one of these when they load a link that nobody has clicked.
            "sec-purpose" | "purpose" | "x-purpose" | "x-moz" => {
                visit.is_automatic |= value.starts_with(b"pre")
            }
            _ if !client.via_trusted_proxy => {}
            _ if Some(name) == location_header.as_ref() => visit.country = value,
            _ if Some(name) == city_header.as_ref() => visit.city = value,
            _ => {}
        }
    }
    visit
}

fn redirect(target: &Target, query: &str) -> Response {
    // Both parts have passed stricter checks than a header's.
    let Ok(location) = HeaderValue::from_str(&domain::forward_query(target.destination(), query)) else {
        return unsure();
    };
    let mut response = respond(StatusCode::FOUND, Body::empty());
    response.headers_mut().insert(header::LOCATION, location);
    response
}

async fn preview(pith: &Pith, target: &Target) -> Response {
    let Ok(destination) = Destination::stored(target.destination()) else { return unsure() };
    let path = format!("/{}", address::to_path(target.spelling()));
    page(StatusCode::OK, visitor::preview(path, &destination, resolve::title_of(pith, target).await))
}

fn unsure() -> Response {
    with(page(StatusCode::SERVICE_UNAVAILABLE, visitor::unsure()), header::RETRY_AFTER, "5")
}

fn page(status: StatusCode, html: impl Into<Body>) -> Response {
    static POLICY: LazyLock<HeaderValue> =
        LazyLock::new(|| HeaderValue::from_static(&visitor::CONTENT_SECURITY_POLICY));
    let mut response = with(respond(status, html.into()), header::CONTENT_TYPE, "text/html; charset=utf-8");
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, POLICY.clone());
    with(response, header::X_CONTENT_TYPE_OPTIONS, "nosniff")
}

fn respond(status: StatusCode, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(header::CACHE_CONTROL, NO_STORE.clone());
    response
}

fn with(mut response: Response, name: HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
