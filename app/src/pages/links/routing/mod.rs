//! The page of a link's rules and its split, with a tester.

mod rule_form;
mod rules;
mod split;
mod tester;
mod wording;

use crate::web::Routes;

pub use wording::in_words;

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/links/{id}/rules", rules::page)
        .form("/app/links/{id}/rules", rule_form::save)
        .form("/app/links/{id}/rules/raise", rules::raise)
        .form("/app/links/{id}/rules/remove", rules::remove)
        .form("/app/links/{id}/split", split::save)
}
