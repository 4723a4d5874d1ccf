//! A link's statistics.

use leptos::prelude::*;
use service::links::Link;
use service::statistics::{Statistics, Subject, share};

use super::link_page::LinkPage;
use crate::pages::stats::{Section, layout, share_panel};
use crate::paths;
use crate::web::Reply;

pub async fn page(page: LinkPage) -> Reply {
    let member = &page.member;
    let subject = Subject::Link(page.link.id);
    let statistics = Statistics::open(&member.pith.link_store, &member.actor, subject.clone()).await?;
    let (section, etag) = match Section::load(member, statistics).await {
        Ok((Some(section), etag)) => (section, etag),
        Ok((None, etag)) => return etag.unchanged(),
        // They can have a database of their own.
        Err(service::Error::Unavailable(_)) => return page.render(paths::LINK, |_| statistics_away()).await,
        Err(refusal) => return Err(refusal.into()),
    };
    let shared = share::get(&member.pith.store, &member.actor, &subject).await?;
    let content = move |_: &Link| (layout(&section), share_panel(&subject, shared)).into_any();
    etag.put_on(page.render(paths::LINK, content).await)
}

fn statistics_away() -> AnyView {
    view! {
        <p class="banner warn">"The statistics can’t be shown right now. Clicks are still being counted."</p>
    }
    .into_any()
}
