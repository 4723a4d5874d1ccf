use leptos::prelude::*;

use crate::ui::Tabs;

pub fn tabs() -> AnyView {
    let tabs = [
        ("/app/admin/links", "Links"),
        ("/app/admin/reports", "Reports"),
        ("/app/admin/users", "Users"),
        ("/app/admin/sign-up", "Access"),
        ("/app/admin/words", "Words"),
        ("/app/admin/domains", "Blocks"),
        ("/app/admin/lists", "Lists"),
        ("/app/admin/short-domains", "Domains"),
        ("/app/admin/audit", "Audit log"),
        ("/app/admin/codes", "Codes"),
        ("/app/admin/machines", "Machines"),
    ];
    view! { <Tabs heading="Admin" tabs /> }.into_any()
}
