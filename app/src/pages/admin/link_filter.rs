//! Which of everyone's links an admin is looking at, or taking down.

use domain::Host;
use service::links::{Listing, Suspects};
use service::{Error, Result};

use crate::web::Fields;

pub const FILTER: [&str; 8] = ["q", "status", "host", "owner", "account_days", "from", "until", "zone"];

pub fn listing(fields: &Fields) -> Result<Listing> {
    let mut listing = crate::pages::links::listing(fields)?;
    listing.filter.suspects = Suspects {
        host: fields
            .filled("host")
            .map(Host::parse)
            .transpose()
            .map_err(|error| Error::invalid("host", error))?,
        owner: fields.email("owner")?,
        account_days: fields.number("account_days")?,
        made_from: fields.moment("from")?,
        made_until: fields.moment("until")?,
    };
    Ok(listing)
}
