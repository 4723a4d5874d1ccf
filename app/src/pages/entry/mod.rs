//! The pages for people who aren't signed in.

mod accept;
mod join;
pub mod provider;
mod reset;
mod sign_in;

use leptos::prelude::*;

use crate::ui::Field;
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/sign-in", sign_in::page)
        .form("/app/sign-in", sign_in::sign_in)
        .page("/app/sign-in/code", sign_in::code_page)
        .form("/app/sign-in/code", sign_in::answer)
        .page("/app/oidc", provider::begin)
        .page("/app/oidc/callback", provider::finish)
        .page("/app/join", accept::page)
        .form("/app/join", accept::accept)
        .page("/app/forgot", reset::ask_page)
        .form("/app/forgot", reset::ask)
        .form("/app/sign-out", sign_in::sign_out)
        .page("/app/deleted", sign_in::deleted_page)
        .page("/app/setup", join::set_up_page)
        .form("/app/setup", join::set_up)
        .page("/app/sign-up", join::sign_up_page)
        .form("/app/sign-up", join::sign_up)
        .page("/app/reset", reset::page)
        .form("/app/reset", reset::reset)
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

/// The dashboard, in the workspace that someone has just joined.
fn home_in(workspace_id: Option<i64>) -> String {
    workspace_id.map_or("/".into(), |id| format!("/?workspace={id}"))
}

/// Another of these pages, for someone who may be on their way to joining a workspace.
fn with_invitation(path: &str, guest: &crate::web::Guest) -> String {
    format!("{path}?{}", guest.query.encode(&["token", "next"], &[])).trim_end_matches('?').into()
}
