//! Answers a form with the page that it was sent from, so that nothing typed is lost without scripts.
//!
//! A form's handler only calls the service and returns. If that was refused, or made a secret to show
//! once, the form's page is rendered again here, and its fields find what was typed in [`Submitted`].

use axum::body::Body;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{Method, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use service::Error;

use super::body::read_form;
use super::failure::{Failure, report};
use super::upload::{Uploads, takes_uploads};
use super::{Fields, Guest, Site};

#[derive(Clone)]
pub struct Submitted {
    /// The path that the form was sent to.
    pub action: String,
    pub fields: Fields,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub enum Outcome {
    Refused(Error),
    /// Kept nowhere, so it can't go through a redirect.
    Secret {
        about: String,
        secret: String,
    },
}

impl IntoResponse for Outcome {
    fn into_response(self) -> Response {
        axum::Extension(self).into_response()
    }
}

pub(super) async fn answer(
    State(site): State<Site>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if request.method() != Method::POST {
        return Ok(next.run(request).await);
    }
    let (mut head, body) = request.into_parts();
    let sender = match takes_uploads(head.uri.path()) {
        true => Guest::from_request_parts(&mut head, &site).await?.identify().await.ok(),
        false => None,
    };
    let uploads = Uploads::at(&site.pith, head.uri.path(), sender.as_ref().map(|member| &member.actor));
    let mut fields = Fields::default();
    let body = read_form(&head.headers, body, uploads, &mut fields).await;
    head.extensions.insert(fields.clone());
    let response = match body {
        Ok(body) => next.clone().run(Request::from_parts(head.clone(), body.into())).await,
        Err(refusal) if fields.filled("page").is_some() => Failure(refusal).into_response(),
        Err(refusal) => return Err(refusal.into()),
    };

    let refusal = response.extensions().get().map(|Failure(error)| error.clone());
    let outcome = refusal.clone().map(Outcome::Refused).or_else(|| response.extensions().get().cloned());
    let Some(outcome) = outcome else { return Ok(response) };

    let page = own_page(fields.text("page")).parse().unwrap_or_default();
    let action = std::mem::replace(&mut head.uri, page).path().to_owned();
    head.method = Method::GET;
    head.extensions.insert(Submitted { action, fields, outcome });
    let shown = next.run(Request::from_parts(head, Body::empty())).await;
    Ok(match refusal {
        Some(error) if shown.status().is_success() => report(&error, shown),
        Some(_) => response,
        None => shown,
    })
}

/// A page to come back to, as a form or a link named it. Anything that isn't ours means the dashboard.
pub(super) fn own_page(named: &str) -> &str {
    // A browser would follow `/app/../sale` out to someone's link.
    let is_page = |path: &str| path == "/" || (path.starts_with("/app/") && !path.contains(['.', '%', '\\']));
    let is_ours = |uri: Uri| is_page(uri.path());
    if named.is_ascii() && named.starts_with('/') && named.parse().is_ok_and(is_ours) { named } else { "/" }
}
