//! The dashboard, and each link's own page.

mod address_fields;
mod aliases;
mod bulk;
mod damage;
mod dashboard;
mod detail;
mod filter;
mod history;
mod idle;
mod qr;
mod qr_set;
mod routing;
mod row;
mod selection;
mod settings;
mod shorten;

use crate::web::Routes;

pub use filter::{listing, status_menu};

pub fn routes(routes: Routes) -> Routes {
    routing::routes(routes)
        .page("/", dashboard::page)
        .page("/app", dashboard::page)
        .page("/app/", dashboard::page)
        .page("/app/share", shorten::shared)
        .form("/app/links", shorten::create)
        .form("/app/links/bulk", bulk::change)
        .form("/app/links/bulk/dismiss", bulk::dismiss)
        .form("/app/links/untrash", bulk::untrash)
        .page("/app/links/{id}", detail::page)
        .page("/app/links/{id}/qr", qr::image)
        .form("/app/links/{id}/qr/style", qr::save_style)
        .page("/app/qr", qr_set::page)
        .page("/app/qr/sheet", qr_set::print)
        .page("/app/qr/zip", qr_set::zip)
        .page("/app/links/{id}/history", history::page)
        .form("/app/links/{id}/revert", history::revert)
        .form("/app/links/{id}/edit", settings::save)
        .form("/app/links/{id}/mend", damage::mend)
        .form("/app/links/{id}/pin", idle::pin)
        .form("/app/links/{id}/revive", idle::revive)
        .form("/app/links/{id}/trash", detail::trash)
        .form("/app/links/{id}/restore", detail::restore)
        .form("/app/links/{id}/aliases", aliases::add)
        .form("/app/links/{id}/aliases/main", aliases::make_main)
        .form("/app/links/{id}/aliases/remove", aliases::remove)
}
