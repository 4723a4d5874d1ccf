//! The fields for a destination and an alias, which are checked as they are typed.

use leptos::prelude::*;

use crate::islands::{AliasField, DestinationField};
use crate::ui::{Rendering, shown_value_field, typed};

pub fn destination_field(value: &str, is_first: bool) -> AnyView {
    let (typed, error) = typed("url");
    let shown = shown_value_field("url", value);
    let value = typed.unwrap_or(value.into());
    let schemes = Rendering::read(|page| page.pith.store.link_settings().schemes.clone());
    view! {
        <div class="field wide">
            <label for="url">"Destination"</label>
            <DestinationField value error schemes is_first />
            {shown}
        </div>
    }
    .into_any()
}

pub fn alias_field(label: &'static str, placeholder: &str) -> AnyView {
    let (value, error) = typed("alias");
    let placeholder = placeholder.to_owned();
    view! {
        <div class="field">
            <label for="alias">{label}</label>
            <AliasField value=value.unwrap_or_default() error placeholder />
        </div>
    }
    .into_any()
}
