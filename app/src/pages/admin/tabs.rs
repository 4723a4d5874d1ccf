use leptos::prelude::*;

use crate::paths;
use crate::ui::Tabs;

pub fn tabs() -> AnyView {
    let tabs = [
        (paths::ADMIN_LINKS, "Links"),
        (paths::ADMIN_REPORTS, "Reports"),
        (paths::ADMIN_USERS, "Users"),
        (paths::ADMIN_SIGN_UP, "Access"),
        (paths::ADMIN_WORDS, "Words"),
        (paths::ADMIN_BLOCKS, "Blocks"),
        (paths::ADMIN_LISTS, "Lists"),
        (paths::ADMIN_DOMAINS, "Domains"),
        (paths::ADMIN_AUDIT, "Audit log"),
        (paths::ADMIN_CODES, "Codes"),
        (paths::ADMIN_MACHINES, "Machines"),
    ];
    view! { <Tabs heading="Admin" tabs /> }.into_any()
}
