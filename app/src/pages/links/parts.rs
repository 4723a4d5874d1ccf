//! How a link looks wherever it is shown.

use leptos::prelude::*;
use service::links::{Link, Status, TitleSource};

use crate::islands::{CopyButton, TitleWatcher};
use crate::web::Rendering;

/// The title, or until there is one, the destination's site.
pub fn heading_of(link: &Link) -> String {
    let site = || link.destination.readable_host().or_else(|| link.destination.host());
    link.title.clone().or_else(site).unwrap_or_else(|| link.destination.url().path().to_owned())
}

pub fn title_watcher<'a>(links: impl IntoIterator<Item = &'a Link>) -> Option<AnyView> {
    let awaited = links.into_iter().filter(|link| link.title_source == TitleSource::Pending);
    let awaited: Vec<_> = awaited.map(|link| link.id.to_string()).collect();
    (!awaited.is_empty()).then(|| view! { <TitleWatcher awaited /> }.into_any())
}

#[component]
pub fn ShortLink(#[prop(into)] address: String, #[prop(optional)] prominent: bool) -> impl IntoView {
    let base = Rendering::read(|page| page.pith.link_settings().base_url.clone());
    let url = base.short_url(&address);
    view! {
        <span class="short">
            <a href=url.clone() target="_blank" rel="noopener">{format!("{}/", base.authority())}<bdi>{address}</bdi></a>
            <CopyButton text=url prominent />
        </span>
    }
    .into_any()
}

/// An international name is shown as it reads, beside the spelling that is really used.
#[component]
pub fn DestinationText(destination: domain::Destination) -> impl IntoView {
    // One line shows far less than this, and a list of the longest destinations would be megabytes.
    let shown: String = destination.as_str().trim_start_matches("https://").chars().take(300).collect();
    let readable = destination.readable_host().map(|host| view! { <bdi>{host}</bdi> " · " });
    view! { <span class="destination">{readable} {shown}</span> }
}

pub fn status_badge(link: &Link) -> Option<AnyView> {
    let (class, text) = match Rendering::read(|page| link.status(&page.pith)) {
        Status::Active => return None,
        Status::Blocked => ("badge bad", "Blocked"),
        Status::Disabled => ("badge bad", "Disabled"),
        Status::Deleted => ("badge", "In the trash"),
    };
    Some(view! { <span class=class>{text}</span> }.into_any())
}

/// Says why a phone can't follow this site's QR codes, if it can't.
pub fn loopback_warning() -> Option<AnyView> {
    let text = "A phone can’t open this code, because its address works only on this computer. Set PITH_BASE_URL \
                before you print it.";
    let is_loopback = Rendering::read(|page| page.pith.link_settings().base_url.is_loopback());
    is_loopback.then(|| view! { <p class="note warn">{text}</p> }.into_any())
}
