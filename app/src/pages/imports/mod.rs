//! Moving links in and out.

mod export;
mod lines;
mod preview;
mod progress;
mod uploads;

use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/imports", uploads::page)
        .form("/app/imports", uploads::upload)
        .page("/app/imports/{id}", uploads::one)
        .form("/app/imports/{id}/start", preview::start)
        .form("/app/imports/{id}/discard", uploads::discard)
        .page("/app/imports/{id}/report", uploads::report)
        .page("/app/export", export::export)
}
