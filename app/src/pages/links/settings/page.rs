//! A link's Settings tab.

use leptos::prelude::*;
use service::links;
use service::links::Link;

use crate::pages::links::link_page::LinkPage;
use crate::pages::links::{aliases, trash};
use crate::pages::stats::erase_panel;
use crate::paths;
use crate::ui::{tag_list, zone_list};
use crate::web::Reply;

pub async fn page(page: LinkPage) -> Reply {
    let tags = links::tags(&page.member.pith.store, &page.member.actor).await?;
    let (check, can_edit) = (page.check.clone(), page.can_edit);
    let content = move |link: &Link| {
        view! {
            <div class="columns">
                {super::form::panels(link, &check, can_edit)}
                <div class="stack">
                    {aliases::panel(link, can_edit)} {trash::panel(link)} {erase_panel(link)}
                </div>
            </div>
            {zone_list()}
            {tag_list(tags)}
        }
        .into_any()
    };
    page.render(paths::LINK_SETTINGS, content).await
}
