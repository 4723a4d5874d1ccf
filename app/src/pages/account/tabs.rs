use leptos::prelude::*;

use crate::ui::{Rendering, Tabs};

pub fn tabs() -> impl IntoView {
    let mut tabs = vec![("/app/account", "Profile"), ("/app/account/security", "Security")];
    if Rendering::read(|page| page.actor.as_ref().is_some_and(|actor| actor.hold().is_none())) {
        tabs.extend([
            ("/app/account/sessions", "Sessions"),
            ("/app/account/keys", "API keys"),
            ("/app/account/tools", "Tools"),
            ("/app/account/workspaces", "Teams and domains"),
        ]);
    }
    view! { <Tabs heading="Account" tabs /> }
}
