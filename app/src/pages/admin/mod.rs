//! The admins' pages.

mod codes;
mod conflicts;
mod domains;
mod links;
mod machines;
mod sign_up;
mod try_it;
mod users;
mod words;

use leptos::prelude::*;
use service::health;
use service::moderation::Added;

use crate::ui::{Tabs, count};
use crate::web::{Member, Reply, Routes};

pub fn routes(routes: Routes) -> Routes {
    routes
        .form("/app/admin/dismiss-warnings", dismiss_warnings)
        .page("/app/admin/links", links::page)
        .form("/app/admin/links/{id}/disable", links::disable)
        .form("/app/admin/links/{id}/enable", links::enable)
        .page("/app/admin/users", users::page)
        .form("/app/admin/users/{id}", users::change)
        .form("/app/admin/users/{id}/reset-link", users::reset_link)
        .page("/app/admin/sign-up", sign_up::page)
        .form("/app/admin/sign-up", sign_up::set_mode)
        .form("/app/admin/invitations", sign_up::invite)
        .form("/app/admin/invitations/{id}/revoke", sign_up::revoke)
        .page("/app/admin/words", words::page)
        .page("/app/admin/words/conflicts", conflicts::page)
        .form("/app/admin/words/reserve", words::reserve)
        .form("/app/admin/words/block", words::block)
        .form("/app/admin/words/{id}/remove", words::remove)
        .page("/app/admin/machines", machines::page)
        .form("/app/admin/machines/forget", machines::forget)
        .form("/app/admin/regions", machines::place)
        .form("/app/admin/regions/remove", machines::unplace)
        .page("/app/admin/codes", codes::page)
        .page("/app/admin/domains", domains::page)
        .form("/app/admin/domains", domains::block)
        .form("/app/admin/domains/{id}/remove", domains::unblock)
}

fn tabs() -> impl IntoView {
    let tabs = &[
        ("/app/admin/links", "Links"),
        ("/app/admin/users", "Users"),
        ("/app/admin/sign-up", "Sign-up"),
        ("/app/admin/words", "Words"),
        ("/app/admin/domains", "Domains"),
        ("/app/admin/codes", "Codes"),
        ("/app/admin/machines", "Machines"),
    ];
    view! { <Tabs heading="Admin" tabs /> }
}

fn summary(added: Added, thing: &str) -> String {
    match added.already_listed {
        0 => format!("Added {}.", count(added.new, thing)),
        known => format!("Added {}. The list already had {}.", count(added.new, thing), count(known, thing)),
    }
}

async fn dismiss_warnings(member: Member) -> Reply {
    health::dismiss_warnings(&member.pith, &member.actor).await?;
    member.go(member.form_page())
}
