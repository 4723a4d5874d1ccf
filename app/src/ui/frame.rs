//! What surrounds a page's own content.

use leptos::prelude::*;
use service::runtime::health::Warning;
use service::{Actor, Time};

use super::alerts::alert_banner;
use super::copy::CopyButton;
use super::form::{Action, Form, RefusalShown};
use super::hidden_fields::resent_fields;
use super::navigation::{Logo, top_bar};
use super::rendering::Rendering;
use super::warnings::warning;
use crate::islands::{Comforts, Copying};
use crate::paths;
use crate::web::{CONFIRMED, Notice, Outcome};

#[component]
pub fn GuestFrame(title: &'static str, children: Children) -> impl IntoView {
    let content = with_unshown_refusal(children);
    view! {
        <main class="narrow">
            <Logo />
            <div class="card stack"><h1>{title}</h1> {content}</div>
        </main>
    }
}

#[component]
pub fn MemberFrame(
    actor: Actor,
    notice: Option<Notice>,
    warnings: Vec<Warning>,
    children: Children,
) -> impl IntoView {
    let content = with_unshown_refusal(children);
    view! {
        <a class="skip" href="#content">"Skip to content"</a>
        {top_bar(&actor)}
        <main id="content" class="stack">
            {actor.hold().map(|hold| view! { <p class="banner warn">{hold.explain()}</p> })}
            {warnings.into_iter().map(warning).collect_view()}
            {notice.map(notice_banner)}
            {secret()}
            {question()}
            {content}
        </main>
        <Comforts />
        <Copying />
    }
}

/// A refusal is shown by its form. One with no form on the page, such as a button's, goes on top.
fn with_unshown_refusal(children: Children) -> AnyView {
    let is_shown = RefusalShown::default();
    provide_context(is_shown.clone());
    let content = children();
    let unshown = Rendering::read(|page| match &page.submitted.as_ref()?.outcome {
        Outcome::Refused(error) if !is_shown.get() => Some(error.to_string()),
        _ => None,
    });
    view! {
        {unshown.map(alert_banner)}
        {content}
    }
    .into_any()
}

fn notice_banner(notice: Notice) -> AnyView {
    let undo = notice.undo_trash.map(undo_trash).or(notice.undo_change.map(undo_change));
    let skips =
        notice.skips_of.map(|id| view! { <a class="quiet strong" href=paths::CHANGE.of(id)>"See which"</a> });
    view! {
        <div class="banner good" role="status">
            <p>{notice.text}</p>
            <div class="buttons">{skips} {undo}</div>
        </div>
    }
    .into_any()
}

pub fn undo_change(id: service::BulkChangeId) -> AnyView {
    view! { <Action to=paths::CHANGE_UNDO.of(id) class="quiet strong">"Undo"</Action> }.into_any()
}

/// Restores the links that were put in the trash at one moment.
fn undo_trash(at: Time) -> AnyView {
    view! {
        <Form action=paths::LINKS_UNTRASH class="inline">
            <button class="quiet strong" name="at" value=at.0>"Undo"</button>
        </Form>
    }
    .into_any()
}

/// It sends the form that raised it again.
fn question() -> Option<AnyView> {
    let sent = Rendering::read(|page| page.submitted.clone())?;
    let here = Rendering::read(|page| page.here.clone());
    let Outcome::Question { text, verb } = sent.outcome else { return None };
    let asked = view! {
        <Form action=sent.action class="banner warn question">
            {resent_fields(&sent.fields)}
            <p role="alert">{text}</p>
            <div class="buttons">
                <button class="button danger" name=CONFIRMED value="on">{verb}</button>
                <a class="button" href=here>"Cancel"</a>
            </div>
        </Form>
    };
    Some(asked.into_any())
}

fn secret() -> Option<AnyView> {
    let Outcome::Secret { about, secret } =
        Rendering::read(|page| Some(page.submitted.as_ref()?.outcome.clone()))?
    else {
        return None;
    };
    let shown = view! {
        <div class="card secret" role="status">
            <p>{about} " " <strong>"Copy it now, since it won’t be shown again."</strong></p>
            <code>{secret.clone()}</code>
            <CopyButton text=secret prominent=true />
        </div>
    };
    Some(shown.into_any())
}

#[component]
pub fn Panel(
    title: &'static str,
    #[prop(optional)] about: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="card stack">
            <header><h2>{title}</h2> {about.map(|about| view! { <p class="muted">{about}</p> })}</header>
            {children()}
        </section>
    }
}
