use leptos::prelude::*;
use serde::Deserialize;
use service::domains::DomainId;
use service::features::moderation::{self, Conflict};
use service::rules::ModerationError;

use super::links::{enable_or_disable, link_cell, owner_link};
use super::tabs::tabs;
use crate::paths;
use crate::ui::{Form, Pager, Paging, Table};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let Paging { cursor } = member.query.read();
    let page = moderation::conflicts(&member.pith.rules, &member.actor, cursor.as_deref()).await?;
    let content = move || {
        let empty = match page.next_cursor {
            None => "No existing alias matches a word.",
            Some(_) => "None of the aliases checked for this page matches. There are more to check.",
        };
        view! {
            {tabs()}
            <header>
                <h2>"Existing aliases that match a word"</h2>
                <p class="muted">
                    "A word binds only new aliases. These go on working unless you disable their link."
                </p>
            </header>
            <Table headings=&["Link", "Word", "Owner"] rows=page.items.into_iter().map(row).collect() empty />
            <Pager next_cursor=page.next_cursor />
        }
    };
    member.render("Existing aliases", content).await
}

fn row(Conflict { alias, rule, domain, link, owner, reserved_for }: Conflict) -> AnyView {
    let about = match &link {
        Some(link) => link_cell(link, &alias),
        None => view! {
            <th scope="row">"/" <bdi>{alias.clone()}</bdi> <p class="note">"Given up, but still held"</p></th>
        }
        .into_any(),
    };
    let client = reserved_for.clone().map(|client| view! { <p class="note">"For " {client}</p> });
    let hand_over = reserved_for.map(|_| {
    view! {
        <Form action=paths::ADMIN_CONFLICTS_HAND_OVER class="inline">
            <input type="hidden" name="domain" value=serde_json::json!(domain).to_string() />
            <button class="quiet" name="alias" value=alias.clone() aria-label=format!("Hand over {alias}")>
                "Hand over"
            </button>
        </Form>
    }
});
    let (word, kind) = match rule {
        ModerationError::Reserved(word) => (word, "reserved"),
        ModerationError::BlockedWord(word)
        | ModerationError::BlockedDomain(word)
        | ModerationError::NotAllowed(word) => (word, "blocked"),
    };
    view! {
        <tr>
            {about}
            <td><bdi>{word}</bdi> " " <span class="badge">{kind}</span> {client}</td>
            <td>{owner.map(owner_link)}</td>
            <td class="actions">{hand_over} {link.as_ref().map(enable_or_disable)}</td>
        </tr>
    }
    .into_any()
}

#[derive(Deserialize)]
struct HandOver {
    alias: String,
    domain: String,
}

pub async fn hand_over(member: Member) -> Reply {
    let form: HandOver = member.form.read();
    let alias = &form.alias;
    let on: DomainId = serde_json::from_str(&form.domain).unwrap_or_default();
    let question = format!(
        "/{alias} will stop leading where it does, in print too. Its link keeps its other addresses."
    );
    if let Some(question) =
        member.actor.is_admin().then(|| member.ask_first(question, "Hand it over")).flatten()
    {
        return Ok(question);
    }
    let client = service::links::release_alias(&member.pith.link_store, &member.actor, on, alias).await?;
    member.done(format!("{client} can now take /{alias}.")).await
}
