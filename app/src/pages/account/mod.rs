//! A person's own account.

mod keys;
mod profile;
mod sessions;

use leptos::prelude::*;

use crate::ui::Tabs;
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/account", profile::page)
        .form("/app/account/email", profile::change_email)
        .form("/app/account/password", profile::change_password)
        .form("/app/account/delete", profile::delete)
        .page("/app/account/sessions", sessions::page)
        .form("/app/account/sessions/end", sessions::end)
        .form("/app/account/sessions/end-others", sessions::end_others)
        .page("/app/account/keys", keys::page)
        .form("/app/account/keys", keys::create)
        .form("/app/account/keys/{id}/revoke", keys::revoke)
}

fn tabs() -> impl IntoView {
    let tabs = &[
        ("/app/account", "Profile"),
        ("/app/account/sessions", "Sessions"),
        ("/app/account/keys", "API keys"),
    ];
    view! { <Tabs heading="Account" tabs /> }
}
