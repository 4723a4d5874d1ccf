//! Which links a list shows.

use leptos::prelude::*;
use serde::Deserialize;
use service::links::{Filter, Listing};
use service::{LinkId, Result};

use crate::paths::Pattern;
use crate::ui::{Menu, Rendering, options};
use crate::web::with_query;

/// The list that a query, or a form about that list, describes.
#[derive(Deserialize)]
pub struct SearchLinks {
    q: String,
    tag: Option<String>,
    status: Option<String>,
    up_to: Option<String>,
    sort: Option<String>,
    cursor: Option<String>,
}

impl SearchLinks {
    pub fn listing(&self) -> Result<Listing> {
        let mut filter = Filter::parse(&self.q, self.tag.as_deref(), self.status.as_deref())?;
        filter.up_to = self.up_to.as_deref().map(str::parse).transpose()?;
        let sort = self.sort.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        Ok(Listing { filter, sort, limit: None, cursor: self.cursor.clone() })
    }

    pub fn is_narrowed(&self) -> bool {
        !self.q.trim().is_empty() || self.tag.is_some() || self.status.is_some() || self.cursor.is_some()
    }
}

/// The address of one of a link's tabs, which leads back to the list that has this query.
pub fn tab_address(tab: Pattern, id: LinkId, list: &str) -> String {
    match list {
        "" => tab.of(id),
        list => with_query(&tab.of(id), &[("list", list)]),
    }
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
    let settings = Rendering::read(|page| page.pith.store.link_settings());
    let search: SearchLinks = Rendering::read(|page| page.query.read());
    let can_be = |name: &str| {
        (name != "expiring" || settings.idling.expiry.is_some())
            && (name != "damaged" || search.status.as_deref() == Some(name))
            && (name != "broken" || settings.checks_destinations())
    };
    let options = options(statuses).into_iter().filter(|(name, _)| can_be(name)).collect();
    view! { <Menu name="status" label="Status" options label_unseen=true /> }
}
