//! The redirect path. For a cached public link, it touches no router, no session and no database.

use app::visitor::Message;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::Response;
use domain::address;
use domain::paths::AddedPath;
use hyper::body::Incoming;
use service::Pith;
use service::domains::{DomainId, Entrance};
use service::redirect::journal::{self, Visit};
use service::redirect::resolve::{self, Answer, Target};
use service::redirect::{onward, tracking};

use super::client_ip::Client;
use super::replies::{page, redirect, wrong_method};
use super::state::ServerState;
use super::{hosts, link_controls, members, no_link, pages, shlink_qr, visit};

/// `None` leaves it to the router, when no link has the address: it is `/app`, or the visitor has a session.
pub(super) async fn answer(
    state: &ServerState,
    head: &mut Parts,
    body: &mut Option<Incoming>,
    client: Client,
    entrance: Entrance,
) -> Option<Response> {
    let pith = &state.pith;
    let is_reading = matches!(head.method, Method::GET | Method::HEAD);
    let Some(asked) = address::from_path(head.uri.path()) else {
        return Some(pages::say(&pages::plain(head), Message::Unknown));
    };
    let previewed = asked.strip_suffix('+');
    let mut on = entrance.domain;
    let spelling = previewed.unwrap_or(&asked);
    let query = head.uri.query().unwrap_or_default();
    let path = head.uri.path();
    let mut answer = resolve::resolve(&pith.redirector, on, spelling, path, query).await;
    if let Answer::Unknown = answer {
        // A miss has waited for the latest events, which may tell of this very domain.
        let now = hosts::entrance(pith, head);
        let other = if now.domain == on && now.is_main { DomainId::MAIN } else { now.domain };
        if other != on {
            on = other;
            answer = Box::pin(resolve::resolve(&pith.redirector, other, spelling, path, query)).await;
        }
    }
    // The rare cases are boxed, so that a plain link doesn't pay for moving their futures. A path that a link
    // would forward goes on unless there is an image to give.
    if shlink_qr::is_asked_for(head, &answer)
        && let Some(response) = Box::pin(shlink_qr::answer(state, head, client, on)).await
        && (response.status() == StatusCode::OK || matches!(answer, Answer::Unknown))
    {
        return Some(response);
    }
    let (target, added) = match answer {
        Answer::Found(target) => (target, None),
        Answer::Forwarded(target, added) => (target, Some(added)),
        answer => return Box::pin(no_link::answer(state, head, client, entrance, on, answer)).await,
    };
    if target.gate().is_some_and(|gate| gate.controls.is_for_members())
        && let Some(refusal) = Box::pin(members::turn_away(state, head, on, &target)).await
    {
        return Some(refusal);
    }
    // In an added path, a plus is only a plus.
    if previewed.is_some() && added.as_ref().is_none_or(AddedPath::is_empty) {
        return Some(if is_reading {
            Box::pin(preview(pith, head, on, &target)).await
        } else {
            wrong_method()
        });
    }
    Some(match visit::read(state, head, client) {
        visit if visit.is_prefetch => Box::pin(refuse_prefetch(pith, head, &target, visit)).await,
        visit if is_reading && target.gate().is_none_or(|gate| gate.decides_nothing) => {
            let visit = tracking::issue(&pith.redirector, &target, visit, None);
            journal::record(&pith.redirector, target.visited(), visit, None).await;
            let to = target.overridden(onward::with_path(target.destination(), added.as_ref()), query);
            redirect(StatusCode::FOUND, &tracking::add_to(&pith.redirector, &visit, to), query)
        }
        visit => Box::pin(link_controls::answer(pith, on, &target, added, head, body.take(), visit)).await,
    })
}

/// A browser shows what it prefetched without asking again, and the click would never be seen. One that was
/// refused asks again when the person clicks.
async fn refuse_prefetch(pith: &Pith, head: &Parts, target: &Target, visit: Visit<'_>) -> Response {
    if !visit.gets_no_page {
        journal::record(&pith.redirector, target.visited(), visit, None).await;
    }
    page(
        StatusCode::FORBIDDEN,
        pages::plain(head).press(&Default::default(), link_controls::referrer_of(visit)),
    )
}

async fn preview(pith: &Pith, head: &Parts, on: DomainId, target: &Target) -> Response {
    let base = on.base_url(&pith.domains);
    let link = serde_html_form::to_string([("link", base.short_url(target.spelling()))]).unwrap_or_default();
    // A member's preview is on the main host, whichever domain the link is on.
    let path = match target.gate().is_some_and(|gate| gate.controls.is_for_members()) {
        true => base.short_url(target.spelling()),
        false => format!("{}/{}", base.path(), address::to_path(target.spelling())),
    };
    let report = format!("{}/app/report?{link}", pith.store.link_settings().base_url);
    match resolve::preview(&pith.store, target).await {
        Ok(preview) => page(
            StatusCode::OK,
            pages::branded(pith, head, on, Some(target.link_id)).await.preview(path, report, preview),
        ),
        Err(answer) => pages::error(pith, head, on, answer).await,
    }
}
