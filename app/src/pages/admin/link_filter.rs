//! Which of everyone's links an admin is looking at, or taking down.

use domain::Host;
use serde::Deserialize;
use service::identity::accounts::Email;
use service::links::{AdminFilter, Listing};
use service::{Result, Zone};

use crate::pages::links::SearchLinks;
use crate::web::{LocalTime, Parsed};

pub const FILTER: [&str; 8] = ["q", "status", "host", "owner", "account_days", "from", "until", "zone"];

#[derive(Deserialize)]
pub struct SearchAllLinks {
    links: SearchLinks,
    pub host: Parsed<Option<Host>>,
    pub owner: Parsed<Option<Email>>,
    pub account_days: Parsed<Option<i64>>,
    pub from: LocalTime,
    pub until: LocalTime,
    pub zone: Parsed<Option<Zone>>,
}

impl SearchAllLinks {
    pub fn listing(&self) -> Result<Listing> {
        let mut listing = self.links.listing()?;
        listing.filter.admin_filter = AdminFilter {
            host: self.host.get()?,
            owner: self.owner.get()?,
            account_days: self.account_days.get()?,
            made_from: self.from.get(&self.zone)?,
            made_until: self.until.get(&self.zone)?,
        };
        Ok(listing)
    }
}
