//! An admin's own blocks, exceptions and allowlist.

use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::TableQuery;
use service::features::moderation::destinations::{self, Impact, Kind, Rule};

use super::tabs::tabs;
use super::{pasting, try_it};
use crate::paths;
use crate::ui::{Action, Age, Fold, Form, Menu, Pager, Panel, SearchBox, Table, count, grouped, options};
use crate::web::{Member, Parsed, Reply, parse_id, with_query};

#[derive(Deserialize)]
struct SearchBlocks {
    kind: Parsed<Option<Kind>>,
    search: TableQuery,
}

pub async fn page(member: Member) -> Reply {
    let query: SearchBlocks = member.query.read();
    let page =
        destinations::list(&member.pith.store, &member.actor, query.kind.get()?, &query.search).await?;
    let verdict = try_it::verdict(&member)?;
    let kinds = options([
        ("", "All entries"),
        ("block", "Blocks"),
        ("exception", "Exceptions"),
        ("allowed", "Allowlist"),
    ]);
    let content = move || {
        view! {
            {tabs()}
            {try_it::panel(verdict)}
            <Panel
                title="Block destinations"
                about="A block covers subdomains, or with a path only what lies under it. It stops existing \
                       links at once, and removing it brings them back."
            >
                {form(paths::ADMIN_BLOCKS_PREVIEW, "Domains or URL prefixes to block", "See what it stops")}
                <Fold summary="Exceptions" action=paths::ADMIN_BLOCKS_EXCEPT>
                    <p class="note">"An exception beats every list, and any wider block."</p>
                    {form(paths::ADMIN_BLOCKS_EXCEPT, "Domains or URL prefixes to except", "Add exceptions")}
                </Fold>
                <Fold summary="Allowlist" action=paths::ADMIN_BLOCKS_ALLOW>
                    <p class="note">
                        "While it has any entry, new destinations must be under one. Existing links go on \
                         working."
                    </p>
                    {allow_form()}
                </Fold>
            </Panel>
            <SearchBox label="Search destinations">
                <Menu name="kind" label="Kind" options=kinds label_unseen=true />
            </SearchBox>
            <Table
                headings=&["Destination", "Rule", "Added"]
                rows=page.items.into_iter().map(row).collect()
                empty="Nothing is blocked here yet."
            />
            <Pager next_cursor=page.next_cursor />
            {see_stopped()}
        }
    };
    member.render("Blocks", content).await
}

fn form(action: &'static str, label: &'static str, button: &'static str) -> AnyView {
    view! {
        <Form action>
            {pasting::field("domains", label)}
            <div class="buttons"><button class="button">{button}</button></div>
        </Form>
    }
    .into_any()
}

fn allow_form() -> AnyView {
    form(paths::ADMIN_BLOCKS_ALLOW, "Domains or URL prefixes to allow", "Add to the allowlist")
}

fn row(Rule { id, place, kind, created_at }: Rule) -> AnyView {
    let (class, name) = match kind {
        Kind::Block => ("badge bad", "Blocked"),
        Kind::Exception => ("badge", "Exception"),
        Kind::Allowed => ("badge good", "Allowed"),
    };
    view! {
        <tr>
            <th scope="row">{place.clone()}</th>
            <td><span class=class>{name}</span></td>
            <td><Age at=created_at /></td>
            <td class="actions">
                <Action to=paths::ADMIN_BLOCK_REMOVE.of(id) label=format!("Remove {place}") class="quiet">
                    "Remove"
                </Action>
            </td>
        </tr>
    }
    .into_any()
}

#[derive(Deserialize)]
struct PasteDestinations {
    domains: String,
}

pub async fn preview(member: Member) -> Reply {
    let form: PasteDestinations = member.form.read();
    let impact = destinations::preview(&member.pith.link_store, &member.actor, &form.domains).await?;
    let list = impact.entries.join("\n");
    let summary = match impact.entries.len() {
        1 => would_stop("This block", &impact),
        blocks => would_stop(&format!("These {}", count(blocks, "block")), &impact),
    };
    let content = move || {
        view! {
            {tabs()}
            <section class="card stack">
                <h2>{summary}</h2>
                <Form action=paths::ADMIN_BLOCKS page=paths::ADMIN_BLOCKS>
                    <textarea name="domains" rows="4" aria-label="What will be blocked" readonly>
                        {list}
                    </textarea>
                    <div class="buttons">
                        <button class="button primary">"Block"</button>
                        <a href=paths::ADMIN_BLOCKS>"Cancel"</a>
                    </div>
                </Form>
            </section>
            {newest_stopped(impact)}
        }
    };
    member.render("Before you block", content).await
}

pub fn would_stop(subject: &str, Impact { links, out_of, .. }: &Impact) -> String {
    let among =
        |seen| format!(" among the newest {}. There was no time to look at the rest", grouped(seen as i64));
    format!("{subject} would stop {}{}.", count(*links, "link"), out_of.map(among).unwrap_or_default())
}

pub fn see_stopped() -> AnyView {
    let href = with_query(paths::ADMIN_LINKS, &[("status", "blocked")]);
    view! { <p><a href=href>"See the links that are stopped"</a></p> }.into_any()
}

pub fn newest_stopped(impact: Impact) -> AnyView {
    let rows = impact.newest.into_iter().map(stopped).collect();
    view! { <Table headings=&["The newest of them", "Owner"] rows /> }.into_any()
}

fn stopped(service::links::LinkWithOwner { link, owner, .. }: service::links::LinkWithOwner) -> AnyView {
    view! {
        <tr>
            {super::links::link_cell(&link, link.address())}
            <td>{owner}</td>
            <td></td>
        </tr>
    }
    .into_any()
}

pub async fn add(member: Member, kind: Kind) -> Reply {
    let form: PasteDestinations = member.form.read();
    let added = destinations::add_pasted(&member.pith.rules, &member.actor, kind, &form.domains).await?;
    member.done(pasting::summary(added, "destination")).await
}

pub async fn remove(member: Member, Path(id): Path<String>) -> Reply {
    destinations::remove(&member.pith.rules, &member.actor, None, parse_id(&id)?).await?;
    member.done("The entry is removed.").await
}
