//! The nodes, and the servers that they use.

use leptos::prelude::*;
use service::Time;
use service::features::backup;
use service::features::machines::nodes::{self, Node};
use service::features::machines::regions;
use service::storage::Part;

use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, Pressed, Table, grouped};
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
            {(!regions.names.is_empty()).then(|| super::regions::panel(regions))}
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

pub async fn forget(member: Member) -> Reply {
    let Pressed { value: node } = member.form.read();
    nodes::forget(&member.pith.store, &member.actor, &node).await?;
    member.done("The node is forgotten.").await
}
