//! The admins' pages.

mod added;
mod blocks;
mod codes;
mod conflicts;
mod domains;
mod jobs;
mod link_filter;
mod links;
mod lists;
mod machines;
mod reports;
mod sign_up;
mod tabs;
mod takedowns;
mod try_it;
mod user;
mod users;
mod warnings;
mod words;

use service::accounts::admin::Errand;
use service::accounts::invitations::To;
use service::moderation::destinations::Kind;

use super::{audit, invitations};
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .form("/app/admin/dismiss-warnings", warnings::dismiss)
        .page("/app/admin/links", links::page)
        .form("/app/admin/links/{id}/disable", links::disable)
        .form("/app/admin/links/{id}/enable", links::enable)
        .page("/app/admin/links/takedowns", takedowns::page)
        .form("/app/admin/links/takedowns", takedowns::take_down)
        .form("/app/admin/takedowns/{id}/undo", takedowns::undo)
        .page("/app/admin/reports", reports::page)
        .form("/app/admin/links/{id}/dismiss", reports::dismiss)
        .page("/app/admin/users", users::page)
        .page("/app/admin/users/{id}", user::page)
        .form("/app/admin/users/{id}", users::change)
        .form("/app/admin/users/{id}/reset-link", async |member, id| {
            user::link(member, id, Errand::Reset).await
        })
        .form("/app/admin/users/{id}/verify-link", async |member, id| {
            user::link(member, id, Errand::Verification).await
        })
        .form("/app/admin/users/{id}/quota", user::set_quota)
        .form("/app/admin/users/{id}/delete", user::delete)
        .page("/app/admin/sign-up", sign_up::page)
        .form("/app/admin/sign-up", sign_up::set_mode)
        .form("/app/admin/second-factor", sign_up::require_second_factor)
        .form("/app/admin/quota", sign_up::set_quota)
        .form("/app/admin/invitations", async |member| invitations::invite(member, To::Site).await)
        .form("/app/admin/invitations/{id}/revoke", async |member, id| {
            invitations::revoke(member, id, To::Site).await
        })
        .form("/app/admin/invitations/{id}/again", async |member, id| {
            invitations::send_again(member, id, To::Site).await
        })
        .page("/app/admin/audit", async |member| audit::of_instance(member, tabs::tabs).await)
        .page("/app/admin/words", words::page)
        .page("/app/admin/words/conflicts", conflicts::page)
        .form("/app/admin/words/conflicts/hand-over", conflicts::hand_over)
        .form("/app/admin/words/reserve", words::reserve)
        .form("/app/admin/words/block", words::block)
        .form("/app/admin/words/{id}/remove", words::remove)
        .page("/app/admin/machines", machines::page)
        .form("/app/admin/machines/forget", machines::forget)
        .form("/app/admin/jobs/{id}/retry", jobs::retry)
        .form("/app/admin/jobs/{id}/discard", jobs::discard)
        .form("/app/admin/regions", machines::place)
        .form("/app/admin/regions/remove", machines::unplace)
        .page("/app/admin/codes", codes::page)
        .page("/app/admin/domains", blocks::page)
        .form("/app/admin/domains/preview", blocks::preview)
        .form("/app/admin/domains", async |member| blocks::add(member, Kind::Block).await)
        .form("/app/admin/domains/except", async |member| blocks::add(member, Kind::Exception).await)
        .form("/app/admin/domains/allow", async |member| blocks::add(member, Kind::Allowed).await)
        .form("/app/admin/domains/{id}/remove", blocks::remove)
        .page("/app/admin/lists", lists::page)
        .form("/app/admin/lists/subscribe", lists::subscribe)
        .form("/app/admin/lists/upload", lists::upload)
        .form("/app/admin/lists/drafts/{id}/apply", lists::apply)
        .form("/app/admin/lists/drafts/{id}/discard", lists::discard)
        .form("/app/admin/lists/{id}/refresh", lists::refresh)
        .form("/app/admin/lists/{id}/remove", lists::remove)
        .page("/app/admin/short-domains", domains::page)
        .form("/app/admin/short-domains/main", domains::set_main)
        .form("/app/admin/short-domains/forget", domains::forget)
        .form("/app/admin/short-domains/{id}/decide", domains::decide)
        .form("/app/admin/short-domains/{id}/release", domains::release)
}
