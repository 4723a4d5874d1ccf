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

use super::Front;
use super::client_ip::Client;

/// A browser that remembered a redirect would miss an edit, and its next click wouldn't be counted.
static NO_STORE: HeaderValue = HeaderValue::from_static("private, no-store");

/// Browsers send one of these when they load a link that nobody has clicked.
static PREFETCH_HEADERS: [HeaderName; 4] = [
    HeaderName::from_static("sec-purpose"),
    HeaderName::from_static("purpose"),
    HeaderName::from_static("x-purpose"),
    HeaderName::from_static("x-moz"),
];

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

fn visit<'a>(front: &Front, head: &'a Parts, client: Client) -> Visit<'a> {
    let value = |name: &HeaderName| head.headers.get(name).map_or(&[][..], HeaderValue::as_bytes);
    Visit {
        ip: client.ip,
        is_automatic: head.method == Method::HEAD
            || PREFETCH_HEADERS.iter().any(|name| value(name).starts_with(b"pre")),
        user_agent: value(&header::USER_AGENT),
        referrer: value(&header::REFERER),
        language: value(&header::ACCEPT_LANGUAGE),
        query: head.uri.query().unwrap_or_default().as_bytes(),
        location: front
            .options
            .location_header
            .as_ref()
            .filter(|_| client.via_trusted_proxy)
            .map_or(&[], value),
    }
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
