//! A file per page, each with the handlers of its forms.

mod account;
mod admin;
pub mod api_docs;
mod audit;
mod entry;
pub(crate) mod error;
mod imports;
mod invitations;
mod links;
mod report;
pub(crate) mod sheet;
mod stats;
pub mod visitor;
mod workspace;

use crate::web::Routes;

pub(crate) fn routes(routes: Routes) -> Routes {
    [
        entry::routes,
        links::routes,
        stats::routes,
        imports::routes,
        account::routes,
        workspace::routes,
        admin::routes,
        report::routes,
    ]
    .into_iter()
    .fold(routes, |routes, add| add(routes))
}

/// The number in a path such as `/app/account/keys/{id}/revoke`.
fn number(id: &str) -> service::Result<i64> {
    id.parse().map_err(|_| service::Error::NotFound)
}

fn options<const N: usize>(options: [(&str, &str); N]) -> Vec<(String, String)> {
    options.map(|(value, label)| (value.to_owned(), label.to_owned())).into()
}
