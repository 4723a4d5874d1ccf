//! The statistics of a workspace, a tag or a link, and the public page that shows a tag's or a link's.

mod address;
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

use crate::web::Routes;

pub use layout::layout;
pub use manage::{erase_panel, share_panel};
pub use names::{code_of, label};
pub use section::Section;
pub use trend::trend;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/stats", pages::page)
        .page("/app/stats/csv", pages::csv)
        .form("/app/stats/share", manage::share)
        .form("/app/stats/unshare", manage::unshare)
        .form("/app/stats/resume-share", manage::resume)
        .page("/app/links/{id}/csv", pages::link_csv)
        .form("/app/links/{id}/share", manage::share)
        .form("/app/links/{id}/unshare", manage::unshare)
        .form("/app/links/{id}/resume-share", manage::resume)
        .form("/app/links/{id}/erase", manage::erase)
        .page("/app/shared", pages::shared)
        .page("/app/shared/csv", pages::shared_csv)
}
