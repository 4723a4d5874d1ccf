//! Gives a browser that has signed in the cookie by which it is known at its next sign-in.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use service::Pith;
use service::identity::accounts::{Proof, devices};
use tower_sessions::Session;
use tower_sessions::cookie::{Cookie, SameSite};

use super::cookies::{DEVICE_COOKIE, cookie};
use super::session_store::{self, KNOWN_DEVICE, PROOF};
use super::site::Site;

pub async fn remember_device(State(site): State<Site>, request: Request, next: Next) -> Response {
    let held = cookie(request.headers(), DEVICE_COOKIE);
    let session = request.extensions().get::<Session>().cloned();
    let mut response = next.run(request).await;
    // A session changes when it begins, and every few minutes while it is used.
    if let Some(session) = session.filter(Session::is_modified)
        && let Some(line) = give(&site.pith, &session, held).await
    {
        response.headers_mut().append(header::SET_COOKIE, line);
    }
    response
}

/// If it fails, the session's next change tries again.
async fn give(pith: &Pith, session: &Session, held: Option<String>) -> Option<HeaderValue> {
    let proof: Proof = session.get(PROOF).await.ok()??;
    if session.get(KNOWN_DEVICE).await.ok()? == Some(true) {
        return None;
    }
    let remembered = devices::remember(&pith.store, &proof, held.as_deref());
    let secret = tokio::time::timeout(session_store::WRITE_TIMEOUT, remembered).await.ok()?.ok()?;
    session.insert(KNOWN_DEVICE, true).await.ok()?;
    let cookie = Cookie::build((DEVICE_COOKIE, secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(pith.store.link_settings().base_url.is_https())
        .max_age(devices::LIFETIME.try_into().ok()?);
    cookie.to_string().try_into().ok()
}
