//! The nodes, the servers that they use, and the regions that links are placed in.

use leptos::prelude::*;
use serde::Deserialize;
use service::Time;
use service::features::backup;
use service::features::machines::nodes::{self, Node};
use service::features::machines::regions;
use service::storage::Part;
use service::storage::shards::regions::Regions;

use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, Field, Form, Menu, Panel, Pressed, Table, grouped};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let (nodes, parts) = nodes::list(&member.pith.nodes, &member.actor).await?;
    let regions = regions::list(&member.pith.store, &member.actor)?;
    let now = member.pith.store.now();
    let failures =
        service::features::machines::jobs::failures(&member.pith.store, &member.pith.jobs, &member.actor)
            .await?;
    let last_backup = backup::last(&member.pith.backups, &member.actor).await?;
    let schedule = member.pith.backups.schedule.clone();
    let content = move || {
        let advice = nodes.iter().any(|node| node.is_silent(now)).then(|| {
            view! {
                <p class="banner warn">
                    <span>
                        "A silent node may have clicks in its journal. Start it again, or run "
                        <code>"pith journal drain"</code>
                        " on its data folder. Forget it only if that folder is lost."
                    </span>
                </p>
            }
        });
        let rows = nodes.into_iter().enumerate().map(|(place, it)| node(it, place == 0, now)).collect();
        let parts = (!parts.is_empty()).then(|| {
            view! {
                <h2>"Other servers, as this node sees them"</h2>
                <ul class="card rows parts">{parts.into_iter().map(part).collect_view()}</ul>
            }
        });
        view! {
            {tabs()}
            {advice}
            {super::jobs::table(failures)}
            <Table headings=&["Node", "Seen", "Clicks waiting", "Behind on edits"] rows />
            {super::backups::panel(&schedule, last_backup)}
            {parts}
            {(!regions.names.is_empty()).then(|| regions_panel(regions))}
        }
    };
    member.render("Machines", content).await
}

fn node(node: Node, is_this: bool, now: Time) -> AnyView {
    let seconds = |ms: i64| format!("{:.1} s", ms as f64 / 1_000.0);
    let backlog = match node.backlog_bytes {
        0 => "None".into(),
        bytes => format!("{} kB, for {}", grouped((bytes + 999) / 1_000), seconds(node.backlog_ms)),
    };
    let forget = node.is_silent(now).then(|| {
        let value = node.id.clone();
        let label = format!("Forget {}", node.name);
        view! { <Action to=paths::ADMIN_MACHINES_FORGET value label class="quiet">"Forget"</Action> }
    });
    let about = [Some(format!("Pith {}", node.version)), node.region, is_this.then(|| "this node".into())];
    view! {
        <tr>
            <th scope="row" class="about">
                {node.name} " "
                {forget.is_some().then(|| view! { <span class="badge bad">"Silent"</span> })}
                <span class="destination">{about.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</span>
            </th>
            <td data-label="Seen"><Age at=node.seen_at /></td>
            <td data-label="Clicks waiting:">{backlog}</td>
            <td data-label="Behind on edits:">{seconds(node.lag_ms)}</td>
            <td class="actions">{forget}</td>
        </tr>
    }
    .into_any()
}

fn part(Part { role, name, state }: Part) -> AnyView {
    let (class, text) = state
        .map_or_else(|why| ("note bad", format!("Not in use: {why}")), |()| ("note good", "In use".into()));
    view! {
        <li>
            <p><strong>{role}</strong> " " {name}</p>
            <p class=class>{text}</p>
        </li>
    }
    .into_any()
}

fn regions_panel(Regions { names, domains }: Regions) -> AnyView {
    let row = |(domain, region): (String, String)| {
        let value = domain.clone();
        let label = format!("Remove {domain}");
        view! {
            <tr>
                <th scope="row">{domain}</th>
                <td>{region}</td>
                <td class="actions">
                    <Action to=paths::ADMIN_REGIONS_REMOVE value label class="quiet">"Remove"</Action>
                </td>
            </tr>
        }
        .into_any()
    };
    let options = names.into_iter().map(|name| (name.clone(), name)).collect();
    view! {
        <Panel
            title="Regions"
            about="A new link goes to a shard in its destination’s region, or else in that of the node that \
                   makes it."
        >
            <Form action=paths::ADMIN_REGIONS class="pairs">
                <Field
                    name="domain"
                    label="Destination domain"
                    required=true
                    hint="It covers subdomains. Write a whole ending as *.de"
                />
                <Menu name="region" label="Region" options />
                <button class="button">"Add"</button>
            </Form>
        </Panel>
        <Table
            headings=&["Domain", "Region"]
            rows=domains.into_iter().map(row).collect()
            empty="No domain has a region."
        />
    }
    .into_any()
}

pub async fn forget(member: Member) -> Reply {
    let Pressed { value: node } = member.form.read();
    nodes::forget(&member.pith.store, &member.actor, &node).await?;
    member.done("The node is forgotten.").await
}

#[derive(Deserialize)]
struct SetRegion {
    domain: String,
    region: String,
}

pub async fn set_region(member: Member) -> Reply {
    let form: SetRegion = member.form.read();
    regions::set(&member.pith.store, &member.actor, &form.domain, &form.region).await?;
    member.done("New links to that domain go to that region.").await
}

pub async fn remove_region(member: Member) -> Reply {
    let Pressed { value: domain } = member.form.read();
    regions::remove(&member.pith.store, &member.actor, &domain).await?;
    member.done("Removed.").await
}
