use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::links::{self, Change, Link, Status};
use service::statistics::{Statistics, Subject, share};

use super::{aliases, broken, damage, idle, qr, settings};
use crate::islands::{Icon, Shape};
use crate::pages::stats::{Section, erase_panel, layout, share_panel};
use crate::paths;
use crate::ui::{
    Action, Age, Back, DestinationText, FILTERS, ShortLink, can_change, count, grouped, heading_of,
    status_badge, title_watcher,
};
use crate::web::{Fields, Member, Notice, Reply, in_workspace};
use service::features::checks;

/// `list` is the query of the list that led here.
#[derive(Deserialize)]
struct LinkQuery {
    list: String,
}

pub async fn page(member: Member, Path(id): Path<String>) -> Reply {
    let query: LinkQuery = member.query.read();
    let pith = &member.pith;
    let actor = &member.actor;
    let id = id.parse()?;
    let subject = Subject::Link(id);
    let statistics = match Statistics::open(&pith.link_store, actor, subject.clone()).await {
        // A teammate may have sent its address.
        Err(service::Error::NotFound) => {
            let workspace =
                links::workspace_holding(&pith.store, actor, id).await?.ok_or(service::Error::NotFound)?;
            return member.go(&in_workspace(&paths::LINK.of(id), workspace));
        }
        opened => opened?,
    };
    let link = statistics.link.clone().ok_or(service::Error::NotFound)?;
    // The link can be edited while its statistics' own database is away.
    let (section, etag) = match Section::load(&member, statistics).await {
        Ok((None, etag)) => return etag.unchanged(),
        Ok((section, etag)) => (section, Some(etag)),
        Err(service::Error::Unavailable(_)) => (None, None),
        Err(refusal) => return Err(refusal.into()),
    };
    let shared = share::get(&pith.store, actor, &subject).await?;
    let title = heading_of(&link);
    let status = link.status(&member.pith.rules);
    let can_edit = link.require_editable().is_ok() && actor.may_change(link.made_by);
    let maker = super::row::makers(&member, std::slice::from_ref(&link)).await?.remove(&link.made_by);
    let check = checks::get(&pith.store, actor, id).await?;
    let style = service::links::qr_style::style(&pith.store, actor, id).await?;
    let list = Fields::parse(query.list.as_bytes()).encode(&FILTERS, &[]);
    let content = move || {
        view! {
            <Back
                to=if list.is_empty() { paths::HOME.into() } else { format!("{}?{list}", paths::HOME) }
                text="All links"
            />
            {head(&link, maker)}
            {why_stopped(&link, status).map(|text| view! { <p class="banner warn">{text}</p> })}
            {broken::panel(&link, &check, can_edit)}
            {damage::panel(&link)}
            {idle::idle_notice(&link)}
            {section.map_or_else(statistics_away, |section| layout(&section))}
            <div id="settings" class="columns">
                <div class="stack">
                    {settings::panels(&link, &check, can_edit)}
                    {aliases::panel(&link, can_edit)}
                    {erase_panel(&link)}
                </div>
                <div class="stack">{qr::panel(&link, style)} {share_panel(&subject, shared)}</div>
            </div>
            {title_watcher([&link])}
        }
    };
    let page = member.render(title, content).await;
    match etag {
        Some(etag) => etag.put_on(page),
        None => page,
    }
}

fn statistics_away() -> AnyView {
    view! {
        <p class="banner warn">"The statistics can’t be shown right now. Clicks are still being counted."</p>
    }
    .into_any()
}

fn head(link: &Link, maker: Option<String>) -> AnyView {
    let (action, class, shape, verb) = match link.deleted_at {
        None => (paths::LINK_TRASH, "button danger", Shape::Trash, "Delete"),
        Some(_) => (paths::LINK_RESTORE, "button primary", Shape::Restore, "Restore"),
    };
    view! {
        <header class="head">
            <div class="about">
                <h1 dir="auto" data-title-of=link.id.to_string()>{heading_of(link)}</h1>
                <div class="line">
                    <ShortLink on=link.domain address=link.address().to_owned() />
                    {status_badge(link)}
                </div>
                <DestinationText destination=link.destination.clone() />
                {lifetime(link, maker)}
            </div>
            <div class="buttons">
                <a class="button" href="#settings">"Settings"</a>
                <a class="button" href="#qr"><Icon shape=Shape::Qr /> "QR code"</a>
                {can_change(link).then(|| view! {
                    <Action to=action.of(link.id) class><Icon shape /> {verb}</Action>
                })}
            </div>
        </header>
    }
    .into_any()
}

fn why_stopped(link: &Link, status: Status) -> Option<&'static str> {
    match status {
        Status::Active | Status::Damaged => None,
        Status::Expired if link.idle_at.is_some() => None,
        Status::Scheduled | Status::Expired if link.controls.fallback.is_some() => {
            Some("Visitors are being sent to the fallback.")
        }
        Status::Scheduled => {
            Some("Visitors are told that this link isn’t open yet. You can already print its QR code.")
        }
        Status::Expired => Some(
            "Visitors are turned away. The link works again if you change its schedule or its click limit.",
        ),
        Status::Blocked => Some(
            "An admin has blocked one of this link’s destinations. It works again if you change that one.",
        ),
        Status::Disabled => Some("An admin has disabled this link. Only an admin can enable it."),
        Status::Deleted => Some(
            "Visitors are told that this link is gone. It leaves the trash 30 days after it was deleted.",
        ),
    }
}

fn lifetime(link: &Link, maker: Option<String>) -> AnyView {
    let imported =
        (link.imported_clicks > 0).then(|| format!(" ({} before import)", grouped(link.imported_clicks)));
    let last_click = link.last_click_at.map(|at| view! { ", most recently " <Age at /> });
    view! {
        <p id="lifetime" class="note" data-live="">
            "Made " <Age at=link.created_at /> {maker.map(|email| format!(" by {email}"))}
            " · " {count(link.clicks, "click")} " in all" {imported}
            {last_click}
        </p>
    }
    .into_any()
}

pub async fn trash(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Trash).await?;
    member.done(Notice { text: format!("Deleted /{}.", link.address()), undo_trash: link.deleted_at }).await
}

pub async fn restore(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Restore).await?;
    member.done(format!("Restored /{}.", link.address())).await
}
