//! Whether a link is in print, and what happens when its destination breaks.

use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::features::checks::Check as LastCheck;
use service::links::Link;

use super::folds::{list, save_button};
use crate::ui::{Age, Check, Menu, Rendering, options};
use crate::web::Edited;

fn in_print_text(link: &Link) -> String {
    link.details.in_print.map(|is_so| is_so.to_string()).unwrap_or_default()
}

pub(super) fn fold(link: &Link, last: &LastCheck) -> AnyView {
    let settings = Rendering::read(|page| page.pith.store.link_settings());
    let archives = link.controls.archives_if_broken;
    let state = list([
        link.is_in_print().then(|| "in print".into()),
        archives.then(|| "an archived copy if it breaks".into()),
    ]);
    let how_often = match settings.check_hours {
        Some(0) => "This instance checks no destinations.",
        _ if !link.may_be_fetched() => "Only web pages with no click limit or button are checked.",
        Some(_) => "Every link’s destination is checked, and you are told if it breaks.",
        None => "A link in print has its destination checked every week, and you are told if it breaks.",
    };
    let checked = last.checked_at.map(|at| view! { " This one was last checked " <Age at /> "." });
    let options =
        options([("", "Once its QR code is downloaded or scanned"), ("true", "Yes"), ("false", "No")]);
    let fields = view! {
        <Menu name="in_print" label="In print" options value=in_print_text(link) />
        <p class="note">{how_often} {checked}</p>
        {(archives || settings.checks_destinations()).then(|| view! {
            <Check
                name="archive_if_broken"
                label="If it breaks, send visitors to a copy in the Wayback Machine"
                checked=archives
            />
        })}
        {save_button()}
    };
    super::folds::fold("Print and checks", state, &["in_print", "archive_if_broken"], fields)
}

#[derive(Deserialize)]
pub struct CheckFields {
    in_print: Edited,
    archive_if_broken: Edited<bool>,
}

impl CheckFields {
    pub fn in_print(&self, link: &Link) -> Result<Option<Option<bool>>> {
        Ok(self.in_print.change(&in_print_text(link))?.map(|text| text.parse().ok()))
    }

    pub fn archives_if_broken(&self) -> Option<bool> {
        self.archive_if_broken.toggled()
    }
}
