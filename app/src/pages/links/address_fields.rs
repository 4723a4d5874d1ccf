//! The fields for a destination and an alias, which are checked as they are typed.

use leptos::prelude::*;
use service::links::Link;

use crate::islands::{AliasField, DestinationField, PathExample};
use crate::ui::{Check, Rendering, shown_value_field, typed};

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

pub fn alias_field(label: &'static str, placeholder: &str, offered: String) -> AnyView {
    let (value, error) = typed("alias");
    let placeholder = placeholder.to_owned();
    view! {
        <div class="field">
            <label for="alias">{label}</label>
            <AliasField value=value.unwrap_or(offered) error placeholder />
        </div>
    }
    .into_any()
}

/// With no link, it is for the one that is being made.
pub fn forward_path_field(link: Option<&Link>) -> AnyView {
    let checked = link.is_some_and(|link| link.controls.forwards_path);
    let destination =
        typed("url").0.or(link.map(|link| link.destination.as_str().into())).unwrap_or_default();
    let address = link.map(|link| link.address().to_owned());
    let schemes = Rendering::read(|page| page.pith.store.link_settings().schemes.clone());
    view! {
        <div class="forward-path">
            <Check name="forward_path" label="Pass on what visitors add after a slash" checked />
            <PathExample destination address schemes />
        </div>
    }
    .into_any()
}

pub fn members_field(checked: bool) -> AnyView {
    view! { <Check name="for_members" label="Only this workspace’s members can follow it" checked /> }
        .into_any()
}
