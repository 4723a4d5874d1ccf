//! `/ADDRESS/qr-code`, for links that came from Shlink.

use axum::http::Method;
use axum::http::request::Parts;
use axum::response::Response;
use domain::address;
use service::Error;
use service::domains::DomainId;
use service::features::qr::embedded;
use service::redirect::resolve::{self, Answer};
use tokio_util::task::AbortOnDropHandle;

use super::client_ip::Client;
use super::state::ServerState;
use super::{pages, replies};

const ENDING: &str = "/qr-code";

/// The link's part of a path, and the size that Shlink's first versions took after it.
fn split(path: &str) -> Option<(&str, Option<&str>)> {
    if let Some(link) = path.strip_suffix(ENDING) {
        return Some((link, None));
    }
    let before_digits = path.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let link = before_digits.strip_suffix('/')?.strip_suffix(ENDING)?;
    Some((link, Some(&path[before_digits.len()..]).filter(|size| !size.is_empty())))
}

/// `whole` is what the whole path leads to. A link at that very address comes first.
pub(super) fn is_asked_for(head: &Parts, whole: &Answer) -> bool {
    let is_free = match whole {
        Answer::Unknown => true,
        Answer::Forwarded(_, added) => !added.is_empty(),
        Answer::Found(_) | Answer::Gone(..) | Answer::Unsure => false,
    };
    is_free && split(head.uri.path()).is_some() && matches!(head.method, Method::GET | Method::HEAD)
}

/// With `None`, the path means what it would under any other link.
pub(super) async fn answer(
    state: &ServerState,
    head: &Parts,
    client: Client,
    on: DomainId,
) -> Option<Response> {
    let pith = &state.pith;
    let (link, size) = split(head.uri.path())?;
    let asked = address::from_path(link)?;
    let (Answer::Found(target) | Answer::Forwarded(target, _)) =
        resolve::resolve(&pith.redirector, on, &asked, "", "").await
    else {
        return None;
    };
    // Before anything is counted, so that no answer tells such a link from an unknown address.
    if target.gate().is_some_and(|gate| gate.controls.is_for_members()) {
        return None;
    }
    if let Err(Error::RateLimited(wait)) = state.embedded_codes.spend(&pith.store, client.ip) {
        return Some(replies::too_many_requests(wait));
    }
    let query = head.uri.query().unwrap_or_default();
    let query = size.map_or_else(|| query.to_owned(), |size| format!("{query}&size={size}"));
    let short_url = on.base_url(&pith.domains).short_url(target.spelling());
    let store = pith.store.clone();
    let id = target.link_id;
    // Drawing gives way to redirects.
    let drawn = state.main_runtime.spawn(async move { embedded::image(&store, id, short_url, &query).await });
    match AbortOnDropHandle::new(drawn).await {
        Ok(Ok(image)) => image.map(replies::image),
        _ => Some(pages::unsure(head)),
    }
}
