//! Pasting entries into a list, and what is said afterwards.

use leptos::prelude::*;
use service::features::moderation::Added;

use crate::ui::{Field, count};

pub fn field(name: &'static str, label: &'static str) -> AnyView {
    let hint = "One a line, or with commas between.";
    view! { <Field name label kind="lines" hint required=true /> }.into_any()
}

pub fn summary(added: Added, thing: &str) -> String {
    match added.already_listed {
        0 => format!("Added {}.", count(added.new, thing)),
        known => format!("Added {}. The list already had {}.", count(added.new, thing), count(known, thing)),
    }
}
