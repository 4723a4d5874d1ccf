//! The pages for people who aren't signed in.

mod accept;
mod join;
mod next_page;
pub mod provider;
mod reset;
mod sign_in;

use crate::paths;
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page(paths::SIGN_IN, sign_in::page)
        .form(paths::SIGN_IN, sign_in::sign_in)
        .page(paths::SIGN_IN_CODE, sign_in::code_page)
        .form(paths::SIGN_IN_CODE, sign_in::answer)
        .page(paths::OIDC, provider::begin)
        .page(paths::OIDC_CALLBACK, provider::finish)
        .page(paths::JOIN, accept::page)
        .form(paths::JOIN, accept::accept)
        .page(paths::FORGOT_PASSWORD, reset::ask_page)
        .form(paths::FORGOT_PASSWORD, reset::ask)
        .form(paths::SIGN_OUT, sign_in::sign_out)
        .page(paths::ACCOUNT_DELETED, sign_in::deleted_page)
        .page(paths::SETUP, join::set_up_page)
        .form(paths::SETUP, join::set_up)
        .page(paths::SIGN_UP, join::sign_up_page)
        .form(paths::SIGN_UP, join::sign_up)
        .page(paths::RESET_PASSWORD, reset::page)
        .form(paths::RESET_PASSWORD, reset::reset)
}
