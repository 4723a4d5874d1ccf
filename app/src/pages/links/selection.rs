//! The ticked rows, or every match of the filter.

use service::links::Selection;
use service::{Error, Result};

use super::filter::listing;
use crate::web::Fields;

/// The fields that say which links.
pub const SELECTION: [&str; 6] = ["id", "every", "up_to", "q", "tag", "status"];

pub fn selection(fields: &Fields) -> Result<Selection> {
    let ids = fields.all("id").map(str::parse).collect::<Result<Vec<_>>>()?;
    match fields.filled("every") {
        Some(_) if !ids.is_empty() && fields.number("rows")?.is_some_and(|rows| rows > ids.len() as i64) => {
            Err(Error::Refused("Both “Select all” and single links were ticked, so nothing was changed. Tick one or the other.".into()))
        }
        Some(_) => Ok(Selection::Matching(listing(fields)?.filter.into())),
        None if ids.is_empty() => Err(Error::invalid("id", "Tick at least one link first.")),
        None => Ok(Selection::These(ids)),
    }
}
