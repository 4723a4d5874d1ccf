use axum::extract::Path;
use leptos::prelude::*;
use service::links::{self, Change, Link, Owned};

use crate::pages::links::{DestinationText, heading_of, listing, status_badge, status_menu};
use crate::ui::{Action, Age, Pager, SearchBox, Table, grouped};
use crate::web::{Member, Rendering, Reply};

pub async fn page(member: Member) -> Reply {
    let page = links::list_everyones(&member.pith, &member.actor, listing(&member.query)?).await?;
    let content = move || {
        let rows = page.items.into_iter().map(row).collect();
        view! {
            {super::tabs()}
            <SearchBox label="Words, short link or email">{status_menu()}</SearchBox>
            <Table headings=&["Link", "Owner", "Clicks", "Made"] rows empty="No links match." />
            <Pager next_cursor=page.next_cursor />
        }
    };
    member.render("All links", content).await
}

fn row(Owned { link, owner }: Owned) -> AnyView {
    view! {
        <tr>
            {link_cell(&link, link.address())}
            <td>{owner.map(owner_link)}</td>
            <td data-label="Clicks">{grouped(link.clicks)}</td>
            <td><Age at=link.created_at /></td>
            <td class="actions">{switch(&link)}</td>
        </tr>
    }
    .into_any()
}

/// Nothing here can be clicked: an admin looking into abuse shouldn't be one slip from visiting it.
pub fn link_cell(link: &Link, address: &str) -> AnyView {
    view! {
        <th scope="row" class="about">
            <div class="line"><span class="title">"/" <bdi>{address.to_owned()}</bdi></span> {status_badge(link)}</div>
            <span class="destination" dir="auto">{heading_of(link)}</span>
            <DestinationText destination=link.destination.clone() />
        </th>
    }
    .into_any()
}

/// Leads to all of one user's links.
pub fn owner_link(email: String) -> AnyView {
    let href =
        Rendering::read(|page| format!("/app/admin/links?{}", page.query.encode(&[], &[("q", &email)])));
    view! { <a href=href>{email}</a> }.into_any()
}

pub fn switch(link: &Link) -> AnyView {
    let verb = if link.is_disabled() { "Enable" } else { "Disable" };
    let to = format!("/app/admin/links/{}/{}", link.id, verb.to_lowercase());
    view! { <Action to label=format!("{verb} {}", link.address()) class="quiet">{verb}</Action> }.into_any()
}

pub async fn disable(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith, &member.actor, id.parse()?, Change::Disable).await?;
    member.done(format!("Disabled /{}.", link.address())).await
}

pub async fn enable(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith, &member.actor, id.parse()?, Change::Enable).await?;
    member.done(format!("Enabled /{}.", link.address())).await
}
