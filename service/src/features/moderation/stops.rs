//! What still stops the links of a user who has been let back in.

use std::time::{Duration, Instant};

use crate::access::Permission::Administer;
use crate::identity::accounts::Email;
use crate::links::{AdminFilter, Filter, LinkStore, Scan};
use crate::{Actor, Result};

const TIME_TO_COUNT: Duration = Duration::from_secs(5);

/// Each is a number of links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stops {
    pub taken_down: u64,
    pub disabled: u64,
    pub blocked: u64,
    /// There was no time to look at them all.
    pub are_more: bool,
}

pub async fn stops_on(link_store: &LinkStore, actor: &Actor, owner: &Email) -> Result<Stops> {
    use crate::links::DisabledBy::{Admin, Ban, Takedown};
    actor.require(Administer)?;
    let began = Instant::now();
    let admin_filter = AdminFilter { owner: Some(owner.clone()), ..AdminFilter::default() };
    let mut scan = Scan::new(link_store, &Filter { admin_filter, ..Filter::default() }).await?;
    let mut stops = Stops::default();
    while let Some(links) = scan.next(&link_store.rules).await? {
        for link in links.iter().filter(|link| link.deleted_at.is_none()) {
            match link.disabled_by {
                Some(Takedown) => stops.taken_down += 1,
                Some(Admin) => stops.disabled += 1,
                Some(Ban) | None => stops.blocked += u64::from(link.is_blocked(&link_store.rules)),
            }
        }
        if began.elapsed() > TIME_TO_COUNT {
            return Ok(Stops { are_more: true, ..stops });
        }
    }
    Ok(stops)
}
