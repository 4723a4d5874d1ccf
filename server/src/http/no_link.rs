//! Visits that find no link to follow: what they are told, and which of them are counted.

use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::Response;
use domain::address;
use service::domains::{DomainId, Entrance};
use service::redirect::resolve::{self, Answer};
use service::redirect::{journal, misses, orphans};

use super::client_ip::Client;
use super::replies::{pixel, redirect};
use super::state::ServerState;
use super::{hosts, members, pages, visit};

const TRACK: &str = "/track";

/// `None` leaves it to the router.
pub(super) async fn answer(
    state: &ServerState,
    head: &mut Parts,
    client: Client,
    entrance: Entrance,
    on: DomainId,
    answer: Answer,
) -> Option<Response> {
    let asked = address::from_path(head.uri.path()).unwrap_or_default();
    let is_reading = matches!(head.method, Method::GET | Method::HEAD);
    Some(match answer {
        Answer::Unknown if is_reading && asked.ends_with(TRACK) => {
            Box::pin(track(state, head, client, on, &asked)).await
        }
        _ if asked == "app" && entrance.is_main => return None,
        Answer::Unknown if head.uri.path() == state.base_url.path() && entrance.is_main => redirect(
            StatusCode::FOUND,
            &format!("{}/", state.base_url.path()),
            head.uri.query().unwrap_or_default(),
        ),
        Answer::Unknown if !asked.ends_with('+') => {
            let asked = asked.into_owned();
            let is_opened = is_opened(head);
            let response = members::unknown(state, head, entrance, on).await;
            if is_opened && !asks_again(client, response.as_ref()) {
                let visit = visit::read(state, head, client);
                misses::note(&state.pith.redirector, on, &asked, &visit);
                orphans::note(&state.pith.redirector, on, &asked, &visit);
            }
            response?
        }
        answer => pages::error(&state.pith, head, on, answer).await,
    })
}

/// For one of Pith's own paths. A visit to a root that isn't the dashboard's is an orphan.
pub(super) async fn at_own_path(
    state: &ServerState,
    head: &Parts,
    client: Client,
    entrance: Entrance,
) -> Option<Response> {
    let response = hosts::own_route(&state.pith, head, entrance).await?;
    if head.uri.path() == "/" && is_opened(head) && !asks_again(client, Some(&response)) {
        orphans::note(&state.pith.redirector, entrance.domain, "", &visit::read(state, head, client));
    }
    Some(response)
}

/// One that is sent on to HTTPS for its page is counted there.
fn asks_again(client: Client, response: Option<&Response>) -> bool {
    client.needs_https && response.is_none_or(|it| !it.status().is_redirection())
}

/// As a page, and not as an image or by a script.
fn is_opened(head: &Parts) -> bool {
    head.method == Method::GET && head.headers.get("sec-fetch-dest").is_none_or(|kind| kind == "document")
}

/// Shlink's image for counting the openings of an email, which may be in mail that was sent years ago.
async fn track(state: &ServerState, head: &Parts, client: Client, on: DomainId, asked: &str) -> Response {
    match resolve::resolve(&state.pith.redirector, on, &asked[..asked.len() - TRACK.len()], "", "").await {
        Answer::Found(target) => {
            // Only those who get through a link's controls are its clicks.
            if target.gate().is_none_or(|gate| gate.decides_nothing) {
                let visit = visit::read(state, head, client);
                journal::record(&state.pith.redirector, target.visited(), visit, None).await;
            }
            pixel()
        }
        Answer::Unknown => hosts::unknown(&state.pith, head, on).await,
        answer => pages::error(&state.pith, head, on, answer).await,
    }
}
