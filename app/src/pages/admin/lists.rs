use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::Error;
use service::features::moderation::lists::{self, Draft, List, Loaded};

use super::blocks::{newest_stopped, see_stopped, would_stop};
use super::tabs::tabs;
use crate::paths::{self, Pattern};
use crate::ui::{Action, Age, Field, Form, Panel, Table, count, grouped};
use crate::web::{Member, Reply, parse_id};

pub async fn page(member: Member) -> Reply {
    let all = lists::list(&member.pith.store, &member.actor).await?;
    let drafts = lists::drafts(&member.pith.store, &member.actor).await?;
    let content = move || {
        view! {
            {tabs()}
            {drafts.into_iter().map(draft).collect_view()}
            <p class="muted">
                "A list is a hosts file, or has a domain or an address on each line. A line with a path \
                 blocks only that prefix. Your "
                <a href=paths::ADMIN_BLOCKS>"exceptions"</a> " beat every list."
            </p>
            <Table
                headings=&["List", "Entries", "Loaded"]
                rows=all.into_iter().map(row).collect()
                empty="No lists yet."
            />
            <div class="pairs">
                <Panel
                    title="Subscribe"
                    about="It is read again every six hours. If that fails, the old entries stay."
                >
                    <Form action=paths::ADMIN_LISTS_SUBSCRIBE>
                        <Field name="url" label="The list’s address" required=true />
                        <div class="buttons"><button class="button">"Subscribe"</button></div>
                    </Form>
                </Panel>
                <Panel title="Load a file" about="It replaces a list of the same name.">
                    <Form action=paths::ADMIN_LISTS_UPLOAD has_files=true>
                        <Field name="name" label="Name" required=true />
                        <Field
                            name="file"
                            label="File"
                            kind="file"
                            hint="Up to 128 MiB, and 2,000,000 entries."
                            required=true
                        />
                        <div class="buttons"><button class="button">"Load"</button></div>
                    </Form>
                </Panel>
            </div>
            {see_stopped()}
        }
    };
    member.render("Block lists", content).await
}

fn draft(Draft { id, name, entries, impact }: Draft) -> AnyView {
    let about = format!("It names {}, and blocks nothing until you apply it.", count(entries, "destination"));
    view! {
        <section class="card stack">
            <h2>{would_stop(&format!("“{name}”"), &impact)}</h2>
            <p class="muted">{about}</p>
            <div class="buttons">
                <Action to=paths::ADMIN_DRAFT_APPLY.of(id) class="button primary">"Apply the list"</Action>
                <Action to=paths::ADMIN_DRAFT_DISCARD.of(id)>"Discard"</Action>
            </div>
        </section>
        {newest_stopped(impact)}
    }
    .into_any()
}

fn row(List { id, name, url, entries, loaded_at, tried_at, fault, .. }: List) -> AnyView {
    let action = |path: Pattern, verb: &'static str| {
        view! { <Action to=path.of(id) label=format!("{verb} {name}") class="quiet">{verb}</Action> }
    };
    view! {
        <tr>
            <th scope="row">
                <bdi>{name.clone()}</bdi>
                {fault.map(|fault| view! {
                    <p class="note bad">"Tried " <Age at=tried_at /> ". " {fault}</p>
                })}
            </th>
            <td data-label="Entries">{grouped(entries)}</td>
            <td data-label="Loaded"><Age at=loaded_at /></td>
            <td class="actions">
                {url.map(|_| action(paths::ADMIN_LIST_REFRESH, "Refresh"))}
                {action(paths::ADMIN_LIST_REMOVE, "Remove")}
            </td>
        </tr>
    }
    .into_any()
}

async fn report_applied(member: &Member, list: List) -> Reply {
    let skipped = (list.skipped > 0).then(|| format!(" {} couldn’t be read.", count(list.skipped, "line")));
    member
        .done(format!(
            "The list blocks {}.{}",
            count(list.entries, "destination"),
            skipped.unwrap_or_default()
        ))
        .await
}

async fn report_loaded(member: &Member, outcome: Loaded) -> Reply {
    match outcome {
        Loaded::Applied(list) => report_applied(member, list).await,
        Loaded::Waiting => member.go(paths::ADMIN_LISTS),
    }
}

#[derive(Deserialize)]
struct Subscribe {
    url: String,
}

pub async fn subscribe(member: Member) -> Reply {
    let form: Subscribe = member.form.read();
    report_loaded(&member, lists::subscribe(&member.pith.block_lists, &member.actor, &form.url).await?).await
}

#[derive(Deserialize)]
struct UploadList {
    name: String,
}

pub async fn upload(member: Member) -> Reply {
    let form: UploadList = member.form.read();
    let (_, file) = member.form.spooled().ok_or_else(|| Error::invalid("file", "Choose a file."))?;
    report_loaded(&member, lists::upload(&member.pith.block_lists, &member.actor, &form.name, file).await?)
        .await
}

pub async fn apply(member: Member, Path(id): Path<String>) -> Reply {
    report_applied(&member, lists::apply(&member.pith.block_lists, &member.actor, parse_id(&id)?).await?)
        .await
}

pub async fn discard(member: Member, Path(id): Path<String>) -> Reply {
    lists::discard(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    member.done("The list is discarded, and has blocked nothing.").await
}

pub async fn refresh(member: Member, Path(id): Path<String>) -> Reply {
    let list = lists::refresh(&member.pith.block_lists, &member.actor, parse_id(&id)?).await?;
    match &list.fault {
        Some(fault) => Err(Error::Refused(format!("{fault} The old entries stay.")).into()),
        None => report_applied(&member, list).await,
    }
}

pub async fn remove(member: Member, Path(id): Path<String>) -> Reply {
    lists::remove(&member.pith.rules, &member.actor, parse_id(&id)?).await?;
    member.done("The list is removed.").await
}
