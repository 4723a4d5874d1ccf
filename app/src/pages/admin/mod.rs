//! The admins' pages.

mod backups;
mod blocks;
mod codes;
mod conflicts;
mod domains;
mod jobs;
mod link_filter;
mod links;
mod lists;
mod machines;
mod pasting;
mod quota;
mod regions;
mod reports;
mod sign_up;
mod tabs;
mod takedowns;
mod try_it;
mod user;
mod users;
mod warnings;
mod words;

use service::features::moderation::destinations::Kind;
use service::identity::accounts::admin::LinkPurpose;
use service::identity::accounts::invitations::To;

use super::{audit, invitations};
use crate::paths;
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .form(paths::ADMIN_DISMISS_WARNINGS, warnings::dismiss)
        .page(paths::ADMIN_LINKS, links::page)
        .form(paths::ADMIN_LINK_DISABLE, links::disable)
        .form(paths::ADMIN_LINK_ENABLE, links::enable)
        .page(paths::ADMIN_TAKEDOWNS, takedowns::page)
        .form(paths::ADMIN_TAKEDOWNS, takedowns::take_down)
        .form(paths::ADMIN_TAKEDOWN_UNDO, takedowns::undo)
        .page(paths::ADMIN_REPORTS, reports::page)
        .form(paths::ADMIN_LINK_DISMISS, reports::dismiss)
        .page(paths::ADMIN_USERS, users::page)
        .page(paths::ADMIN_USER, user::page)
        .form(paths::ADMIN_USER, users::change)
        .form(paths::ADMIN_USER_RESET_LINK, async |member, id| {
            user::link(member, id, LinkPurpose::Reset).await
        })
        .form(paths::ADMIN_USER_VERIFY_LINK, async |member, id| {
            user::link(member, id, LinkPurpose::Verification).await
        })
        .form(paths::ADMIN_USER_QUOTA, user::set_quota)
        .form(paths::ADMIN_USER_DELETE, user::delete)
        .page(paths::ADMIN_SIGN_UP, sign_up::page)
        .form(paths::ADMIN_SIGN_UP, sign_up::set_mode)
        .form(paths::ADMIN_SECOND_FACTOR, sign_up::require_second_factor)
        .form(paths::ADMIN_PERSONAL, sign_up::limit_personal)
        .form(paths::ADMIN_QUOTA, sign_up::set_quota)
        .form(paths::ADMIN_INVITATIONS, async |member| invitations::invite(member, To::Site).await)
        .form(paths::ADMIN_INVITATION_REVOKE, async |member, id| {
            invitations::revoke(member, id, To::Site).await
        })
        .form(paths::ADMIN_INVITATION_AGAIN, async |member, id| {
            invitations::send_again(member, id, To::Site).await
        })
        .page(paths::ADMIN_AUDIT, async |member| audit::of_instance(member, tabs::tabs).await)
        .page(paths::ADMIN_WORDS, words::page)
        .page(paths::ADMIN_CONFLICTS, conflicts::page)
        .form(paths::ADMIN_CONFLICTS_HAND_OVER, conflicts::hand_over)
        .form(paths::ADMIN_WORDS_RESERVE, words::reserve)
        .form(paths::ADMIN_WORDS_BLOCK, words::block)
        .form(paths::ADMIN_WORD_REMOVE, words::remove)
        .page(paths::ADMIN_MACHINES, machines::page)
        .form(paths::ADMIN_MACHINES_FORGET, machines::forget)
        .form(paths::ADMIN_JOB_RETRY, jobs::retry)
        .form(paths::ADMIN_JOB_DISCARD, jobs::discard)
        .form(paths::ADMIN_REGIONS, regions::set)
        .form(paths::ADMIN_REGIONS_REMOVE, regions::remove)
        .page(paths::ADMIN_CODES, codes::page)
        .page(paths::ADMIN_BLOCKS, blocks::page)
        .form(paths::ADMIN_BLOCKS_PREVIEW, blocks::preview)
        .form(paths::ADMIN_BLOCKS, async |member| blocks::add(member, Kind::Block).await)
        .form(paths::ADMIN_BLOCKS_EXCEPT, async |member| blocks::add(member, Kind::Exception).await)
        .form(paths::ADMIN_BLOCKS_ALLOW, async |member| blocks::add(member, Kind::Allowed).await)
        .form(paths::ADMIN_BLOCK_REMOVE, blocks::remove)
        .page(paths::ADMIN_LISTS, lists::page)
        .form(paths::ADMIN_LISTS_SUBSCRIBE, lists::subscribe)
        .form(paths::ADMIN_LISTS_UPLOAD, lists::upload)
        .form(paths::ADMIN_DRAFT_APPLY, lists::apply)
        .form(paths::ADMIN_DRAFT_DISCARD, lists::discard)
        .form(paths::ADMIN_LIST_REFRESH, lists::refresh)
        .form(paths::ADMIN_LIST_REMOVE, lists::remove)
        .page(paths::ADMIN_DOMAINS, domains::page)
        .form(paths::ADMIN_DOMAINS_MAIN, domains::set_main)
        .form(paths::ADMIN_DOMAINS_APPS, super::workspace::app_links::save_main)
        .form(paths::ADMIN_DOMAINS_FORGET, domains::forget)
        .form(paths::ADMIN_DOMAIN_DECIDE, domains::decide)
        .form(paths::ADMIN_DOMAIN_RELEASE, domains::release)
}
