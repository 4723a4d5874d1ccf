//! The dashboard, and each link's own page.

mod aliases;
mod bulk;
mod dashboard;
mod detail;
mod parts;
mod qr;
mod row;
mod shorten;

use service::Result;
use service::links::{Filter, Listing};

pub use dashboard::status_menu;
pub use parts::{DestinationText, ShortLink, heading_of, status_badge};

use crate::web::{Fields, Routes};

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/", dashboard::page)
        .page("/app", dashboard::page)
        .page("/app/", dashboard::page)
        .form("/app/links", shorten::create)
        .form("/app/links/bulk", bulk::change)
        .form("/app/links/untrash", bulk::untrash)
        .page("/app/links/{id}", detail::page)
        .page("/app/links/{id}/qr", qr::image)
        .form("/app/links/{id}/edit", detail::edit)
        .form("/app/links/{id}/trash", detail::trash)
        .form("/app/links/{id}/restore", detail::restore)
        .form("/app/links/{id}/aliases", aliases::add)
        .form("/app/links/{id}/aliases/main", aliases::make_main)
        .form("/app/links/{id}/aliases/remove", aliases::remove)
}

/// The list that a query, or a form about that list, describes.
pub fn listing(fields: &Fields) -> Result<Listing> {
    let filter = Filter {
        search: fields.text("q").to_owned(),
        tag: fields.filled("tag").map(String::from),
        status: fields.filled("status").map(str::parse).transpose()?,
    };
    let sort = fields.filled("sort").map(str::parse).transpose()?.unwrap_or_default();
    Ok(Listing { filter, sort, limit: None, cursor: fields.filled("cursor").map(String::from) })
}
