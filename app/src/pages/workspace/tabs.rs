use leptos::prelude::*;
use service::Role;

use crate::ui::{Back, Rendering, Tabs, has_role, workspace_name};

pub fn tabs() -> AnyView {
    let heading =
        workspace_name(Rendering::read(|page| page.actor.as_ref().map_or(0, |actor| actor.workspace_id())));
    let mut tabs = vec![("/app/workspace", "Members"), ("/app/workspace/domains", "Domains")];
    if has_role(Role::Owner) {
        tabs.extend([("/app/workspace/webhooks", "Webhooks"), ("/app/workspace/audit", "Audit log")]);
    }
    view! { <Back to="/app/account/workspaces" text="All workspaces" /> <Tabs heading tabs /> }.into_any()
}
