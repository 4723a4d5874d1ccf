//! A link's edits, each of which can be reverted.

use axum::extract::Path;
use domain::Destination;
use leptos::prelude::*;
use service::LinkId;
use service::links::{self, Revision, Snapshot};

use super::routing::in_words;
use crate::paths;
use crate::ui::{Action, Moment, Pager, Paging, Pressed, grouped, own_zone, subpage_head};
use crate::web::{Member, Reply, parse_id};

pub async fn page(member: Member, Path(id): Path<String>) -> Reply {
    let Paging { cursor } = member.query.read();
    let link = links::get(&member.pith.store, &member.actor, id.parse()?).await?;
    let page = links::history(&member.pith.store, &member.actor, link.id, cursor.as_deref()).await?;
    let title = format!("History of /{}", link.address());
    let can_edit = link.require_editable().is_ok() && member.actor.may_change(link.made_by);
    let content = move || {
        view! {
            {subpage_head(&link, "History")}
            <p class="muted">
                "Reverting an edit puts back what it changed, and leaves later edits to other things alone."
            </p>
            <ol class="card rows history">
                {page.items.iter().map(|it| entry(link.id, it, can_edit)).collect_view()}
            </ol>
            <Pager next_cursor=page.next_cursor />
        }
    };
    member.render(title, content).await
}

fn entry(link: LinkId, revision: &Revision, can_edit: bool) -> AnyView {
    let Revision { id, at, by, before, after } = revision;
    let old = before.as_ref().map(facts).unwrap_or_default();
    let changes = facts(after).into_iter().zip(old).filter(|(new, old)| new.1 != old.1).map(
        |((name, new), (_, old))| {
            let old = (!old.is_empty()).then(|| {
                view! {
                    <del><span class="unseen">"was "</span> {truncated(old)}</del>
                }
            });
            view! {
                <dt>{name}</dt>
                <dd>{old} <bdi>{if new.is_empty() { cleared(name).into() } else { truncated(new) }}</bdi></dd>
            }
        },
    );
    let passwords =
        before.as_ref().and_then(|it| it.controls.password.as_ref()).zip(after.controls.password.as_ref());
    let new_password = passwords.filter(|(old, new)| old != new).map(|_| {
        view! {
            <dt>"Password"</dt>
            <dd>"Changed"</dd>
        }
    });
    let revert = (can_edit && revision.can_revert()).then(|| {
        view! { <Action to=paths::LINK_REVERT.of(link) value=id.to_string() class="quiet">"Revert"</Action> }
    });
    let verb = if revision.is_a_move() {
        "Moved to another workspace"
    } else if before.is_some() {
        "Changed"
    } else {
        "Made"
    };
    let headline = format!("{verb} by {}", by.as_deref().unwrap_or("Pith"));
    view! {
        <li>
            <header>
                <p><strong>{headline}</strong> " " <span class="muted"><Moment at=*at /></span></p>
                <span class="actions">{revert}</span>
            </header>
            <dl>{changes.collect_view()} {new_password}</dl>
        </li>
    }
    .into_any()
}

/// What it means for a fact to have become empty.
fn cleared(name: &str) -> &'static str {
    match name {
        "Trash" => "Restored",
        "Moderation" => "Enabled",
        "Idle expiry" => "Revived",
        "Pin" => "Unpinned",
        "Health" => "Working",
        "Password" => "Removed",
        "Members only" => "No",
        "Query handling" => "Passed on",
        "In print" => "Once its QR code is used",
        "Press" => "If the limit is 1",
        _ => "None",
    }
}

/// A page of the longest destinations would be megabytes.
fn truncated(text: String) -> String {
    text.char_indices().nth(2_000).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// Everything that an edit can change, in words. What a plain link has is empty.
fn facts(link: &Snapshot) -> Vec<(&'static str, String)> {
    let controls = &link.controls;
    let moment = |at| own_zone().format(at, "%-d %b %Y, %H:%M:%S %Z");
    let address = |destination: &Destination| destination.as_str().to_owned();
    let rules =
        controls.rules.iter().map(|rule| format!("{} → {}", in_words(&rule.when), rule.destination.as_str()));
    let split =
        controls.split.iter().map(|share| format!("{}% → {}", share.percent, share.destination.as_str()));
    let card = controls
        .social
        .iter()
        .flat_map(|it| [it.title.clone(), it.description.clone(), it.image.as_ref().map(address)]);
    let when = |is_so: bool, text: &str| is_so.then(|| text.to_owned());
    let settings = [
        ("Destination", Some(address(&link.url))),
        ("Title", link.typed_title().map(String::from)),
        ("Aliases", Some(link.aliases.join(", "))),
        ("Tags", Some(link.tags.join(", "))),
        ("Starts", controls.starts_at.map(moment)),
        ("Ends", controls.expires_at.map(moment)),
        ("Click limit", controls.max_clicks.map(grouped)),
        ("Fallback", controls.fallback.as_ref().map(address)),
        ("While broken", when(controls.falls_back_if_broken, "Uses the fallback")),
        ("If broken", when(controls.archives_if_broken, "Uses an archived copy")),
        ("Archived copy", controls.archive.as_ref().map(address)),
        ("Health", when(link.is_broken, "Broken")),
        ("Press", controls.confirm.map(|confirm| if confirm { "Always" } else { "Never" }.into())),
        ("Members only", when(controls.is_for_members(), "Yes")),
        ("Password", when(controls.password.is_some(), "Set")),
        ("Special status", when(controls.status != Default::default(), &controls.status.code().to_string())),
        ("Query handling", when(controls.drops_query, "Not passed on")),
        ("Paths", when(controls.forwards_path, "Passed on")),
        ("Rules", Some(rules.collect::<Vec<_>>().join("\n"))),
        ("Split", Some(split.collect::<Vec<_>>().join("\n"))),
        ("Social preview", Some(card.flatten().collect::<Vec<_>>().join("\n"))),
    ];
    let states = [
        ("Idle expiry", when(link.is_idle, "Expired")),
        ("Moderation", when(link.is_disabled(), "Disabled")),
        ("Trash", when(link.is_deleted, "Deleted")),
    ];
    let all = settings.into_iter().chain(link.details.in_words()).chain(states);
    all.map(|(name, text)| (name, text.unwrap_or_default())).collect()
}

pub async fn revert(member: Member, Path(id): Path<String>) -> Reply {
    let Pressed { value: revision } = member.form.read();
    links::revert(&member.pith.link_store, &member.actor, id.parse()?, parse_id(&revision)?).await?;
    member.done("Reverted.").await
}
