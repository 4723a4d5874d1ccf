use std::collections::HashMap;

use leptos::prelude::*;
use service::AccountId;
use service::links::{self, Link};
use service::statistics::TREND_DAYS;

use super::filter::tab_address;
use crate::pages::stats::trend;
use crate::paths;
use crate::ui::{
    Action, Age, DestinationText, FILTERS, Icon, Rendering, Shape, ShortLink, can_change, count, heading_of,
    status_badge,
};
use crate::web::{Member, with_query};

pub fn row(link: &Link, days: [i64; TREND_DAYS], maker: Option<&String>) -> AnyView {
    let id = link.id.to_string();

    let address = link.address().to_owned();
    let is_ticked = Rendering::read(|page| {
        page.submitted.as_ref().is_some_and(|sent| sent.fields.all("id").any(|it| it == id))
    });
    let list = Rendering::read(|here| here.query.encode(&FILTERS, &[]));
    let [opened, qr_page] = [paths::LINK, paths::LINK_QR_PAGE].map(|tab| tab_address(tab, link.id, &list));
    let (action, verb, shape) = match link.deleted_at {
        None => (paths::LINK_TRASH.of(link.id), "Delete", Shape::Trash),
        Some(_) => (paths::LINK_RESTORE.of(link.id), "Restore", Shape::Restore),
    };
    view! {
        <li class="link">
            <label class="tick">
                <input
                    type="checkbox"
                    form="bulk"
                    name="id"
                    value=id.clone()
                    checked=is_ticked
                    aria-label=format!("Select {address}")
                />
            </label>
            <div class="about">
                <div class="line">
                    <a class="title" href=opened.clone() dir="auto" data-title-of=id>{heading_of(link)}</a>
                    {status_badge(link)}
                </div>
                <div class="line wraps">
                    <ShortLink on=link.domain address=address.clone() />
                    <DestinationText destination=link.destination.clone() />
                    {maker.map(|email| view! { <span class="note maker">"by " {email.clone()}</span> })}
                </div>
                {(!link.tags.is_empty()).then(|| view! {
                    <div class="tags">{link.tags.iter().map(|name| tag(name)).collect_view()}</div>
                })}
            </div>
            <div class="side">
                <Age at=link.created_at />
                <a class="clicks" href=opened.clone()>{trend(days)} {count(link.clicks, "click")}</a>
                <a
                    class="quiet"
                    href=qr_page
                    title="QR code"
                    aria-label=format!("QR code of {address}")
                >
                    <Icon shape=Shape::Qr />
                </a>
                {can_change(link).then(|| view! {
                    <Action to=action label=format!("{verb} {address}") class="quiet"><Icon shape /></Action>
                })}
            </div>
        </li>
    }
    .into_any()
}

fn tag(name: &str) -> AnyView {
    let href = with_query(paths::HOME, &[("tag", name)]);
    view! { <a class="badge" href=href dir="auto">{name.to_owned()}</a> }.into_any()
}

/// In a personal workspace, there is no need to say.
pub async fn makers(member: &Member, links: &[Link]) -> service::Result<HashMap<AccountId, String>> {
    match member.team_name() {
        Some(_) => links::makers(&member.pith.store, &member.actor, links).await,
        None => Ok(HashMap::new()),
    }
}
