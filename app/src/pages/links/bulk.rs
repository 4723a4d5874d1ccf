//! What can be done to the ticked rows, or to every match of the filter.

use domain::Tags;
use leptos::prelude::*;
use service::links::{self, ManyChange, Selection};
use service::{Error, Result, Role, Time};

use crate::ui::{Field, Form, Menu, can_edit, count, has_role, other_workspaces};
use crate::web::{Fields, Member, Notice, Rendering, Reply};

#[derive(serde::Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Tag,
    Trash,
    Restore,
    Pin,
    Revive,
    Move,
    Qr,
}

/// The rows' boxes belong to this form. CSS shows its buttons once any box is ticked.
#[component]
pub fn BulkBar(in_trash: bool) -> impl IntoView {
    let filter =
        Rendering::read(|page| ["q", "tag", "status"].map(|name| (name, page.query.text(name).to_owned())));
    let everything = if filter.iter().all(|(_, value)| value.is_empty()) {
        "Select all links"
    } else {
        "Select every match"
    };
    let rescue = match filter[2].1.as_str() {
        "expiring" => Some(("pin", "Pin")),
        "expired" if Rendering::read(|page| page.pith.link_settings().idling.expiry.is_some()) => {
            Some(("revive", "Revive"))
        }
        _ => None,
    };
    let buttons = move || {
        let targets = if has_role(Role::Owner) { other_workspaces(Role::Editor) } else { Vec::new() };
        let moving = (!targets.is_empty()).then(|| {
            view! { <Menu name="to" label="Workspace to move to" options=targets /> <button class="button" name="verb" value="move">"Move"</button> }
        });
        match in_trash {
        _ if !can_edit() => view! { <button class="button" name="verb" value="qr">"QR codes"</button> }.into_any(),
        true => view! { <button class="button" name="verb" value="restore">"Restore"</button> }.into_any(),
        false => view! {
            <Field name="tags" label="Tags to add" placeholder="Tags to add" />
            <button class="button" name="verb" value="tag">"Tag"</button>
            {rescue.map(|(verb, text)| view! { <button class="button" name="verb" value=verb>{text}</button> })}
            {moving}
            <button class="button" name="verb" value="qr">"QR codes"</button>
            <button class="button danger" name="verb" value="trash">"Delete"</button>
        }
        .into_any(),
    }
    };
    view! {
        <Form action="/app/links/bulk" id="bulk" class="bulk">
            {filter.map(|(name, value)| view! { <input type="hidden" name=name value=value /> }).collect_view()}
            <crate::ui::Check name="every" label=everything />
            <div class="buttons">{buttons()}</div>
        </Form>
    }
}

pub fn selection(fields: &Fields) -> Result<Selection> {
    let ids = fields.all("id").map(str::parse).collect::<Result<Vec<_>>>()?;
    match fields.filled("every") {
        Some(_) => Ok(Selection::Matching(super::listing(fields)?.filter)),
        None if ids.is_empty() => Err(Error::invalid("id", "Tick at least one link first.")),
        None => Ok(Selection::These(ids)),
    }
}

pub async fn change(member: Member) -> Reply {
    let form = &member.form;
    let selection = selection(form)?;
    let change = match form.choice("verb")? {
        Verb::Tag => ManyChange::AddTags(Tags::parse_list(form.text("tags"))?),
        Verb::Trash => ManyChange::Trash,
        Verb::Restore => ManyChange::Restore,
        Verb::Pin => ManyChange::Pin,
        Verb::Revive => ManyChange::Revive,
        Verb::Move => ManyChange::MoveTo(form.number("to")?.unwrap_or_default()),
        Verb::Qr => return member.go(&format!("/app/qr?{}", form.encode(&super::qr_set::SELECTION, &[]))),
    };
    apply(&member, selection, change).await
}

pub async fn untrash(member: Member) -> Reply {
    let at = Time(crate::pages::number(member.form.text("at"))?);
    apply(&member, Selection::TrashedAt(at), ManyChange::Restore).await
}

async fn apply(member: &Member, selection: Selection, change: ManyChange) -> Reply {
    let (done, can_undo) = match change {
        ManyChange::AddTags(_) => ("Tagged", false),
        ManyChange::Trash => ("Deleted", true),
        ManyChange::Restore => ("Restored", false),
        ManyChange::MoveTo(_) => ("Moved", false),
        ManyChange::Pin => ("Pinned", false),
        ManyChange::Revive => ("Revived", false),
    };
    let Some(tally) = links::change_many(&member.pith, &member.actor, selection, change).await? else {
        let text = "That is a lot of links, so the work goes on in the background. Reload to see how far it has come.";
        return member.done(Notice { text: text.into(), undo_trash: None }).await;
    };
    let mut text = format!("{done} {}.", count(tally.changed, "link"));
    if let Some(refusal) = tally.first_refusal {
        text += &format!(" Skipped {}: {refusal}", count(tally.refused, "link"));
    }
    member.done(Notice { text, undo_trash: can_undo.then_some(tally.at) }).await
}
