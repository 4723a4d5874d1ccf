//! What can be done to the ticked rows, or to every match of the filter.

use domain::Tags;
use leptos::prelude::*;
use serde::Deserialize;
use service::WorkspaceId;
use service::links::Selection;
use service::links::bulk::{self, Action, BulkChange};
use service::{LinkId, Role, Time};

use super::selection::{SELECTION, SelectLinks};
use crate::paths;
use crate::ui::{
    Check, Field, Form, Menu, Pressed, Rendering, can_edit, count, has_role, other_workspaces, undo_trash,
};
use crate::web::{Choice, Member, Notice, Parsed, Reply, parse_id};

#[derive(Deserialize)]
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

impl Choice for Verb {}

/// The rows' boxes belong to this form. CSS shows its buttons once any box is ticked. "Select all" reaches no
/// link that is newer than the page, whose `newest` that is.
#[component]
pub fn BulkBar(in_trash: bool, newest: Option<LinkId>, rows: usize) -> impl IntoView {
    let filter =
        Rendering::read(|page| ["q", "tag", "status"].map(|name| (name, page.query.text(name).to_owned())));
    let everything = if filter.iter().all(|(_, value)| value.is_empty()) {
        "Select all links"
    } else {
        "Select every match"
    };
    let status = Rendering::read(|page| page.query.text("status").to_owned());
    let idle_action = match status.as_str() {
        "expiring" => Some(("pin", "Pin")),
        "expired" if Rendering::read(|page| page.pith.store.link_settings().idling.expiry.is_some()) => {
            Some(("revive", "Revive"))
        }
        _ => None,
    };
    let buttons = move || {
        let targets = if has_role(Role::Owner) { other_workspaces(Role::Editor) } else { Vec::new() };
        let moving = (!targets.is_empty()).then(|| {
            view! {
                <Menu name="to" label="Workspace to move to" options=targets />
                <button class="button" name="verb" value="move">"Move"</button>
            }
        });
        match in_trash {
            _ if !can_edit() => view! {
                <button class="button" name="verb" value="qr">"QR codes"</button>
            }
            .into_any(),
            true => {
                view! { <button class="button" name="verb" value="restore">"Restore"</button> }.into_any()
            }
            false => view! {
                <Field name="tags" label="Tags to add" placeholder="Tags to add" />
                <button class="button" name="verb" value="tag">"Tag"</button>
                {idle_action.map(|(verb, text)| view! {
                    <button class="button" name="verb" value=verb>{text}</button>
                })}
                {moving}
                <button class="button" name="verb" value="qr">"QR codes"</button>
                <button class="button danger" name="verb" value="trash">"Delete"</button>
            }
            .into_any(),
        }
    };
    view! {
        <Form action=paths::LINKS_BULK id="bulk" class="bulk">
            {filter.map(|(name, value)| view! {
                <input type="hidden" name=name value=value />
            }).collect_view()}
            <input type="hidden" name="up_to" value=newest.map(|id| id.to_string()) />
            <input type="hidden" name="rows" value=rows />
            <Check name="every" label=everything />
            <div class="buttons">{buttons()}</div>
        </Form>
    }
}

#[derive(Deserialize)]
struct ChangeLinks {
    links: SelectLinks,
    verb: Parsed<Verb>,
    tags: String,
    to: Parsed<Option<i64>>,
}

pub async fn change(member: Member) -> Reply {
    let form: ChangeLinks = member.form.read();
    let selection = form.links.selection()?;
    let change = match form.verb.get()? {
        Verb::Tag => Action::AddTags(Tags::parse_list(&form.tags)?),
        Verb::Trash => Action::Trash,
        Verb::Restore => Action::Restore,
        Verb::Pin => Action::Pin,
        Verb::Revive => Action::Revive,
        Verb::Move => Action::MoveTo(WorkspaceId(form.to.get()?.unwrap_or_default())),
        Verb::Qr => return member.go(&format!("{}?{}", paths::QR_SET, member.form.encode(&SELECTION, &[]))),
    };
    apply(&member, selection, change).await
}

#[derive(Deserialize)]
struct UndoTrash {
    at: String,
}

pub async fn untrash(member: Member) -> Reply {
    let form: UndoTrash = member.form.read();
    let at = Time(parse_id(&form.at)?);
    apply(&member, Selection::TrashedAt(at), Action::Restore).await
}

async fn apply(member: &Member, selection: Selection, action: Action) -> Reply {
    let change = bulk::change_many(&member.pith.link_store, &member.actor, selection, action).await?;
    report_change(member, change).await
}

pub async fn report_change(member: &Member, change: BulkChange) -> Reply {
    if change.is_done {
        member.done(Notice { text: outcome(&change), undo_trash: undoable(&change) }).await
    } else {
        member.go(member.form_page())
    }
}

fn outcome(BulkChange { action, progress, is_done, .. }: &BulkChange) -> String {
    let done = match action {
        Action::AddTags(_) | Action::ReplaceTags(..) => "Tagged",
        Action::Trash => "Deleted",
        Action::Restore => "Restored",
        Action::MoveTo(_) => "Moved",
        Action::HandTo(_) => "Handed on",
        Action::Pin => "Pinned",
        Action::Revive => "Revived",
    };
    let so_far = if *is_done { "" } else { " so far, and the work goes on" };
    let rest = match (&progress.reason, progress.refused) {
        (None, _) => String::new(),
        (Some(reason), 0) => format!(" Then it stopped: {reason}"),
        (Some(reason), refused) => format!(" Skipped {}: {reason}", count(refused, "link")),
    };
    format!("{done} {}{so_far}.{rest}", count(progress.changed, "link"))
}

fn undoable(change: &BulkChange) -> Option<Time> {
    (matches!(change.action, Action::Trash) && change.progress.changed > 0).then_some(change.at)
}

/// How far a change has come that outlasted its request.
pub fn progress(change: BulkChange) -> AnyView {
    let (class, verb) = if change.is_done { ("banner good", "Dismiss") } else { ("banner plain", "Stop") };
    view! {
        <div class=class role="status">
            <p>{outcome(&change)}</p>
            <div class="buttons">
                {undoable(&change).map(undo_trash)}
                <crate::ui::Action to=paths::LINKS_BULK_DISMISS value=change.id.to_string() class="quiet">
                    {verb}
                </crate::ui::Action>
            </div>
        </div>
    }
    .into_any()
}

pub async fn dismiss(member: Member) -> Reply {
    let Pressed { value: id } = member.form.read();
    bulk::dismiss(&member.pith.store, &member.actor, parse_id(&id)?).await?;
    member.go(member.form_page())
}
