use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::Error;
use service::features::moderation::takedowns;
use service::links::{self, Change, Link, LinkWithOwner, Status};

use super::link_filter::SearchAllLinks;
use super::tabs::tabs;
use crate::pages::links::status_menu;
use crate::paths;
use crate::ui::{
    Action, Age, DestinationText, Field, Fold, Pager, Rendering, Table, ZoneField, alert_banner, grouped,
    heading_of, own_zone, search_field, status_badge, zone_list,
};
use crate::web::{Edited, Member, Reply, with_query};

pub async fn page(member: Member) -> Reply {
    let query: SearchAllLinks = member.query.read();
    let pith = &member.pith;
    let actor = &member.actor;
    let find = async {
        let mut listing = query.listing()?;
        let newest = links::newest(&pith.store, actor).await?;
        listing.filter.up_to = newest;
        let matches = takedowns::preview(&pith.link_store, actor, listing.filter.clone()).await?;
        Ok::<_, Error>((links::list_everyones(&pith.link_store, actor, listing).await?, matches.zip(newest)))
    };
    // A slip in the filter mustn't lose the rest of it.
    let found = match find.await {
        Err(error) if matches!(error.field(), None | Some("q")) || !actor.is_admin() => {
            return Err(error.into());
        }
        found => found,
    };
    let content = move || {
        let results = match found {
            Ok((page, matches)) => view! {
                {matches.and_then(|(matches, newest)| super::takedowns::offer(matches, newest))}
                <Table
                    headings=&["Link", "Owner", "Clicks", "Made"]
                    rows=page.items.into_iter().map(row).collect()
                    empty="Nobody has made a link yet."
                />
                <Pager next_cursor=page.next_cursor />
            }
            .into_any(),
            Err(refusal) => alert_banner(refusal.to_string()),
        };
        view! {
            {tabs()}
            {filter_form()}
            {results}
            <p><a href=paths::ADMIN_TAKEDOWNS>"See past takedowns"</a></p>
        }
    };
    member.render("All links", content).await
}

fn filter_form() -> AnyView {
    let query: SearchAllLinks = Rendering::read(|page| page.query.read());
    let (search, refusal) = search_field("Words, short link or part of an email");
    let host = query.host.text().to_owned();
    let owner = query.owner.text().to_owned();
    let days = query.account_days.text().to_owned();
    let from = query.from.text().to_owned();
    let until = query.until.text().to_owned();
    let is_open = [&host, &owner, &days, &from, &until].iter().any(|it| !it.is_empty());
    let has_times = !(from.is_empty() && until.is_empty());
    let zone = query.zone.get().ok().flatten().unwrap_or_else(own_zone);
    view! {
        <form class="stack instant" role="search" action=paths::ADMIN_LINKS>
            <div class="filters">{search} {status_menu()}</div>
            {refusal}
            <Fold summary="Filter by destination, owner, account age or time" open=is_open>
                <div class="thirds">
                    <Field
                        name="host"
                        label="Destination host"
                        value=host
                        placeholder="With its subdomains"
                    />
                    <Field name="owner" label="Owner’s email" value=owner />
                    <Field name="account_days" label="Account age, at most (days)" value=days />
                    <Field name="from" label="Made from" kind="datetime-local" value=from />
                    <Field name="until" label="Made until" kind="datetime-local" value=until />
                    <ZoneField zone is_in_use=has_times />
                </div>
                <div class="buttons"><button class="button">"Filter"</button></div>
            </Fold>
        </form>
        {zone_list()}
    }
    .into_any()
}

pub fn row(LinkWithOwner { link, owner, workspace }: LinkWithOwner) -> AnyView {
    view! {
        <tr>
            {link_cell(&link, link.address())}
            <td>
                {owner.map(owner_link)}
                {workspace.map(|name| view! { " " <bdi class="badge">{name}</bdi> })}
            </td>
            <td data-label="Clicks">{grouped(link.clicks)}</td>
            <td><Age at=link.created_at /></td>
            <td class="actions">{enable_or_disable(&link)}</td>
        </tr>
    }
    .into_any()
}

/// Nothing here can be clicked: an admin looking into abuse shouldn't be one slip from visiting it.
pub fn link_cell(link: &Link, address: &str) -> AnyView {
    view! { <th scope="row" class="about">{about(link, address)}</th> }.into_any()
}

pub fn about(link: &Link, address: &str) -> AnyView {
    let host = (link.domain != Default::default()).then(|| {
        Rendering::read(|page| domain::readable_host(link.domain.base_url(&page.pith.domains).host()))
    });
    view! {
        <div class="line">
            <span class="title">{host} "/" <bdi>{address.to_owned()}</bdi></span>
            {status_badge(link)}
        </div>
        <span class="destination" dir="auto">{heading_of(link)}</span>
        {link.destinations().map(|it| view! { <DestinationText destination=it.clone() /> }).collect_view()}
    }
    .into_any()
}

/// Leads to all of one user's links.
pub fn owner_link(email: String) -> AnyView {
    let owner = email.split(' ').next().unwrap_or_default();
    let href = with_query(paths::ADMIN_LINKS, &[("owner", owner)]);
    view! { <a href=href>{email}</a> }.into_any()
}

pub fn enable_or_disable(link: &Link) -> AnyView {
    let (verb, path) = if link.is_disabled() {
        ("Enable", paths::ADMIN_LINK_ENABLE)
    } else {
        ("Disable", paths::ADMIN_LINK_DISABLE)
    };
    let to = path.of(link.id);
    let label = format!("{verb} {}", link.address());
    view! { <Action to label seen=link.updated_at.0.to_string() class="quiet">{verb}</Action> }.into_any()
}

pub async fn disable(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Disable).await?;
    member.done(format!("Disabled /{}.", link.address())).await
}

#[derive(Deserialize)]
struct EnableLink {
    state: Edited,
}

pub async fn enable(member: Member, Path(id): Path<String>) -> Reply {
    let form: EnableLink = member.form.read();
    let shown = form.state.shown().and_then(|at| at.parse().ok()).map(service::Time);
    let link =
        links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Enable(shown)).await?;
    let stop = match link.status(&member.pith.rules) {
        Status::Active | Status::Disabled => "",
        Status::Blocked => " A block on its destination still stops it.",
        Status::Deleted => " It is still in its owner’s trash.",
        Status::Expired => " It has expired, so it still turns visitors away.",
        Status::Scheduled => " Its start is still to come.",
        Status::Damaged => " It is damaged, so it leads nowhere until its owner mends it.",
    };
    member.done(format!("Enabled /{}.{stop}", link.address())).await
}
