//! Reads a form's body once, for the layers and the handler that come after.

use axum::body::Body;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use service::Actor;

use super::body::read_form;
use super::cookies::{SESSION_COOKIE, cookie};
use super::failure::Failure;
use super::fields::Fields;
use super::guest::Guest;
use super::session_store;
use super::site::Site;
use super::upload::{Uploads, takes_uploads};

/// A form that is refused part way is passed on with the [`Failure`], so that its page can keep the rest.
pub async fn receive_form(
    State(site): State<Site>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if request.method() != Method::POST {
        return Ok(next.run(request).await);
    }
    let (mut head, body) = request.into_parts();
    let sender = if takes_uploads(head.uri.path()) { sender(&site, head.clone()).await } else { None };
    let uploads = Uploads::at(&site.pith, head.uri.path(), sender.as_ref());

    let mut fields = Fields::default();
    let body = match read_form(&head.headers, body, uploads, &mut fields).await {
        Ok(body) => Body::from(body),
        Err(refusal) if fields.filled("page").is_some() => {
            head.extensions.insert(Failure(refusal));
            Body::empty()
        }
        Err(refusal) => return Err(refusal.into()),
    };
    head.extensions.insert(fields);
    Ok(next.run(Request::from_parts(head, body)).await)
}

async fn sender(site: &Site, mut head: Parts) -> Option<Actor> {
    let id = cookie(&head.headers, SESSION_COOKIE)?;
    head.extensions.insert(session_store::open(&site.pith, &id)?);
    Some(Guest::from_request_parts(&mut head, site).await.ok()?.identify().await.ok()?.actor)
}
