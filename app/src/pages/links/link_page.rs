//! What all of a link's tabs have in common: the link, its head and what is wrong with it.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use service::Error;
use service::features::checks::{self, Check};
use service::links::{self, Link, Status};

use super::filter::tab_address;
use super::{broken, damage, idle};
use crate::paths;
use crate::paths::Pattern;
use crate::ui::{
    Action, Age, Back, DestinationText, FILTERS, ShortLink, can_change, count, grouped, heading_of,
    status_badge, tab_bar, title_watcher,
};
use crate::web::{Failure, Fields, Member, Reply, Site, in_workspace};

pub struct LinkPage {
    pub member: Member,
    pub link: Link,
    pub check: Check,
    pub can_edit: bool,
    maker: Option<String>,
}

impl FromRequestParts<Site> for LinkPage {
    type Rejection = Response;

    async fn from_request_parts(head: &mut Parts, site: &Site) -> Result<Self, Response> {
        let member = Member::from_request_parts(head, site).await?;
        let Path(id) =
            Path::<String>::from_request_parts(head, site).await.map_err(IntoResponse::into_response)?;
        let (store, actor) = (&member.pith.store, &member.actor);
        let fail = |error| Failure(error).into_response();
        let id = id.parse().map_err(fail)?;
        match links::get(store, actor, id).await {
            // A teammate may have sent its address.
            Err(Error::NotFound) => match links::workspace_holding(store, actor, id).await.map_err(fail)? {
                Some(workspace) => Err(member.go(&in_workspace(head.uri.path(), workspace)).into_response()),
                None => Err(fail(Error::NotFound)),
            },
            link => Self::of(member, link.map_err(fail)?).await.map_err(fail),
        }
    }
}

impl LinkPage {
    async fn of(member: Member, link: Link) -> service::Result<Self> {
        Ok(Self {
            can_edit: link.require_editable().is_ok() && member.actor.may_change(link.made_by),
            maker: super::row::makers(&member, std::slice::from_ref(&link)).await?.remove(&link.made_by),
            check: checks::get(&member.pith.store, &member.actor, link.id).await?,
            member,
            link,
        })
    }

    /// `tab` is the path of the one that is open.
    pub async fn render(
        &self,
        tab: Pattern,
        content: impl FnOnce(&Link) -> AnyView + Send + 'static,
    ) -> Reply {
        let (link, check, maker) = (self.link.clone(), self.check.clone(), self.maker.clone());
        let can_edit = self.can_edit;
        let status = link.status(&self.member.pith.rules);
        // The query of the list that led here.
        let list = Fields::parse(self.member.query.text("list").as_bytes()).encode(&FILTERS, &[]);
        let name = TABS.iter().find(|(path, _)| *path == tab).map_or("", |(_, name)| name);
        let title = format!("{} · {name}", heading_of(&link));
        let page = move || {
            let href = |path: Pattern| tab_address(path, link.id, &list);
            let back = if list.is_empty() { paths::HOME.into() } else { format!("{}?{list}", paths::HOME) };
            view! {
                <Back to=back text="All links" />
                {head(&link, maker, href(paths::LINK_QR_PAGE))}
                {why_stopped(&link, status).map(|text| stopped_banner(&link, text))}
                {broken::panel(&link, &check, can_edit)}
                {damage::panel(&link)}
                {idle::idle_notice(&link)}
                {tab_bar("This link", TABS.map(|(path, name)| (href(path), name, path == tab)))}
                {content(&link)}
                {title_watcher([&link])}
            }
        };
        self.member.render(title, page).await
    }
}

const TABS: [(Pattern, &str); 4] = [
    (paths::LINK, "Statistics"),
    (paths::LINK_SETTINGS, "Settings"),
    (paths::LINK_QR_PAGE, "QR code"),
    (paths::LINK_HISTORY, "History"),
];

fn head(link: &Link, maker: Option<String>, qr_page: String) -> AnyView {
    let image = format!("{}?format=svg", paths::LINK_QR.of(link.id));
    view! {
        <header class="head of-link">
            <div class="about">
                <h1 dir="auto" data-title-of=link.id.to_string()>{heading_of(link)}</h1>
                <div class="line">
                    <ShortLink on=link.domain address=link.address().to_owned() prominent=true />
                    {status_badge(link)}
                </div>
                <DestinationText destination=link.destination.clone() />
                {lifetime(link, maker)}
            </div>
            <a href=qr_page>
                <img class="qr" src=image width="104" height="104" alt="Print or download it" />
            </a>
        </header>
    }
    .into_any()
}

fn stopped_banner(link: &Link, text: &'static str) -> AnyView {
    let to = paths::LINK_RESTORE.of(link.id);
    let can_restore = link.deleted_at.is_some() && can_change(link);
    view! {
        <div class="banner warn">
            <p>{text}</p>
            {can_restore.then(|| view! { <Action to class="quiet strong">"Restore"</Action> })}
        </div>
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
