//! How a link looks wherever it is shown.

use leptos::prelude::*;
use service::domains::DomainId;
use service::links::{Link, Status, TitleSource};

use super::copy::CopyButton;
use super::rendering::Rendering;
use super::wording::{count, grouped};
use crate::islands::TitleWatcher;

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
pub fn ShortLink(
    on: DomainId,
    #[prop(into)] address: String,
    #[prop(optional)] prominent: bool,
) -> impl IntoView {
    let base = Rendering::read(|page| on.base_url(&page.pith.domains));
    let url = base.short_url(&address);
    view! {
        <span class="short">
            <a href=url.clone() target="_blank" rel="noopener">
                <span dir="ltr">
                    {format!("{}/", domain::host_as_read(&base.site()))}
                    <bdi>{address}</bdi>
                </span>
            </a>
            <CopyButton text=url prominent />
        </span>
    }
    .into_any()
}

/// An international name is shown as it reads, beside the spelling that is really used.
#[component]
pub fn DestinationText(destination: domain::Destination) -> impl IntoView {
    // One line shows far less than this, and a list of the longest destinations would be megabytes.
    let typed = domain::paths::as_typed(destination.as_str());
    let shown: String = typed.trim_start_matches("https://").chars().take(300).collect();
    let readable = destination.readable_host().map(|host| view! { <bdi>{host}</bdi> " · " });
    view! { <span class="destination">{readable} {shown}</span> }
}

/// What is out of the ordinary about a link.
pub fn status_badge(link: &Link) -> AnyView {
    let pith = Rendering::read(|page| page.pith.clone());
    let controls = &link.controls;
    let status = match link.status(&pith.rules) {
        Status::Active => {
            link.idle_deadline(&pith.store).filter(|_| link.is_expiring(&pith.store)).map(|deadline| {
                let days = deadline.since(pith.store.now()).as_secs().div_ceil(86_400).max(1);
                ("badge warn", format!("Expires within {}", count(days, "day")))
            })
        }
        Status::Scheduled => Some(("badge warn", "Scheduled".into())),
        Status::Expired if link.clicks_left() == Some(0) => Some(("badge warn", "Used up".into())),
        Status::Expired => Some(("badge warn", "Expired".into())),
        Status::Blocked => Some(("badge bad", "Blocked".into())),
        Status::Disabled => Some(("badge bad", "Disabled".into())),
        Status::Damaged => Some(("badge bad", "Damaged".into())),
        Status::Deleted => Some(("badge", "In the trash".into())),
    };
    let marks = [
        controls.is_for_members().then(|| "Members".into()),
        controls.password.as_ref().map(|_| "Protected".into()),
        link.clicks_left().filter(|left| *left > 0).map(|left| format!("{} left", grouped(left))),
        (!controls.rules.is_empty()).then(|| "Rules".into()),
        (!controls.split.is_empty()).then(|| "Split".into()),
    ];
    let broken = link.broken_at.map(|_| ("badge bad", "Broken".into()));
    let badges = status
        .into_iter()
        .chain(broken)
        .chain(marks.into_iter().flatten().map(|text: String| ("badge", text)));
    badges.map(|(class, text)| view! { <span class=class>{text}</span> }).collect_view().into_any()
}

/// Says why a phone can't follow this site's QR codes, if it can't.
pub fn loopback_warning(on: DomainId) -> Option<AnyView> {
    let text = "A phone can’t open this code, because its address works only on this computer. ";
    let advice = match Rendering::read(|page| page.actor.as_ref().is_some_and(service::Actor::is_admin)) {
        true => "Set PITH_BASE_URL before you print it.",
        false => "Ask an admin to give this site its public address before you print it.",
    };
    let is_loopback = Rendering::read(|page| on.base_url(&page.pith.domains).is_loopback());
    is_loopback.then(|| view! { <p class="note warn">{[text, advice].concat()}</p> }.into_any())
}
