use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::TableQuery;
use service::features::moderation::takedowns::{self, Matches, Takedown};

use super::link_filter::{FILTER, SearchAllLinks};
use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, Form, Pager, Table, count, grouped, query_fields};
use crate::web::{Member, Reply, parse_id};

/// What can be done to every match of the filter.
pub fn offer(matches: Matches, newest: service::LinkId) -> Option<AnyView> {
    let digest = matches.is_complete.then(|| matches.digest());
    let found = format!("{} by {}", count(matches.links(), "link"), count(matches.makers(), "user"));
    let found = if matches.is_complete { found } else { format!("At least {found}") };
    (matches.links() > 0).then(|| {
        view! {
            <Form action=paths::ADMIN_TAKEDOWNS class="card takedown">
                {query_fields(&FILTER)}
                <input type="hidden" name="up_to" value=newest.to_string() />
                <input type="hidden" name="shown" value=digest />
                <strong>{found}</strong>
                <div class="buttons">
                    <button class="button danger">"Disable all"</button>
                    <button class="button danger" name="ban" value="on">
                        "Disable and ban their makers"
                    </button>
                </div>
            </Form>
        }
        .into_any()
    })
}

pub async fn page(member: Member) -> Reply {
    let search: TableQuery = member.query.read();
    let all = takedowns::list(&member.pith.store, &member.actor, &search).await?;
    let content = move || {
        view! {
            {tabs()}
            <header>
                <h2>"Takedowns"</h2>
                <p class="muted">
                    "Undoing one frees only the links and users that nothing else has stopped."
                </p>
            </header>
            <Table
                headings=&["Takedown", "Disabled", "Banned", "When"]
                rows=all.items.into_iter().map(row).collect()
                empty="No takedowns yet. To make one, filter everyone’s links and disable every match."
            />
            <Pager next_cursor=all.next_cursor />
        }
    };
    member.render("Takedowns", content).await
}

fn row(Takedown { id, about, links, users, created_at, undone_at, is_settled, .. }: Takedown) -> AnyView {
    let badges = [undone_at.map(|_| "Undone"), (!is_settled).then_some("Under way")].into_iter().flatten();
    view! {
        <tr>
            <th scope="row">
                "Links " <bdi>{about}</bdi>
                {badges.map(|text| view! { " " <span class="badge">{text}</span> }).collect_view()}
            </th>
            <td data-label="Disabled">{grouped(links)}</td>
            <td data-label="Banned">{grouped(users)}</td>
            <td><Age at=created_at /></td>
            <td class="actions">
                {undone_at.is_none().then(|| view! {
                    <Action to=paths::ADMIN_TAKEDOWN_UNDO.of(id) class="quiet">"Undo"</Action>
                })}
            </td>
        </tr>
    }
    .into_any()
}

#[derive(Deserialize)]
struct TakeDown {
    search: SearchAllLinks,
    shown: Option<String>,
    ban: bool,
}

pub async fn take_down(member: Member) -> Reply {
    let form: TakeDown = member.form.read();
    let done = takedowns::take_down(
        &member.pith.link_store,
        &member.actor,
        form.search.listing()?.filter,
        form.shown.as_deref(),
        form.ban,
    )
    .await?;
    let verb = if done.is_settled { "Disabled" } else { "Disabling" };
    let bans =
        if done.users > 0 { format!(", with a ban on {}", count(done.users, "user")) } else { String::new() };
    member.done_at(paths::ADMIN_TAKEDOWNS, format!("{verb} {}{bans}.", count(done.links, "link"))).await
}

pub async fn undo(member: Member, Path(id): Path<String>) -> Reply {
    let undone = takedowns::undo(&member.pith.link_store, &member.actor, parse_id(&id)?).await?;
    member
        .done(if undone.is_settled { "The takedown is undone." } else { "The takedown is being undone." })
        .await
}
