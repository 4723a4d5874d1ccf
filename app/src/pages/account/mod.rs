//! A person's own account.

mod keys;
mod profile;
mod security;
mod sessions;
mod tabs;
mod tools;
mod workspaces;

use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/account", profile::page)
        .form("/app/account/email", profile::change_email)
        .form("/app/account/email/cancel", profile::cancel_email_change)
        .form("/app/account/password", profile::change_password)
        .form("/app/account/delete", profile::delete)
        .form("/app/account/verify-again", profile::verify_again)
        .page("/app/verify", profile::verify)
        .page("/app/account/security", security::page)
        .form("/app/account/security/on", security::enable)
        .form("/app/account/security/change", security::change)
        .form("/app/account/security/connect", security::connect)
        .form("/app/account/security/disconnect", security::disconnect)
        .page("/app/account/workspaces", workspaces::page)
        .form("/app/account/workspaces", workspaces::create)
        .page("/app/account/sessions", sessions::page)
        .form("/app/account/sessions/end", sessions::end)
        .form("/app/account/sessions/end-others", sessions::end_others)
        .page("/app/account/keys", keys::page)
        .form("/app/account/keys", keys::create)
        .form("/app/account/keys/{id}/revoke", keys::revoke)
        .page("/app/account/tools", tools::page)
        .form("/app/account/tools/sharex", tools::sharex)
        .page("/app/manifest.webmanifest", tools::manifest)
}
