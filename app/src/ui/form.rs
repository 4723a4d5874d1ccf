//! Forms whose fields fill themselves in again after a refusal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use leptos::context::Provider;
use leptos::prelude::*;

use crate::islands::{Icon, Shape};
use crate::web::{Fields, Outcome, Rendering};

/// Whether something on the page has shown the refusal.
#[derive(Clone, Default)]
pub(super) struct Claimed(Arc<AtomicBool>);

impl Claimed {
    pub fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// The form that a field is in.
#[derive(Clone)]
struct Within {
    action: String,
    refused: Option<(Fields, service::Error)>,
}

/// What was typed in a field of a refused form, and the refusal if it was that field's fault.
pub fn typed(name: &str) -> (Option<String>, Option<String>) {
    let Some((fields, error)) = with_context(|form: &Within| form.refused.clone()).flatten() else {
        return (None, None);
    };
    let message = (error.field() == Some(name)).then(|| {
        with_context(|claimed: &Claimed| claimed.0.store(true, Relaxed));
        error.to_string()
    });
    (Some(fields.text(name).to_owned()), message)
}

/// Every value that a refused form had under a name.
pub fn sent(name: &str) -> Option<Vec<String>> {
    let values = |form: &Within| Some(form.refused.as_ref()?.0.all(name).map(String::from).collect());
    with_context(values).flatten()
}

/// Two forms on a page may each have a field of one name.
fn id_of(name: &str) -> String {
    let form = with_context(|form: &Within| form.action.rsplit('/').next().map(String::from)).flatten();
    format!("{}-{name}", form.unwrap_or_default())
}

#[component]
pub fn Form(
    #[prop(into)] action: String,
    #[prop(default = "stack")] class: &'static str,
    #[prop(optional)] id: Option<&'static str>,
    #[prop(optional)] has_files: bool,
    children: Children,
) -> impl IntoView {
    let (here, submitted) =
        Rendering::read(|page| (page.here.clone(), page.submitted.clone().filter(|it| it.action == action)));
    let refused = submitted.and_then(|submitted| match submitted.outcome {
        Outcome::Refused(error) => Some((submitted.fields, error)),
        Outcome::Secret { .. } => None,
    });
    let workspace = Rendering::read(|page| page.actor.as_ref().map(service::Actor::workspace_id));
    let within = Within { action: action.clone(), refused };
    view! {
        <form method="post" action=action class=class id=id enctype=has_files.then_some("multipart/form-data")>
            <input type="hidden" name="page" value=here />
            {workspace.map(|id| view! { <input type="hidden" name="workspace" value=id /> })}
            <Provider value=within>{children()}</Provider>
        </form>
    }
    .into_any()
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
    children: Children,
) -> impl IntoView {
    view! {
        <Form action=to class="inline">
            <button class=class aria-label=label.clone() title=label name=value.is_some().then_some("value") value=value>
                {children()}
            </button>
        </Form>
    }
}

/// A labelled input, or with `kind="lines"` a text area. A password is never sent back.
#[component]
pub fn Field(
    name: &'static str,
    label: &'static str,
    #[prop(default = "text")] kind: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(default = "off")] autocomplete: &'static str,
    /// The id of a list of suggestions.
    #[prop(optional)]
    list: Option<&'static str>,
    #[prop(optional)] required: bool,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    let (id, (typed, error)) = (id_of(name), typed(name));
    let value = typed.filter(|_| kind != "password").unwrap_or(value);
    let (is_refused, note_id) = (error.is_some(), format!("{id}-note"));
    // A browser takes the first field that asks for the focus, and that should be the one at fault.
    let is_any_refused =
        with_context(|form: &Within| form.refused.as_ref().is_some_and(|(_, error)| error.field().is_some()))
            == Some(true);
    let note = error.or(hint.map(String::from));
    let shared = view! {
        <{..}
            id=id.clone()
            name=name
            dir="auto"
            placeholder=placeholder
            required=required
            autofocus=is_refused || (autofocus && !is_any_refused)
            aria-invalid=is_refused.then_some("true")
            aria-describedby=note.is_some().then(|| note_id.clone())
        />
    };
    let control = match kind {
        "lines" => view! { <textarea rows="4" spellcheck="false" {..shared}>{value}</textarea> }.into_any(),
        _ => view! { <input {..shared} type=kind value=value autocomplete=autocomplete list=list /> }
            .into_any(),
    };
    view! {
        <div class="field">
            <label for=id>{label}</label>
            {control}
            {note.map(|note| view! { <p id=note_id class=if is_refused { "note bad" } else { "note" }>{note}</p> })}
        </div>
    }
    .into_any()
}

#[component]
pub fn Check(name: &'static str, label: &'static str, #[prop(optional)] checked: bool) -> impl IntoView {
    let (typed, error) = typed(name);
    let checked = typed.map_or(checked, |value| !value.is_empty());
    view! {
        <label class="check"><input type="checkbox" name=name checked=checked autofocus=error.is_some() /> {label}</label>
        {error.map(|text| view! { <p class="note bad" role="alert">{text}</p> })}
    }
}

/// Any number of values, each with its label.
#[component]
pub fn Checks(
    name: &'static str,
    label: &'static str,
    options: Vec<(String, String)>,
    chosen: Vec<String>,
) -> impl IntoView {
    let chosen = sent(name).unwrap_or(chosen);
    let check = |(value, text): (String, String)| {
        view! { <label class="check"><input type="checkbox" name=name checked=chosen.contains(&value) value=value.clone() /> {text}</label> }
    };
    view! { <fieldset class="checks"><legend>{label}</legend>{options.into_iter().map(check).collect_view()}</fieldset> }.into_any()
}

/// A choice among values and their labels. In a search form it shows what the query has.
#[component]
pub fn Menu(
    name: &'static str,
    label: &'static str,
    options: Vec<(String, String)>,
    #[prop(optional, into)] value: Option<String>,
    #[prop(optional)] label_unseen: bool,
) -> impl IntoView {
    let id = format!("{}-{}", id_of(name), label.replace(' ', "-"));
    let refused =
        with_context(|form: &Within| Some(form.refused.as_ref()?.0.text(name).to_owned())).flatten();
    let chosen =
        refused.or(value).unwrap_or_else(|| Rendering::read(|page| page.query.text(name).to_owned()));
    let option = |(value, text): (String, String)| view! { <option selected=value == chosen value=value.clone()>{text}</option> };
    view! {
        <div class="field">
            <label for=id.clone() class=label_unseen.then_some("unseen")>{label}</label>
            <select id=id name=name>{options.into_iter().map(option).collect_view()}</select>
        </div>
    }
    .into_any()
}

/// One of a few values, each with its label and what it means.
#[component]
pub fn Radios(
    name: &'static str,
    options: &'static [[&'static str; 3]],
    #[prop(into)] chosen: String,
) -> impl IntoView {
    let chosen = with_context(|form: &Within| Some(form.refused.as_ref()?.0.text(name).to_owned()))
        .flatten()
        .unwrap_or(chosen);
    let radio = |&[value, label, about]: &[&'static str; 3]| {
        view! {
            <label class="check">
                <input type="radio" name=name value=value checked=value == chosen />
                <span><strong>{label}</strong> " " <span class="muted">{about}</span></span>
            </label>
        }
    };
    options.iter().map(radio).collect_view().into_any()
}

/// Carries fields of the page's query on to a form.
pub fn carried(names: &[&'static str]) -> AnyView {
    let values = Rendering::read(|page| {
        names.iter().filter_map(|name| Some((*name, page.query.filled(name)?.to_owned()))).collect::<Vec<_>>()
    });
    values
        .into_iter()
        .map(|(name, value)| view! { <input type="hidden" name=name value=value /> })
        .collect_view()
        .into_any()
}

/// Something that is seldom needed. It opens by itself when a form whose path starts with `action` was refused.
#[component]
pub fn Fold(
    summary: &'static str,
    #[prop(optional, into)] action: Option<String>,
    #[prop(optional)] open: bool,
    children: Children,
) -> impl IntoView {
    let was_sent = Rendering::read(|page| {
        page.submitted.as_ref().zip(action).is_some_and(|(sent, action)| sent.action.starts_with(&action))
    });
    view! {
        <details class="fold" open=open || was_sent>
            <summary><Icon shape=Shape::Chevron />{summary}</summary>
            <div class="stack">{children()}</div>
        </details>
    }
    .into_any()
}
