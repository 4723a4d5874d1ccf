//! The dashboard, and each link's own page.

mod address_bar;
mod address_fields;
mod aliases;
mod broken;
mod bulk;
mod changes;
mod damage;
mod dashboard;
mod detail;
mod facts;
mod filter;
mod history;
mod idle;
mod link_page;
mod qr;
mod qr_set;
mod reaching;
mod routing;
mod row;
mod selection;
mod settings;
mod shorten;
mod trash;
mod wording;

use crate::paths;
use crate::web::Routes;

pub use changes::report_change;
pub use filter::{SearchLinks, status_menu};

pub fn routes(routes: Routes) -> Routes {
    changes::routes(routing::routes(routes))
        .page(paths::HOME, dashboard::page)
        .page(paths::APP, dashboard::page)
        .page(paths::APP_HOME, dashboard::page)
        .page(paths::SHARE_TARGET, shorten::shared)
        .page(paths::VISIT, reaching::visit)
        .page(paths::MISSING, reaching::missing)
        .page(paths::GO, address_bar::go)
        .page(paths::SUGGEST, address_bar::suggest)
        .page(paths::OPENSEARCH, address_bar::describe)
        .form(paths::LINKS, shorten::create)
        .form(paths::LINKS_BULK, bulk::change)
        .form(paths::LINKS_UNTRASH, bulk::untrash)
        .page(paths::LINK, detail::page)
        .page(paths::LINK_SETTINGS, settings::page)
        .page(paths::LINK_QR_PAGE, qr::page)
        .page(paths::LINK_QR, qr::image)
        .form(paths::LINK_QR_STYLE_DROP, qr::drop_style)
        .form(paths::LINK_QR_STYLE, qr::save_style)
        .page(paths::QR_SET, qr_set::page)
        .page(paths::QR_SET_SHEET, qr_set::print)
        .page(paths::QR_SET_ZIP, qr_set::zip)
        .page(paths::LINK_HISTORY, history::page)
        .form(paths::LINK_REVERT, history::revert)
        .form(paths::LINK_EDIT, settings::save)
        .form(paths::LINK_MEND, damage::mend)
        .form(paths::LINK_ACCEPT_SITE, broken::accept)
        .form(paths::LINK_USE_ARCHIVE, broken::use_archive)
        .form(paths::LINK_PIN, idle::pin)
        .form(paths::LINK_REVIVE, idle::revive)
        .form(paths::LINK_TRASH, trash::trash)
        .form(paths::LINK_RESTORE, trash::restore)
        .form(paths::LINK_ALIASES, aliases::add)
        .form(paths::LINK_ALIASES_MAIN, aliases::make_main)
        .form(paths::LINK_ALIASES_REMOVE, aliases::remove)
}
