use leptos::prelude::*;

use crate::paths;
use crate::ui::{Rendering, Tabs};

pub fn tabs() -> impl IntoView {
    let mut tabs = vec![(paths::ACCOUNT, "Profile"), (paths::SECURITY, "Security")];
    if Rendering::read(|page| page.actor.as_ref().is_some_and(|actor| actor.hold().is_none())) {
        tabs.extend([
            (paths::SESSIONS, "Sessions"),
            (paths::KEYS, "API keys"),
            (paths::TOOLS, "Tools"),
            (paths::ACCOUNT_WORKSPACES, "Teams and domains"),
        ]);
    }
    view! { <Tabs heading="Account" tabs /> }
}
