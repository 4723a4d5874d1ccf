use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::TableQuery;
use service::features::moderation::words::{self, Kind, ListedWord, Terms};
use service::identity::accounts::Email;

use super::tabs::tabs;
use super::{pasting, try_it};
use crate::paths;
use crate::ui::{Action, Check, Field, Form, Menu, Pager, Panel, SearchBox, Table, options};
use crate::web::{Member, Parsed, Reply, parse_id};

#[derive(Deserialize)]
struct SearchWords {
    kind: Option<String>,
    search: TableQuery,
}

pub async fn page(member: Member) -> Reply {
    let query: SearchWords = member.query.read();
    let kind = query.kind.as_deref().map(str::parse).transpose()?;
    let page = words::list(&member.pith.store, &member.actor, kind, &query.search).await?;
    let verdict = try_it::verdict(&member)?;
    let content = move || {
        let kinds = options([("", "All words"), ("reserved", "Reserved"), ("blocked", "Blocked")]);
        view! {
            {tabs()}
            {try_it::panel(verdict)}
            <div class="pairs">{reserve_form()} {block_form()}</div>
            <SearchBox label="Search words">
                <Menu name="kind" label="Kind" options=kinds label_unseen=true />
            </SearchBox>
            <Table
                headings=&["Word", "Rule"]
                rows=page.items.into_iter().map(row).collect()
                empty="No word is reserved or blocked."
            />
            <Pager next_cursor=page.next_cursor />
            <p><a href=paths::ADMIN_CONFLICTS>"See the existing aliases that match a word"</a></p>
        }
    };
    member.render("Words", content).await
}

fn reserve_form() -> AnyView {
    view! {
        <Panel title="Reserve words" about="Nobody can take a reserved word as a whole alias.">
            <Form action=paths::ADMIN_WORDS_RESERVE>
                {pasting::field("words", "Words to reserve")}
                <Field
                    name="reserved_for"
                    label="Except this user"
                    kind="email"
                    placeholder="Their email (optional)"
                />
                <div class="buttons"><button class="button">"Reserve"</button></div>
            </Form>
        </Panel>
    }
    .into_any()
}

fn block_form() -> AnyView {
    view! {
        <Panel title="Block words" about="No new alias or generated code can contain a blocked word.">
            <Form action=paths::ADMIN_WORDS_BLOCK>
                {pasting::field("words", "Words to block")}
                <Check name="anywhere" label="Anywhere, even inside a longer word" />
                <div class="buttons"><button class="button">"Block"</button></div>
            </Form>
        </Panel>
    }
    .into_any()
}

fn row(ListedWord { id, word, kind, anywhere, reserved_for, .. }: ListedWord) -> AnyView {
    let rule = match (kind, reserved_for) {
        (Kind::Reserved, Some(email)) => format!("Reserved for {email}"),
        (Kind::Reserved, None) => "Reserved".into(),
        (Kind::Blocked, _) => if anywhere { "Blocked anywhere" } else { "Blocked" }.into(),
    };
    view! {
        <tr>
            <th scope="row"><bdi>{word.clone()}</bdi></th>
            <td>{rule}</td>
            <td class="actions">
                <Action to=paths::ADMIN_WORD_REMOVE.of(id) label=format!("Remove {word}") class="quiet">
                    "Remove"
                </Action>
            </td>
        </tr>
    }
    .into_any()
}

#[derive(Deserialize)]
struct ReserveWords {
    words: String,
    reserved_for: Parsed<Option<Email>>,
}

pub async fn reserve(member: Member) -> Reply {
    let form: ReserveWords = member.form.read();
    let reserved_for = form.reserved_for.get()?;
    add(&member, &form.words, &Terms { kind: Kind::Reserved, anywhere: false, reserved_for }).await
}

#[derive(Deserialize)]
struct BlockWords {
    words: String,
    anywhere: bool,
}

pub async fn block(member: Member) -> Reply {
    let form: BlockWords = member.form.read();
    let terms = Terms { kind: Kind::Blocked, anywhere: form.anywhere, reserved_for: None };
    add(&member, &form.words, &terms).await
}

/// Goes on to the existing aliases that the words match, if there are any to decide on.
async fn add(member: &Member, pasted: &str, terms: &Terms) -> Reply {
    let added = words::add_pasted(&member.pith.rules, &member.actor, pasted, terms).await?;
    let conflicts = service::features::moderation::conflicts(&member.pith.rules, &member.actor, None).await?;
    let summary = pasting::summary(added, "word")
        + if added.already_listed > 0 { " Your new choices replace the old." } else { "" };
    let is_clear = conflicts.items.is_empty() && conflicts.next_cursor.is_none();
    member.done_at(if is_clear { member.form_page() } else { paths::ADMIN_CONFLICTS }, summary).await
}

pub async fn remove(member: Member, Path(id): Path<String>) -> Reply {
    words::remove(&member.pith.rules, &member.actor, parse_id(&id)?).await?;
    member.done("The word is removed.").await
}
