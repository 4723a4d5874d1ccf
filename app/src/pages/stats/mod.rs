//! The statistics of a workspace, a tag or a link, in private and in public, and the pages beside them.

mod bars;
mod cards;
mod chart;
mod compare;
mod conversions;
mod erasing;
mod figures;
mod layout;
mod map;
mod misprints;
mod names;
mod pages;
mod picker;
mod reports;
mod scale;
mod section;
mod sharing;
mod tables;
mod tabs;
mod trend;
mod view_url;

use crate::paths;
use crate::web::Routes;

pub use erasing::erase_panel;
pub use layout::layout;
pub use names::{code_of, label};
pub use section::Section;
pub use sharing::share_panel;
pub use trend::trend;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page(paths::STATS, pages::page)
        .page(paths::STATS_CSV, pages::csv)
        .form(paths::STATS_SHARE, sharing::share)
        .form(paths::STATS_UNSHARE, sharing::unshare)
        .form(paths::STATS_RESUME_SHARE, sharing::resume)
        .page(paths::COMPARE, compare::page)
        .page(paths::MISPRINTS, misprints::page)
        .form(paths::MISPRINTS_DISMISS, misprints::dismiss)
        .page(paths::STATS_SHARING, reports::page)
        .form(paths::STATS_SUBSCRIBE, reports::subscribe)
        .page(paths::UNSUBSCRIBE, reports::unsubscribe_page)
        .form(paths::UNSUBSCRIBE, reports::unsubscribe)
        .page(paths::LINK_CSV, pages::link_csv)
        .form(paths::LINK_SHARE, sharing::share)
        .form(paths::LINK_UNSHARE, sharing::unshare)
        .form(paths::LINK_RESUME_SHARE, sharing::resume)
        .form(paths::LINK_ERASE, erasing::erase)
        .page(paths::PUBLIC_STATS, pages::shared)
        .page(paths::PUBLIC_STATS_CSV, pages::shared_csv)
}
