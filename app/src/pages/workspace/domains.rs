use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::domains::app_files::AppFiles;
use service::domains::{self, Domain, Landings, Record};
use service::features::certificates::{self, Status};
use service::features::deletion;
use service::{Role, WorkspaceId};

use super::app_links;
use super::certificate::certificate_status;
use crate::pages::settings_tabs::tabs;
use crate::paths;
use crate::ui::{Action, Field, Fold, Form, Menu, Panel, copyable, has_role, other_workspaces};
use crate::web::{Edited, Member, Parsed, Reply};

pub async fn page(member: Member) -> Reply {
    let all = domains::list(&member.pith.store, &member.actor).await?;
    let statuses = certificates::of_workspace(&member.pith.certificates, &member.actor).await?;
    let hint = format!(
        "Point its DNS at {}, with a CNAME record or the same A record.",
        member.pith.store.link_settings().base_url.host()
    );
    let content = move || {
        let adding = has_role(Role::Owner).then(|| {
            view! {
                <Panel
                    title="Add a domain"
                    about="Your links can then be on a name of your own, with aliases of its own."
                >
                    <Form action=paths::DOMAINS class="beside">
                        <Field name="host" label="Domain" placeholder="go.example.com" required=true />
                        <button class="button primary">"Add"</button>
                    </Form>
                    <p class="note">{hint}</p>
                </Panel>
            }
        });
        let none = (all.is_empty() && adding.is_none())
            .then(|| view! { <p class="card empty">"This workspace has no domains of its own."</p> });
        let cards = all.into_iter().map(|domain| {
            let status = statuses.iter().find(|status| status.host == domain.host).cloned();
            card(domain, status)
        });
        view! { {tabs()} {cards.collect_view()} {none} {adding} }
    };
    member.render("Domains", content).await
}

fn card(Domain { host, record, is_refused, landings, app_files }: Domain, status: Option<Status>) -> AnyView {
    let is_owner = has_role(Role::Owner);
    let (class, state) = match record {
        Some(_) if is_refused => ("badge bad", "Refused by an admin"),
        Some(_) => ("badge warn", "Not yet proved"),
        None => ("badge good", "In use"),
    };
    let remove = is_owner.then(|| {
        view! {
            <Action to=paths::DOMAIN_REMOVE.of(&host) label=format!("Remove {host}") class="quiet">
                "Remove"
            </Action>
        }
    });
    let body = is_owner.then(|| {
        record.map_or_else(|| settings(&host, landings, app_files), |record| proof(&host, record, is_refused))
    });
    view! {
        <section class="card stack">
            <header class="head">
                <h2>{domain::readable_host(&host)} " " <span class=class>{state}</span></h2>
                <span class="actions">{remove}</span>
            </header>
            {status.map(|status| certificate_status(status, is_owner))}
            {body}
        </section>
    }
    .into_any()
}

fn proof(host: &str, Record { name, value }: Record, is_refused: bool) -> AnyView {
    let verify = paths::DOMAIN_VERIFY.of(host);
    let advice = match is_refused {
        true => "An admin has declined to approve it. You can still prove it with this TXT record.",
        false => "Add this TXT record where the domain’s DNS is kept, or ask an admin to approve it.",
    };
    view! {
        <p>{advice}</p>
        <dl class="record">{copyable("Name", name)} {copyable("Value", value)}</dl>
        <div class="buttons"><Action to=verify class="button primary">"Check now"</Action></div>
    }
    .into_any()
}

fn settings(host: &str, landings: Landings, app_files: AppFiles) -> AnyView {
    let targets = other_workspaces(Role::Owner);
    let moving = paths::DOMAIN_MOVE.of(host);
    let saving = paths::DOMAIN_LANDINGS.of(host);
    let hand_over = (!targets.is_empty()).then(|| {
        view! {
            <Fold summary="Give it to another workspace" action=moving.clone()>
                <Form action=moving class="beside">
                    <Menu name="to" label="Workspace" options=targets />
                    <button class="button">"Move"</button>
                </Form>
                <p class="note">
                    "Its links stay where they are, and go on working. Move them from the list of links."
                </p>
            </Fold>
        }
    });
    view! {
        <Form action=saving class="pairs" edits=true>{landing_fields(landings)}</Form>
        {app_links::fold(paths::DOMAIN_APPS.of(host), app_files)}
        {hand_over}
    }
    .into_any()
}

pub fn landing_fields(Landings { root, not_found }: Landings) -> AnyView {
    view! {
        <Field
            name="root_url"
            label="The root leads to"
            value=root.unwrap_or_default()
            placeholder="Optional"
        />
        <Field
            name="not_found_url"
            label="An unknown address leads to"
            value=not_found.unwrap_or_default()
            placeholder="Optional"
        />
        <button class="button">"Save"</button>
    }
    .into_any()
}

#[derive(Deserialize)]
pub struct SetLandings {
    root_url: Edited,
    not_found_url: Edited,
}

impl SetLandings {
    /// Both are written, so one that was left alone is given as it stands.
    pub fn edit(&self, now: Landings) -> service::Result<Landings> {
        let root = self.root_url.change(now.root.as_deref().unwrap_or_default())?;
        let not_found = self.not_found_url.change(now.not_found.as_deref().unwrap_or_default())?;
        Ok(Landings { root: root.or(now.root), not_found: not_found.or(now.not_found) })
    }
}

#[derive(Deserialize)]
struct AddDomain {
    host: String,
}

pub async fn add(member: Member) -> Reply {
    let form: AddDomain = member.form.read();
    let domain = domains::add(&member.pith.domains, &member.actor, &form.host).await?;
    member
        .done(if domain.record.is_some() {
            "Now prove that the domain is yours."
        } else {
            "The domain is added, and you can make links on it."
        })
        .await
}

pub async fn verify(member: Member, Path(host): Path<String>) -> Reply {
    domains::verify(&member.pith.domains, &member.actor, &host).await?;
    member.done("The domain is proved, and you can make links on it.").await
}

pub async fn set_landings(member: Member, Path(host): Path<String>) -> Reply {
    let form: SetLandings = member.form.read();
    let now = domains::get(&member.pith.store, &member.actor, &host).await?.landings;
    domains::set_landings(&member.pith.domains, &member.actor, Some(&host), form.edit(now)?).await?;
    member.done("Saved.").await
}

#[derive(Deserialize)]
struct MoveDomain {
    to: Parsed<Option<i64>>,
}

pub async fn hand_over(member: Member, Path(host): Path<String>) -> Reply {
    let form: MoveDomain = member.form.read();
    domains::hand_over(
        &member.pith.domains,
        &member.actor,
        &host,
        WorkspaceId(form.to.get()?.unwrap_or_default()),
    )
    .await?;
    member.done("The domain is moved.").await
}

pub async fn remove(member: Member, Path(host): Path<String>) -> Reply {
    deletion::remove_domain(&member.pith.domains, &member.actor, &host).await?;
    member.done("The domain is removed.").await
}
