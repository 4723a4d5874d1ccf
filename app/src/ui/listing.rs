//! Lists whose search and page are in the address.

use leptos::prelude::*;
use serde::Deserialize;

use super::copy::CopyButton;
use super::icon::{Icon, Shape};
use super::rendering::Rendering;
use crate::web::Outcome;

/// The fields that say which list this is, as opposed to where in it we are.
pub const FILTERS: [&str; 12] =
    ["q", "tag", "status", "sort", "kind", "by", "host", "owner", "account_days", "from", "until", "zone"];

/// A search field, and any menus beside it.
#[component]
pub fn SearchBox(label: &'static str, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    let path = Rendering::read(|page| page.path().to_owned());
    let (field, refusal) = search_field(label);
    let is_filtered =
        Rendering::read(|page| FILTERS[1..].iter().any(|name| page.query.filled(name).is_some()));
    view! {
        <form class="filters instant" role="search" action=path>
            {field}
            {children.map(|menus| view! {
                <label class="button cramped">
                    <input type="checkbox" class="unseen" checked=is_filtered />
                    "Filters"
                </label>
                <div class="menus">{menus()}</div>
            })}
            <button class="button unscripted">"Search"</button>
        </form>
        {refusal}
    }
}

pub fn is_search_refused() -> bool {
    Rendering::read(|page| page.submitted.as_ref().is_some_and(|sent| sent.action.is_empty()))
}

/// The field, and the note to put under it if its search was refused. The list is then shown without it.
pub fn search_field(label: &'static str) -> (AnyView, Option<AnyView>) {
    let is_refused = is_search_refused();
    let (search, refusal) = Rendering::read(|page| match &page.submitted {
        Some(sent) if is_refused => (sent.fields.text("q").to_owned(), Some(sent.outcome.clone())),
        _ => (page.query.text("q").to_owned(), None),
    });
    let refusal = match refusal {
        Some(Outcome::Refused(error)) => Some(super::form::show_refusal(&error)),
        _ => None,
    };
    let field = view! {
        <div class="search">
            <Icon shape=Shape::Search />
            <input
                id="search"
                type="search"
                name="q"
                value=search
                placeholder=label
                autocomplete="off"
                aria-label=label
                aria-invalid=refusal.is_some().then_some("true")
                aria-describedby=refusal.is_some().then_some("search-note")
            />
        </div>
    };
    let note = |text| view! { <p id="search-note" class="note bad" role="alert">{text}</p> }.into_any();
    (field.into_any(), refusal.map(note))
}

/// Says `text`, unless it is a search that left the list empty.
pub fn empty_list(text: &'static str) -> AnyView {
    let is_narrowed = Rendering::read(|page| FILTERS.iter().any(|name| page.query.filled(name).is_some()));
    view! { <p class="card empty">{if is_narrowed { "Nothing matches." } else { text }}</p> }.into_any()
}

/// On a phone, each row becomes a block.
#[component]
pub fn Table(
    headings: &'static [&'static str],
    rows: Vec<AnyView>,
    /// Without it, a table with no rows is left out.
    #[prop(optional)]
    empty: Option<&'static str>,
) -> impl IntoView {
    if rows.is_empty() {
        return empty.map(empty_list).into_any();
    }
    view! {
        <table class="card">
            <thead>
                <tr>
                    {headings.iter().map(|heading| view! { <th scope="col">{*heading}</th> }).collect_view()}
                    <th scope="col"><span class="unseen">"Actions"</span></th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

/// A line of a `<dl class="record">`.
pub fn copyable(label: &'static str, text: String) -> AnyView {
    view! {
        <dt>{label}</dt>
        <dd>
            <code>{text.clone()}</code>
            <CopyButton text prominent=false />
        </dd>
    }
    .into_any()
}

/// The query of a list that has a [`Pager`] and no search.
#[derive(Deserialize)]
pub struct Paging {
    pub cursor: Option<String>,
}

#[component]
pub fn Pager(next_cursor: Option<String>) -> impl IntoView {
    let href = |extra: &[(&str, &str)]| {
        Rendering::read(|page| format!("{}?{}", page.path(), page.query.encode(&FILTERS, extra)))
    };
    let Paging { cursor } = Rendering::read(|page| page.query.read());
    let first = cursor.map(|_| href(&[]));
    let next = next_cursor.as_deref().map(|cursor| href(&[("cursor", cursor)]));
    (first.is_some() || next.is_some()).then(|| {
        view! {
            <nav class="pager" aria-label="Pages">
                {first.map(|href| view! { <a class="button" href=href>"First page"</a> })}
                {next.map(|href| view! {
                    <a class="button" rel="next" href=href>"Next page" <Icon shape=Shape::Chevron /></a>
                })}
            </nav>
        }
    })
}
