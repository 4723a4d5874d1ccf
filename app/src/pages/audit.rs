//! The audit log, of the instance or of one workspace.

use leptos::prelude::*;
use serde::Deserialize;
use service::features::audit::{self, Entry, Query};
use service::{Page, Result};

use crate::ui::{Moment, Pager, SearchBox, empty_list};
use crate::web::{Member, Parsed, Reply};

pub async fn of_instance(member: Member, tabs: fn() -> AnyView) -> Reply {
    show(&member, audit::of_instance(&member.pith.domains, &member.actor, &query(&member)).await, tabs).await
}

pub async fn of_workspace(member: Member, tabs: fn() -> AnyView) -> Reply {
    show(&member, audit::of_workspace(&member.pith.domains, &member.actor, &query(&member)).await, tabs).await
}

#[derive(Deserialize)]
struct SearchLog {
    q: String,
    by: Parsed<String>,
    cursor: Option<String>,
}

fn query(member: &Member) -> Query {
    let SearchLog { q, by, cursor } = member.query.read();
    Query { words: q, by: by.filled().map(String::from), cursor }
}

async fn show(member: &Member, found: Result<Page<Entry>>, tabs: fn() -> AnyView) -> Reply {
    let Page { items, next_cursor } = found?;
    let by = member.query.read::<SearchLog>().by.text().to_owned();
    let content = move || {
        let list = match (items.is_empty(), &next_cursor) {
            (false, _) => view! {
                <ol class="card rows log">{items.into_iter().map(row).collect_view()}</ol>
            }
            .into_any(),
            (true, None) => empty_list("Nothing has been changed yet."),
            (true, Some(_)) => view! {
                <p class="card empty">"Nothing matches so far. The next page searches further back."</p>
            }
            .into_any(),
        };
        view! {
            {tabs()}
            <SearchBox label="Search the log">
                <div class="field">
                    <input name="by" value=by placeholder="By (email, or a part)" aria-label="By whom" />
                </div>
                <button class="button scripted-only">"Search"</button>
            </SearchBox>
            {list}
            <Pager next_cursor />
        }
    };
    member.render("Audit log", content).await
}

fn row(Entry { at, by, workspace, text }: Entry) -> AnyView {
    let place =
        workspace.filter(|name| Some(name) != by.as_ref()).map(|name| view! { " in " <bdi>{name}</bdi> });
    view! {
        <li>
            <p><bdi>{text}</bdi></p>
            <p class="note">{by.unwrap_or("Pith".into())} {place} " · " <Moment at /></p>
        </li>
    }
    .into_any()
}
