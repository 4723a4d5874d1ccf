//! The public addresses of statistics.

use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::Role;
use service::statistics::Subject;
use service::statistics::share::{self, Share};

use crate::paths;
use crate::ui::{Action, Moment, Panel, can_edit, has_role, heading_of};
use crate::web::{Edited, Member, Outcome, Reply};

/// Where a subject's forms go, and the value that they carry.
struct Forms {
    create: String,
    revoke: String,
    resume: String,
    value: String,
}

fn forms_of(subject: &Subject) -> Forms {
    let of_tag = |value: String| Forms {
        create: paths::STATS_SHARE.into(),
        revoke: paths::STATS_UNSHARE.into(),
        resume: paths::STATS_RESUME_SHARE.into(),
        value,
    };
    match subject {
        Subject::Link(id) => Forms {
            create: paths::LINK_SHARE.of(id),
            revoke: paths::LINK_UNSHARE.of(id),
            resume: paths::LINK_RESUME_SHARE.of(id),
            value: String::new(),
        },
        Subject::Tag(tag) => of_tag(tag.clone()),
        Subject::Workspace => of_tag(String::new()),
    }
}

/// Tells an address from any that replaces it.
fn fingerprint(share: Option<&Share>) -> String {
    share.map(|share| share.created_at.0.to_string()).unwrap_or_default()
}

/// Why an address shows nothing.
fn fault_note(share: &Share) -> Option<AnyView> {
    let text = share.fault()?;
    Some(view! { <span class="note warn">"Not working. " {text}</span> }.into_any())
}

/// Turns a paused address on, if that is for the viewer to do.
fn resume_button(share: &Share, class: &'static str) -> Option<AnyView> {
    let Forms { resume: to, value, .. } = forms_of(&share.subject);
    let seen = fingerprint(Some(share));
    let can_resume = share.paused_for.is_some() && has_role(Role::Owner);
    can_resume.then(|| view! { <Action to value seen class>"Turn on"</Action> }.into_any())
}

pub fn share_panel(subject: &Subject, share: Option<Share>) -> AnyView {
    let is_whole = *subject == Subject::Workspace;
    if !has_role(if is_whole { Role::Owner } else { Role::Editor }) {
        return ().into_any();
    }
    let Forms { create, revoke: to, value, .. } = forms_of(subject);
    let seen = fingerprint(share.as_ref());
    let since = share.as_ref().map(|share| share.created_at);
    let fault = share.as_ref().and_then(fault_note);
    let resume = share.as_ref().and_then(|share| resume_button(share, "button"));
    let revoke = since.map(|_| {
        view! { <Action to value=value.clone() seen=seen.clone() class="button danger">"Revoke"</Action> }
    });
    let verb = if since.is_some() { "Make a new address" } else { "Make a public address" };
    view! {
        <Panel
            title=if is_whole { "Public statistics of all links" } else { "Public statistics" }
            about="Anyone with the address sees the figures, but nothing about any one visitor."
        >
            {since.map(|at| view! {
                <p>"Shared since " <Moment at /> ". A new address ends the old one."</p>
            })}
            {fault}
            <div class="buttons">
                {resume}
                <Action to=create value seen>{verb}</Action>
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
    let row = |share: Share| {
        let Forms { revoke: to, value, .. } = forms_of(&share.subject);
        let seen = fingerprint(Some(&share));
        let name = match &share.link {
            Some(link) => heading_of(link),
            None if value.is_empty() => "All links".into(),
            None => format!("The tag “{value}”"),
        };
        let fault = fault_note(&share);
        let resume = resume_button(&share, "quiet");
        view! {
            <li>
                <bdi>{name.clone()}</bdi>
                <span class="note"><Moment at=share.created_at /></span>
                {fault}
                <span class="actions">
                    {resume}
                    <Action to value seen label=format!("Revoke: {name}") class="quiet">"Revoke"</Action>
                </span>
            </li>
        }
    };
    view! {
        <Panel title="Public addresses" about="These statistics need no signing in.">
            <ul class="addresses">{shares.into_iter().map(row).collect_view()}</ul>
        </Panel>
    }
    .into_any()
}

#[derive(Deserialize)]
struct ChangeShare {
    value: String,
    state: Edited,
}

/// What a form's public address is of. The address must be as the form's page showed it.
async fn subject(member: &Member, id: Option<Path<String>>) -> service::Result<Subject> {
    let form: ChangeShare = member.form.read();
    let subject = match id {
        Some(Path(id)) => Subject::Link(id.parse()?),
        None if form.value.is_empty() => Subject::Workspace,
        None => Subject::Tag(form.value),
    };
    let now = share::get(&member.pith.store, &member.actor, &subject).await?;
    form.state.require_current(&fingerprint(now.as_ref()), "The public address").map(|()| subject)
}

pub async fn share(member: Member, id: Option<Path<String>>) -> Reply {
    let secret = share::create(&member.pith.store, &member.actor, &subject(&member, id).await?).await?;
    Ok(Outcome::Secret { about: "This is the public address of these statistics.".into(), secret }
        .into_response())
}

pub async fn unshare(member: Member, id: Option<Path<String>>) -> Reply {
    share::revoke(&member.pith.store, &member.actor, &subject(&member, id).await?).await?;
    member.done("The public address no longer works.").await
}

pub async fn resume(member: Member, id: Option<Path<String>>) -> Reply {
    share::resume(&member.pith.store, &member.actor, &subject(&member, id).await?).await?;
    member.done("The public address works again, for everyone who has it.").await
}
