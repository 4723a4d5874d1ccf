//! Sharing statistics, and erasing them.

use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::links::Link;
use service::stats::share::{self, Share};
use service::stats::{self, Subject};
use service::{Error, Time};

use crate::pages::links::heading_of;
use crate::ui::{Action, Check, Form, Moment, Panel, can_edit};
use crate::web::{Member, Outcome, Reply};

/// Where a subject's forms go, and the value that they carry.
fn forms_of(subject: &Subject) -> (String, String) {
    match subject {
        Subject::Link(id) => (format!("/app/links/{id}"), String::new()),
        Subject::Tag(tag) => ("/app/stats".into(), tag.clone()),
        Subject::Workspace => ("/app/stats".into(), String::new()),
    }
}

pub fn share_panel(subject: &Subject, since: Option<Time>) -> AnyView {
    if !can_edit() {
        return ().into_any();
    }
    let (path, value) = forms_of(subject);
    let revoke = since.map(|_| view! { <Action to=format!("{path}/unshare") value=value.clone() class="button danger">"Revoke"</Action> });
    view! {
        <Panel title="Public statistics" about="Anyone with the address sees the figures, but not the list of visits.">
            {since.map(|at| view! { <p>"Shared since " <Moment at /> ". A new address ends the old one."</p> })}
            <div class="buttons">
                <Action to=format!("{path}/share") value>{if since.is_some() { "Make a new address" } else { "Make a public address" }}</Action>
                {revoke}
            </div>
        </Panel>
    }
    .into_any()
}

pub fn shares_panel(shares: Vec<Share>) -> AnyView {
    if shares.is_empty() || !can_edit() {
        return ().into_any();
    }
    let row = |Share { subject, link, created_at }| {
        let (path, value) = forms_of(&subject);
        let name = link.as_ref().map_or(format!("The tag “{value}”"), heading_of);
        view! {
            <li>
                <bdi>{name.clone()}</bdi> <span class="note"><Moment at=created_at /></span>
                <span class="actions">
                    <Action to=format!("{path}/unshare") value label=format!("Revoke: {name}") class="quiet">"Revoke"</Action>
                </span>
            </li>
        }
    };
    view! {
        <Panel title="Public statistics" about="These have an address that works without signing in.">
            <ul class="addresses">{shares.into_iter().map(row).collect_view()}</ul>
        </Panel>
    }
    .into_any()
}

pub fn erase_panel(link: &Link) -> AnyView {
    if !can_edit() {
        return ().into_any();
    }
    let action = format!("/app/links/{}/erase", link.id);
    view! {
        <Panel title="Erase statistics" about="The link goes on working, and its counts start again from zero.">
            <Form action>
                <Check name="sure" label="I understand that this can’t be undone" />
                <div class="buttons"><button class="button danger">"Erase statistics"</button></div>
            </Form>
        </Panel>
    }
    .into_any()
}

pub async fn share_link(member: Member, Path(id): Path<String>) -> Reply {
    create(&member, Subject::Link(id.parse()?)).await
}

pub async fn share_tag(member: Member) -> Reply {
    create(&member, Subject::Tag(member.form.text("value").into())).await
}

pub async fn unshare_link(member: Member, Path(id): Path<String>) -> Reply {
    revoke(&member, Subject::Link(id.parse()?)).await
}

pub async fn unshare_tag(member: Member) -> Reply {
    revoke(&member, Subject::Tag(member.form.text("value").into())).await
}

async fn create(member: &Member, subject: Subject) -> Reply {
    let secret = share::create(&member.pith, &member.actor, &subject).await?;
    Ok(Outcome::Secret { about: "This is the public address of these statistics.".into(), secret }
        .into_response())
}

async fn revoke(member: &Member, subject: Subject) -> Reply {
    share::revoke(&member.pith, &member.actor, &subject).await?;
    member.done("The public address no longer works.").await
}

pub async fn erase(member: Member, Path(id): Path<String>) -> Reply {
    member
        .form
        .filled("sure")
        .ok_or_else(|| Error::invalid("sure", "Tick the box to erase the statistics."))?;
    stats::erase(&member.pith, &member.actor, id.parse()?).await?;
    member.done("The statistics are erased.").await
}
