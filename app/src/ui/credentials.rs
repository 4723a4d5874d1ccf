//! The fields by which someone proves who they are.

use leptos::prelude::*;
use serde::Deserialize;

use super::inputs::Field;

/// The address that someone signs in with.
#[component]
pub fn OwnEmail(#[prop(optional)] value: String, #[prop(optional)] autofocus: bool) -> impl IntoView {
    view! {
        <Field
            name="email"
            label="Email"
            kind="email"
            autocomplete="username"
            value
            required=true
            autofocus
        />
    }
}

#[component]
pub fn NewPassword(label: &'static str) -> impl IntoView {
    let hint = "Three or four unrelated words make a strong one.";
    view! { <Field name="password" label kind="password" autocomplete="new-password" hint required=true /> }
}

pub fn code_field(autofocus: bool) -> impl IntoView {
    let hint = "From your authenticator app, or one of your recovery codes.";
    view! { <Field name="code" label="Code" autocomplete="one-time-code" hint required=true autofocus /> }
}

/// Someone who has no password is asked to have signed in lately instead.
pub fn current_password(has_password: bool) -> Option<AnyView> {
    has_password.then(|| {
        view! {
            <Field
                name="current_password"
                label="Current password"
                kind="password"
                autocomplete="current-password"
                required=true
            />
        }
        .into_any()
    })
}

/// A form that has only [`current_password`].
#[derive(Deserialize)]
pub struct CurrentPassword {
    pub current_password: String,
}

/// The secret in a link that was mailed or passed on.
#[derive(Deserialize)]
pub struct Token {
    pub token: String,
}
