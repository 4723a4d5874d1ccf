//! Which links a list shows.

use leptos::prelude::*;
use service::Result;
use service::links::{Filter, Listing};

use crate::ui::{Menu, Rendering, options};
use crate::web::Fields;

/// The list that a query, or a form about that list, describes.
pub fn listing(fields: &Fields) -> Result<Listing> {
    let mut filter = Filter::parse(fields.text("q"), fields.filled("tag"), fields.filled("status"))?;
    filter.up_to = fields.filled("up_to").map(str::parse).transpose()?;
    let sort = fields.filled("sort").map(str::parse).transpose()?.unwrap_or_default();
    Ok(Listing { filter, sort, limit: None, cursor: fields.filled("cursor").map(String::from) })
}

pub fn status_menu() -> impl IntoView {
    let statuses = [
        ("", "All links"),
        ("active", "Active"),
        ("scheduled", "Scheduled"),
        ("expiring", "Expiring"),
        ("expired", "Expired"),
        ("broken", "Broken"),
        ("blocked", "Blocked"),
        ("disabled", "Disabled"),
        ("damaged", "Damaged"),
        ("deleted", "Trash"),
    ];
    let settings = Rendering::read(|page| page.pith.link_settings());
    let can_be = |name: &str| {
        (name != "expiring" || settings.idling.expiry.is_some())
            && (name != "damaged" || Rendering::read(|page| page.query.text("status") == name))
            && (name != "broken" || settings.check_hours.is_some())
    };
    let options = options(statuses).into_iter().filter(|(name, _)| can_be(name)).collect();
    view! { <Menu name="status" label="Status" options label_unseen=true /> }
}
