use leptos::prelude::*;
use service::Role;

use crate::paths;
use crate::ui::{Back, Rendering, Tabs, has_role, workspace_name};

pub fn tabs() -> AnyView {
    let heading = workspace_name(Rendering::read(|page| {
        page.actor.as_ref().map(service::Actor::workspace_id).unwrap_or_default()
    }));
    let mut tabs = vec![(paths::WORKSPACE, "Members"), (paths::DOMAINS, "Domains")];
    if has_role(Role::Owner) {
        tabs.extend([(paths::WEBHOOKS, "Webhooks"), (paths::WORKSPACE_AUDIT, "Audit log")]);
    }
    view! {
        <Back to=paths::ACCOUNT_WORKSPACES text="All workspaces" />
        <Tabs heading tabs />
    }
    .into_any()
}
