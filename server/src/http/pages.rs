//! Which page a visitor gets: in their language, and with the brand of the link's or the domain's workspace.

use app::Language;
use app::visitor::{Message, Pages};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::Response;
use service::domains::DomainId;
use service::links::Gone;
use service::redirect::resolve::Answer;
use service::{LinkId, Pith};

use super::hosts;
use super::members::Reopened;
use super::replies::page;

pub(super) fn plain(head: &Parts) -> Pages {
    let accepted = head.headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    Pages { language: accepted.map(Language::accepted).unwrap_or_default(), ..Pages::default() }
}

pub(super) async fn branded(pith: &Pith, head: &Parts, on: DomainId, link: Option<LinkId>) -> Pages {
    let Some(brand) = pith.brands.for_visitor(on, link).await else { return plain(head) };
    let is_on_main = head.extensions.get::<Reopened>().is_some() || hosts::entrance(pith, head).is_main;
    let base_path =
        if is_on_main { pith.store.link_settings().base_url.path().into() } else { String::new() };
    Pages { brand: Some(brand), base_path, ..plain(head) }
}

/// Whoever an admin has stopped gets no say on the page that tells of it.
pub(super) async fn gone(pith: &Pith, head: &Parts, on: DomainId, link: LinkId, why: Gone) -> Response {
    let is_stopped = matches!(why, Gone::Disabled | Gone::Blocked);
    let pages = if is_stopped { plain(head) } else { branded(pith, head, on, Some(link)).await };
    say(&pages, Message::Gone(why))
}

/// For an answer that gives no link to follow.
pub(super) async fn error(pith: &Pith, head: &Parts, on: DomainId, answer: Answer) -> Response {
    match answer {
        Answer::Gone(why, link) => gone(pith, head, on, link, why).await,
        Answer::Unknown => say(&branded(pith, head, on, None).await, Message::Unknown),
        Answer::Found(_) | Answer::Forwarded(..) | Answer::Unsure => unsure(head),
    }
}

pub(super) fn unsure(head: &Parts) -> Response {
    say(&plain(head), Message::Unsure)
}

pub(super) fn say(pages: &Pages, message: Message) -> Response {
    let status = match message {
        Message::Unknown | Message::NotStarted => StatusCode::NOT_FOUND,
        Message::ForMembers => StatusCode::FORBIDDEN,
        Message::Unsure | Message::NoCertificate => StatusCode::SERVICE_UNAVAILABLE,
        Message::Gone(Gone::Damaged) => StatusCode::INTERNAL_SERVER_ERROR,
        Message::Gone(_) => StatusCode::GONE,
    };
    app::with_retry_after(page(status, pages.message(message)), None)
}
