use leptos::prelude::*;
use service::moderation::{self, Conflict, ModerationError};

use super::links::{link_cell, owner_link, switch};
use crate::ui::{Pager, Table};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let page = moderation::conflicts(&member.pith, &member.actor, member.query.filled("cursor")).await?;
    let content = move || {
        let empty = match page.next_cursor {
            None => "No existing alias matches a word.",
            Some(_) => "None of the aliases checked for this page matches. There are more to check.",
        };
        view! {
            {super::tabs()}
            <header>
                <h2>"Existing aliases that match a word"</h2>
                <p class="muted">"A word binds only new aliases. These go on working unless you disable their link."</p>
            </header>
            <Table headings=&["Link", "Word", "Owner"] rows=page.items.into_iter().map(row).collect() empty />
            <Pager next_cursor=page.next_cursor />
        }
    };
    member.render("Existing aliases", content).await
}

fn row(Conflict { alias, rule, link, owner }: Conflict) -> AnyView {
    let (word, kind) = match rule {
        ModerationError::Reserved(word) => (word, "reserved"),
        ModerationError::BlockedWord(word)
        | ModerationError::BlockedDomain(word)
        | ModerationError::NotAllowed(word) => (word, "blocked"),
    };
    view! {
        <tr>
            {link_cell(&link, &alias)}
            <td><bdi>{word}</bdi> " " <span class="badge">{kind}</span></td>
            <td>{owner.map(owner_link)}</td>
            <td class="actions">{switch(&link)}</td>
        </tr>
    }
    .into_any()
}
