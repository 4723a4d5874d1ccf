//! The statistics of a workspace, a tag or a link, and the public page that shows a tag's or a link's.

mod cards;
mod chart;
mod figures;
mod layout;
mod manage;
mod map;
mod names;
mod pages;
mod picker;
mod section;
mod tables;
mod trend;
mod view_url;

use crate::paths;
use crate::web::Routes;

pub use layout::layout;
pub use manage::{erase_panel, share_panel};
pub use names::{code_of, label};
pub use section::Section;
pub use trend::trend;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page(paths::STATS, pages::page)
        .page(paths::STATS_CSV, pages::csv)
        .form(paths::STATS_SHARE, manage::share)
        .form(paths::STATS_UNSHARE, manage::unshare)
        .form(paths::STATS_RESUME_SHARE, manage::resume)
        .page(paths::LINK_CSV, pages::link_csv)
        .form(paths::LINK_SHARE, manage::share)
        .form(paths::LINK_UNSHARE, manage::unshare)
        .form(paths::LINK_RESUME_SHARE, manage::resume)
        .form(paths::LINK_ERASE, manage::erase)
        .page(paths::PUBLIC_STATS, pages::shared)
        .page(paths::PUBLIC_STATS_CSV, pages::shared_csv)
}
