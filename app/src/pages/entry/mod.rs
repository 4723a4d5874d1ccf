//! The pages for people who aren't signed in.

mod join;
mod reset;
mod sign_in;

use leptos::prelude::*;

use crate::ui::Field;
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/sign-in", sign_in::page)
        .form("/app/sign-in", sign_in::sign_in)
        .form("/app/sign-out", sign_in::sign_out)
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
