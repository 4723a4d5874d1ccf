//! What surrounds a page's own content.

use leptos::prelude::*;
use service::runtime::health::Warning;
use service::{Actor, Time};

use super::form::{Action, Form, RefusalShown};
use super::rendering::Rendering;
use super::warnings::warning;
use super::workspaces::switcher;
use crate::islands::{Comforts, CopyButton, Icon, Shape};
use crate::paths;
use crate::web::{CONFIRMED, Notice, ONCE, Outcome};

#[component]
pub fn Logo() -> impl IntoView {
    view! { <a class="logo" href=paths::HOME><span class="mark"><Icon shape=Shape::Link /></span>"Pith"</a> }
}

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
    let path = Rendering::read(|page| page.path().replace(paths::WORKSPACE, paths::ACCOUNT));
    let section = [paths::STATS, paths::ADMIN, paths::ACCOUNT]
        .into_iter()
        .find(|section| path.starts_with(section))
        .unwrap_or(paths::HOME);
    let tab = move |href: &'static str, name: &'static str| {
        let is_current = href == section || (section != paths::HOME && href.starts_with(section));
        view! { <a href=href aria-current=is_current.then_some("true")>{name}</a> }
    };
    let content = with_unshown_refusal(children);
    view! {
        <a class="skip" href="#content">"Skip to content"</a>
        <header class="top">
            <Logo />
            <nav aria-label="Main">
                {actor.hold().is_none().then(|| view! {
                    {tab(paths::HOME, "Links")}
                    {tab(paths::STATS, "Statistics")}
                })}
                {actor.is_admin().then(|| tab(paths::ADMIN_LINKS, "Admin"))}
                {tab(paths::ACCOUNT, "Account")}
            </nav>
            {switcher().unwrap_or_else(|| view! {
                <span class="who">{actor.email().to_owned()}</span>
            }.into_any())}
            <Action to=paths::SIGN_OUT class="quiet">"Sign out"</Action>
        </header>
        <main id="content" class="stack">
            {actor.hold().map(|hold| view! { <p class="banner warn">{hold.explain()}</p> })}
            {warnings.into_iter().map(warning).collect_view()}
            {notice.map(notice_banner)}
            {secret()}
            {question()}
            {content}
        </main>
        <Comforts />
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
        {unshown.map(|text| view! { <p class="banner bad" role="alert">{text}</p> })}
        {content}
    }
    .into_any()
}

fn notice_banner(notice: Notice) -> AnyView {
    let undo = notice.undo_trash.map(undo_trash);
    view! { <div class="banner good" role="status"><p>{notice.text}</p>{undo}</div> }.into_any()
}

/// Restores the links that were put in the trash at one moment.
pub fn undo_trash(at: Time) -> AnyView {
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
    let fields = sent.fields.without(&["page", "workspace", ONCE]).pairs().to_vec();
    let hidden = |(name, value): (String, String)| view! { <input type="hidden" name=name value=value /> };
    let asked = view! {
        <Form action=sent.action class="banner warn question">
            {fields.into_iter().map(hidden).collect_view()}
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

/// Leads up from a page that has no tab.
#[component]
pub fn Back(#[prop(into)] to: String, text: &'static str) -> impl IntoView {
    view! { <a class="back" href=to><Icon shape=Shape::Back />{text}</a> }
}

/// The heading of a section, and the links to its pages.
#[component]
pub fn Tabs(
    #[prop(into)] heading: String,
    #[prop(into)] tabs: Vec<(&'static str, &'static str)>,
) -> impl IntoView {
    let path = Rendering::read(|page| page.path().to_owned());
    let current = tabs
        .iter()
        .map(|(href, _)| *href)
        .filter(|href| path.starts_with(href))
        .max_by_key(|href| href.len());
    let tab = |&(href, name)| {
        view! {
            <a href=href aria-current=(Some(href) == current).then_some("page")>{name}</a>
        }
    };
    view! {
        <h1 dir="auto">{heading.clone()}</h1>
        <nav class="tabs" aria-label=heading>{tabs.iter().map(tab).collect_view()}</nav>
    }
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
