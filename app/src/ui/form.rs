//! Forms whose fields fill themselves in again after a refusal.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use leptos::context::Provider;
use leptos::prelude::*;
use serde::Deserialize;

use super::rendering::Rendering;
use crate::web::{Fields, ONCE, Outcome, was};

/// Whether something on the page has shown the refusal.
#[derive(Clone, Default)]
pub(super) struct RefusalShown(Arc<AtomicBool>);

impl RefusalShown {
    pub fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// The form that a field is in.
#[derive(Clone)]
struct FormContext {
    action: String,
    /// What it had when it was last sent, if nothing came of that.
    unsaved: Option<Fields>,
    refusal: Option<service::Error>,
    /// It changes something that exists, so each field says what it showed.
    edits: bool,
}

/// What was typed in a field of a form that wasn't saved, and the refusal if it was that field's fault. A
/// field that was left as it was shows today's value instead.
pub fn typed(name: &str) -> (Option<String>, Option<String>) {
    let Some(FormContext { unsaved: Some(fields), refusal, .. }) = use_context() else { return (None, None) };
    let message = refusal.filter(|error| error.field() == Some(name)).map(|error| show_refusal(&error));
    let is_untouched = fields.shown(name).is_some() && !fields.is_changed(name);
    ((!is_untouched).then(|| fields.text(name).to_owned()), message)
}

/// Whether any of these fields has something typed in it, in a form that wasn't saved.
pub fn is_any_typed(names: &[&str]) -> bool {
    names.iter().any(|name| typed(name).0.is_some_and(|text| !text.is_empty()))
}

/// The message of a refusal, which the caller will show.
pub(super) fn show_refusal(error: &service::Error) -> String {
    with_context(|is_shown: &RefusalShown| is_shown.0.store(true, Relaxed));
    error.to_string()
}

pub(super) fn is_any_field_refused() -> bool {
    with_context(|form: &FormContext| form.refusal.as_ref().is_some_and(|error| error.field().is_some()))
        == Some(true)
}

/// Whether any of these fields was changed, or is at fault, in a form that wasn't saved.
pub fn needs_attention(names: &[&str]) -> bool {
    let Some(FormContext { unsaved: Some(fields), refusal, .. }) = use_context() else { return false };
    let at_fault = refusal.and_then(|error| error.field());
    names
        .iter()
        .any(|name| at_fault == Some(name) || (fields.is_changed(name) && fields.shown(name).is_some()))
}

/// Says what a field shows, in a form that edits. A change that wasn't saved is still one to the older value,
/// unless the user has now been told of the newer.
pub fn shown_value_field(name: &str, value: &str) -> Option<AnyView> {
    let FormContext { unsaved, refusal, .. } = use_context().filter(|form: &FormContext| form.edits)?;
    let is_told = refusal.is_some_and(|error| error.field() == Some(name));
    let unsaved = unsaved.filter(|fields| fields.is_changed(name) && !is_told);
    Some(state_field(name, unsaved.as_ref().and_then(|fields| fields.shown(name)).unwrap_or(value)))
}

/// Says how something stood that isn't in any one field.
pub fn state_field(name: &str, value: &str) -> AnyView {
    view! { <input type="hidden" name=was(name) value=value.to_owned() /> }.into_any()
}

/// Every value that a refused form had under a name.
pub fn sent_values(name: &str) -> Option<Vec<String>> {
    let values = |form: &FormContext| Some(form.unsaved.as_ref()?.all(name).map(String::from).collect());
    with_context(values).flatten()
}

/// Two forms on a page may each have a field of one name.
pub(super) fn id_of(name: &str) -> String {
    let form = with_context(|form: &FormContext| form.action.rsplit('/').next().map(String::from)).flatten();
    format!("{}-{name}", form.unwrap_or_default())
}

#[component]
pub fn Form(
    #[prop(into)] action: String,
    #[prop(default = "stack")] class: &'static str,
    #[prop(optional)] id: Option<&'static str>,
    #[prop(optional)] has_files: bool,
    /// The page to come back to, if this one can't be opened by its address.
    #[prop(optional)]
    page: Option<&'static str>,
    /// It changes something that exists, and its handler reads only what was changed.
    #[prop(optional)]
    edits: bool,
    children: Children,
) -> impl IntoView {
    let here = Rendering::read(|page| page.here.clone());
    let submitted = Rendering::read(|page| page.submitted.clone().filter(|it| it.action == action));
    let (unsaved, refusal) = match submitted.map(|it| (it.fields, it.outcome)) {
        Some((fields, Outcome::Refused(error))) => (Some(fields), Some(error)),
        Some((fields, Outcome::Question { .. } | Outcome::Preview(_))) => (Some(fields), None),
        Some((_, Outcome::Secret { .. })) | None => (None, None),
    };
    let workspace = Rendering::read(|page| page.actor.as_ref().map(service::Actor::workspace_id));
    let context = FormContext { action: action.clone(), unsaved, refusal, edits };
    view! {
        <form
            method="post"
            action=action
            class=class
            id=id
            enctype=has_files.then_some("multipart/form-data")
        >
            <input type="hidden" name="page" value=page.map_or(here, String::from) />
            <input type="hidden" name=ONCE value=Rendering::read(|page| page.once.clone()) />
            {workspace.map(|id| view! { <input type="hidden" name="workspace" value=id.0 /> })}
            <Provider value=context>{children()}</Provider>
        </form>
    }
    .into_any()
}

/// What an [`Action`] sends.
#[derive(Deserialize)]
pub struct Pressed {
    pub value: String,
}

/// A form that is one button.
#[component]
pub fn Action(
    #[prop(into)] to: String,
    #[prop(default = "button")] class: &'static str,
    /// Names the thing acted on, where many buttons look alike.
    #[prop(optional, into)]
    label: Option<String>,
    #[prop(optional, into)] value: Option<String>,
    /// How the thing stands that it acts on, which its handler finds under `state`.
    #[prop(optional, into)]
    seen: Option<String>,
    children: Children,
) -> impl IntoView {
    view! {
        <Form action=to class="inline">
            {seen.map(|seen| state_field("state", &seen))}
            <button
                class=class
                aria-label=label.clone()
                title=label
                name=value.is_some().then_some("value")
                value=value
            >
                {children()}
            </button>
        </Form>
    }
}
