//! The pages for people who aren't signed in.

mod accept;
mod join;
mod onward;
pub mod provider;
mod reset;
mod sign_in;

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
