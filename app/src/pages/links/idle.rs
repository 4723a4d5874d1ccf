//! What an owner sees, and can do, where links expire for being idle.

use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::links::{self, Change, Link};

use crate::paths::{self, Pattern};
use crate::ui::{Action, Moment, Rendering, can_change, count};
use crate::web::{Member, Reply};

pub fn idle_notice(link: &Link) -> Option<AnyView> {
    let pith = Rendering::read(|page| page.pith.clone());
    link.require_editable().ok()?;
    let button = |path: Pattern, value: &'static str, text: &'static str| {
        can_change(link)
            .then(|| view! { <Action to=path.of(link.id) value class="quiet strong">{text}</Action> })
    };
    let (class, text, button) = if link.idle_at.is_some() {
        let freed = link.freed_at(&pith.store).map(|at| {
            view! {
                " Unless you revive it, it will be deleted on " <Moment at />
                ", and another link may get its code."
            }
        });
        let text = view! { "This link has expired, since nobody clicked it for a long time." {freed} };
        ("banner warn", text.into_any(), button(paths::LINK_REVIVE, "", "Revive"))
    } else if let Some(at) = link.idle_deadline(&pith.store) {
        let text =
            view! { "This link will expire on " <Moment at /> ", unless someone clicks it or you pin it." };
        (
            if link.is_expiring(&pith.store) { "banner warn" } else { "banner plain" },
            text.into_any(),
            button(paths::LINK_PIN, "on", "Pin"),
        )
    } else {
        let term = pith.store.link_settings().idling.expiry.filter(|_| link.details.is_pinned)?;
        let text = format!(
            "This link is pinned, so it won’t expire after {} without a click.",
            count(term.days, "day")
        );
        ("banner plain", text.into_any(), button(paths::LINK_PIN, "", "Unpin"))
    };
    Some(view! { <div class=class><p>{text}</p>{button}</div> }.into_any())
}

#[derive(Deserialize)]
struct SetPin {
    value: bool,
}

pub async fn pin(member: Member, Path(id): Path<String>) -> Reply {
    let form: SetPin = member.form.read();
    let is_pinned = form.value;

    links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::pin(is_pinned)).await?;
    member.done(if is_pinned { "Pinned." } else { "Unpinned." }).await
}

pub async fn revive(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Revive).await?;
    member.done(format!("Revived /{}.", link.address())).await
}
