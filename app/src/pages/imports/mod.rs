//! Moving links in and out.

mod export;
mod lines;
mod preview;
mod progress;
mod uploads;

use crate::paths;
use crate::web::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page(paths::IMPORTS, uploads::page)
        .form(paths::IMPORTS, uploads::upload)
        .page(paths::IMPORT, uploads::one)
        .form(paths::IMPORT_START, preview::start)
        .form(paths::IMPORT_DISCARD, uploads::discard)
        .page(paths::IMPORT_REPORT, uploads::report)
        .page(paths::EXPORT, export::export)
}
