//! Makes every form act once. Each carries a secret of its page's, and a second send of the same form, by a
//! double click or a reload, gets the answer to the first.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use service::features::receipts::{Claim, Receipt};
use service::identity::accounts::sessions;
use service::{Error, Pith, Result, Time};
use tower_sessions::cookie::Cookie;
use tracing::Instrument;

use super::cookies::{SESSION_COOKIE, cookie};
use super::failure::Failure;
use super::fields::Fields;
use super::forms::own_page;
use super::member::Notice;
use super::session_store::{self, NOTICE};
use super::site::{ClientIp, Site};
use super::upload::time_limit;

/// The field that holds the secret.
pub const ONCE: &str = "once";
/// Any later, what it says may since have been undone.
const NOTICE_HOLDS_FOR: Duration = Duration::from_secs(10);
const SENT_BEFORE: &str = "That had been sent before, so nothing was done again.";

#[derive(Serialize, Deserialize)]
struct Answer {
    at: Time,
    status: u16,
    headers: Vec<(String, Vec<u8>)>,
    body: Vec<u8>,
    notice: Option<Notice>,
    /// The session that the form was sent in.
    before: Option<String>,
    /// The one that its sender was left in. Once that has ended, nobody is shown the answer.
    after: Option<String>,
}

pub async fn act_once(
    State(site): State<Site>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let form = request.extensions().get::<Fields>().filter(|form| form.filled(ONCE).is_some());
    let (Some(form), Some(ClientIp(from))) = (form, request.extensions().get()) else {
        return Ok(next.run(request).await);
    };
    let pith = site.pith;
    let receipt = Receipt::of(form.digest(request.uri().path()));
    let session = cookie(request.headers(), SESSION_COOKIE);
    let page = own_page(form.text("page")).to_owned();

    let answer = match receipt.claim(&pith.receipts, *from, time_limit(request.uri().path())).await? {
        Claim::Unfinished => {
            let refusal =
                "That was cut short, and may have been done. If it wasn’t, send it again from here.";
            request.extensions_mut().insert(Failure(Error::Refused(refusal.into())));
            return Ok(next.run(request).await);
        }
        Claim::First => {
            // A second click makes the browser hang up on the first, which must finish all the same.
            let work = tokio::spawn(act(pith, receipt, session, request, next).in_current_span());
            return Ok(work.await.map_err(Error::internal)??);
        }
        Claim::Answered(bytes) => postcard::from_bytes::<Answer>(&bytes).ok(),
        Claim::Forgotten => None,
    };
    match answer {
        Some(answer) if answer.is_for(&pith, &session).await? => {
            let is_fresh = pith.store.now().apart_from(answer.at) < NOTICE_HOLDS_FOR;
            let notice =
                answer.notice.clone().map(|notice| if is_fresh { notice } else { SENT_BEFORE.into() });
            leave_notice(&pith, answer.after.as_deref(), notice).await;
            Ok(answer.into_response())
        }
        _ => {
            leave_notice(&pith, session.as_deref(), Some(SENT_BEFORE.into())).await;
            Ok(Redirect::to(&page).into_response())
        }
    }
}

async fn act(
    pith: Pith,
    receipt: Receipt,
    before: Option<String>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let limit = time_limit(request.uri().path());
    let response = tokio::time::timeout(limit, next.run(request)).await.map_err(|_| Error::TooSlow)?;
    if response.status().is_client_error() || response.status().is_server_error() {
        receipt.release(&pith.store).await;
        return Ok(response);
    }

    let (head, body) = response.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    let set = head
        .headers
        .get_all(header::SET_COOKIE)
        .iter()
        .filter_map(|line| Cookie::parse(line.to_str().ok()?).ok());
    let given = set
        .filter(|cookie| cookie.name() == SESSION_COOKIE)
        .map(|cookie| cookie.value().to_owned())
        .next_back();
    let keep = async {
        let after = if_still_open(&pith, given.or(before.clone())).await?;
        let headers =
            head.headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().into())).collect();
        let notice = head.extensions.get().cloned();
        let answer = Answer {
            at: pith.store.now(),
            status: head.status.as_u16(),
            headers,
            body: body.to_vec(),
            notice,
            before,
            after,
        };
        receipt.answer(&pith.store, postcard::to_stdvec(&answer).map_err(Error::internal)?).await
    };
    if let Err(error) = keep.await {
        tracing::warn!(?error, "a form's answer couldn't be kept, so a second send of it will be refused");
    }
    Ok(Response::from_parts(head, body.into()))
}

async fn if_still_open(pith: &Pith, session: Option<String>) -> Result<Option<String>> {
    let Some(id) = session else { return Ok(None) };
    Ok(sessions::load(&pith.store, &id).await?.map(|_| id))
}

/// Leaves a notice for the session's next page. That isn't worth failing for.
async fn leave_notice(pith: &Pith, session: Option<&str>, notice: Option<Notice>) -> Option<()> {
    let session = session_store::open(pith, session?)?;
    session.get_value(session_store::PROOF).await.ok()??;
    session.insert(NOTICE, notice?).await.ok()?;
    session.save().await.ok()
}

impl Answer {
    async fn is_for(&self, pith: &Pith, session: &Option<String>) -> Result<bool> {
        let is_same_browser = *session == self.before || *session == self.after;
        Ok(self.after.is_none()
            || (is_same_browser && if_still_open(pith, self.after.clone()).await?.is_some()))
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let mut response = Response::new(Body::from(self.body));
        *response.status_mut() = StatusCode::from_u16(self.status).unwrap_or_default();
        for (name, value) in self.headers {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
                response.headers_mut().append(name, value);
            }
        }
        response
    }
}
