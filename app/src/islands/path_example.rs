//! Shows where an address with a path would lead, as the destination and the alias are typed.

use domain::paths::{self, AddedPath};
use domain::{Destination, Schemes};
use leptos::ev;
use leptos::prelude::*;

use super::browser::value_of;

/// With no `address`, it is the alias that is being typed.
#[island]
pub fn PathExample(destination: String, address: Option<String>, schemes: Schemes) -> impl IntoView {
    let example = move |destination: &str, alias: &str| {
        let address =
            address.as_deref().unwrap_or(if alias.trim().is_empty() { "alias" } else { alias.trim() });
        let Ok(destination) = Destination::parse(destination, &schemes) else {
            return "With {1} to {9} or {path} in the destination, the path goes there. Otherwise it is \
                    added."
                .into();
        };
        if let Err(refusal) = paths::check(&destination) {
            return refusal.to_string();
        }
        let added = match paths::segments_wanted(destination.as_str()) {
            0 => "Team/Plans".into(),
            count => Vec::from_iter("123 two three four five six seven eight nine".split(' ').take(count))
                .join("/"),
        };
        let to = AddedPath::parse(&added).unwrap_or_default().onto(destination.as_str());
        format!("/{address}/{added} leads to {to}")
    };
    let (text, set_text) = signal(example(&destination, ""));
    Effect::new(move || {
        let example = example.clone();
        let refresh = move || set_text.set(example(&value_of("#url"), &value_of(".shorten #alias")));
        refresh();
        window_event_listener(ev::input, move |_| refresh());
    });
    view! { <p class="note path-example" aria-live="polite">{text}</p> }
}
