//! What people type and choose in a form.

use domain::Tags;
use leptos::prelude::*;

use super::alerts::alert_note;
use super::form::{id_of, is_any_field_refused, sent_values, shown_value_field, typed};
use super::rendering::Rendering;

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
    let id = id_of(name);
    let (typed, error) = typed(name);
    let shown = shown_value_field(name, &value);
    let value = typed.filter(|_| kind != "password").unwrap_or(value);
    // A browser counts whole minutes from the value that it was given, and would refuse any other time.
    let step = (kind == "datetime-local" && value.matches(':').count() > 1).then_some("any");
    let is_refused = error.is_some();
    let note_id = format!("{id}-note");
    // A browser takes the first field that asks for the focus, and that should be the one at fault.
    let is_any_refused = is_any_field_refused();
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
        _ => {
            view! { <input {..shared} type=kind value=value autocomplete=autocomplete list=list step=step /> }
                .into_any()
        }
    };
    view! {
        <div class="field">
            <label for=id>{label}</label>
            {control}
            {shown}
            {note.map(|note| view! {
                <p id=note_id class=if is_refused { "note bad" } else { "note" }>{note}</p>
            })}
        </div>
    }
    .into_any()
}

#[component]
pub fn Check(name: &'static str, label: &'static str, #[prop(optional)] checked: bool) -> impl IntoView {
    let (typed, error) = typed(name);
    let shown = shown_value_field(name, if checked { "on" } else { "" });
    let checked = typed.map_or(checked, |value| !value.is_empty());
    view! {
        {shown}
        <label class="check">
            <input type="checkbox" name=name checked=checked autofocus=error.is_some() />
            {label}
        </label>
        {error.map(alert_note)}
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
    let chosen = sent_values(name).unwrap_or(chosen);
    let check = |(value, text): (String, String)| {
        view! {
            <label class="check">
                <input type="checkbox" name=name checked=chosen.contains(&value) value=value.clone() />
                {text}
            </label>
        }
    };
    view! {
        <fieldset class="checks">
            <legend>{label}</legend>
            {options.into_iter().map(check).collect_view()}
        </fieldset>
    }
    .into_any()
}

/// For a [`Menu`] or [`Checks`]: each value, and its label.
pub fn options<const N: usize>(options: [(&str, &str); N]) -> Vec<(String, String)> {
    options.map(|(value, label)| (value.to_owned(), label.to_owned())).into()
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
    let shown = shown_value_field(name, value.as_deref().unwrap_or_default());
    let (typed, error) = typed(name);
    let chosen = typed.or(value).unwrap_or_else(|| Rendering::read(|page| page.query.text(name).to_owned()));
    let option = |(value, text): (String, String)| {
        view! {
            <option selected=value == chosen value=value.clone()>{text}</option>
        }
    };
    view! {
        <div class="field">
            <label for=id.clone() class=label_unseen.then_some("unseen")>{label}</label>
            // Going back would otherwise restore a choice that the page doesn't show.
            <select id=id name=name autocomplete="off">
                {options.into_iter().map(option).collect_view()}
            </select>
            {shown}
            {error.map(alert_note)}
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
    let shown = shown_value_field(name, &chosen);
    let (typed, error) = typed(name);
    let chosen = typed.unwrap_or(chosen);
    let radio = |&[value, label, about]: &[&'static str; 3]| {
        view! {
            <label class="check">
                <input type="radio" name=name value=value checked=value == chosen />
                <span><strong>{label}</strong> " " <span class="muted">{about}</span></span>
            </label>
        }
    };
    let error = error.map(alert_note);
    view! { {options.iter().map(radio).collect_view()} {shown} {error} }.into_any()
}

/// Its page has a [`tag_list`].
#[component]
pub fn TagsField(
    #[prop(default = "tags")] name: &'static str,
    label: &'static str,
    #[prop(optional)] tags: Vec<String>,
) -> impl IntoView {
    let value = Tags::list(&tags);
    view! { <Field name label value list="tags" placeholder="Tags, with commas between" /> }
}

/// What each [`TagsField`] suggests.
pub fn tag_list(tags: Vec<String>) -> AnyView {
    let option = |tag: String| {
        let written = Tags::list(&[tag]);
        view! { <option value=written></option> }
    };
    view! { <datalist id="tags">{tags.into_iter().map(option).collect_view()}</datalist> }.into_any()
}
