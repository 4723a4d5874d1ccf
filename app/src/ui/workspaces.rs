//! What a page knows of the viewer's workspaces. Someone who has only their own sees none of it.

use leptos::prelude::*;
use service::access::Personal;
use service::links::Link;
use service::{Actor, Role, WorkspaceId};

use super::rendering::Rendering;
use crate::islands::{Icon, Shape};
use crate::paths;
use crate::web::with_query;

/// Only for leaving out what would be refused. `service` does the refusing.
pub fn has_role(least: Role) -> bool {
    Rendering::read(|page| page.actor.as_ref().is_some_and(|actor| actor.role() >= least))
}

pub fn can_edit() -> bool {
    has_role(Role::Editor)
}

pub fn can_change(link: &Link) -> bool {
    Rendering::read(|page| page.actor.as_ref().is_some_and(|actor| actor.may_change(link.made_by)))
}

pub fn can_make_links() -> bool {
    Rendering::read(|page| page.actor.as_ref().is_some_and(Actor::may_make_links))
}

pub fn is_in_team() -> bool {
    Rendering::read(|page| {
        let current = page.actor.as_ref().map(Actor::workspace_id);
        page.workspaces.iter().any(|it| Some(it.id) == current && it.name.is_some())
    })
}

pub fn workspace_name(id: WorkspaceId) -> String {
    Rendering::read(|page| page.workspaces.iter().find(|it| it.id == id)?.name.clone())
        .unwrap_or("Personal".into())
}

/// As the options of a menu.
pub fn other_workspaces(least: Role) -> Vec<(String, String)> {
    let all = Rendering::read(|page| page.workspaces.clone());
    let current = Rendering::read(|page| page.actor.as_ref().map(|it| it.workspace_id()));
    let has_personal = Rendering::read(|page| page.pith.identity.policy().personal != Personal::Off);
    all.iter()
        .filter(|it| Some(it.id) != current && it.role >= least && (has_personal || it.name.is_some()))
        .map(|it| (it.id.to_string(), workspace_name(it.id)))
        .collect()
}

pub(super) fn switcher() -> Option<AnyView> {
    let actor = Rendering::read(|page| page.actor.clone())?;
    let others = other_workspaces(Role::Viewer);
    let page = Rendering::read(|page| if page.path() == paths::STATS { paths::STATS } else { paths::HOME });
    let item = |(id, name): &(String, String)| {
        view! {
            <a href=with_query(page, &[("workspace", id.as_str())]) dir="auto">{name.clone()}</a>
        }
    };
    ((is_in_team() || !others.is_empty()) && actor.hold().is_none()).then(|| {
        view! {
            <details class="switcher">
                <summary>
                    <span class="unseen">"Workspace: "</span>
                    <bdi>{workspace_name(actor.workspace_id())}</bdi>
                    <Icon shape=Shape::Chevron />
                </summary>
                <div class="card">
                    <p class="note">{format!("{}, {}", actor.email(), actor.role().name())}</p>
                    <a href=paths::WORKSPACE>"Workspace settings"</a>
                    {(!others.is_empty()).then(|| view! { <p class="note">"Switch to"</p> })}
                    {others.iter().map(item).collect_view()}
                </div>
            </details>
        }
        .into_any()
    })
}
