//! Finding a copy of a page in the Wayback Machine.
//!
//! This uses its CDX API. The simpler availability API gives the copy that is nearest to a time, which can be
//! one of the page that has taken the destination's place.

use std::time::Duration;

use domain::Destination;

use super::Checks;
use super::entity::Model as Row;
use super::probe::{PAUSE, page_of};
use crate::Time;
use crate::links::Link;
use crate::outgoing::FetchError;

pub const WAYBACK_MACHINE: &str = "https://web.archive.org";
const TIME_LIMIT: Duration = Duration::from_secs(12);
const MOST_READ: usize = 64 << 10;

/// The latest from before the destination last worked. One that was never seen to work is taken to have
/// worked when its link was made.
pub(super) async fn last_good_copy(
    checks: &Checks,
    link: &Link,
    row: Option<&Row>,
) -> Result<Option<Destination>, FetchError> {
    let worked_at = row.and_then(|row| row.worked_at).unwrap_or(link.created_at);
    let destination = link.bare_destination();
    let page = page_of(&destination);
    let mut copy = copy_of(checks, page, worked_at).await?;
    // Of a destination that redirected, the archive has only the redirect.
    if copy.is_none()
        && let Some(end) = row.and_then(|row| row.page.as_deref()).filter(|end| *end != page)
    {
        tokio::time::sleep(PAUSE).await;
        copy = copy_of(checks, end, worked_at).await?;
    }
    let fragment = &destination.as_str()[page.len()..];
    let schemes = &checks.store.link_settings().schemes;
    Ok(copy.and_then(|copy| Destination::parse(&(copy + fragment), schemes).ok()))
}

async fn copy_of(checks: &Checks, page: &str, at: Time) -> Result<Option<String>, FetchError> {
    let archive = checks.archive.as_str().trim_end_matches('/');
    let to = at.timestamp().strftime("%Y%m%d%H%M%S").to_string();
    let query = [
        ("url", page),
        // Without this, a page that ends in `*` would match others.
        ("matchType", "exact"),
        ("to", &to),
        ("filter", "statuscode:200"),
        // A limit of -1 would look at only the very last copies, and so can find none.
        ("limit", "-2"),
        ("fl", "timestamp"),
        ("output", "json"),
    ];
    let url = url::Url::parse_with_params(&format!("{archive}/cdx/search/cdx"), query)
        .map_err(|error| FetchError::Refused(error.to_string()))?;
    let mut response = checks.outgoing.get(&url)?.timeout(TIME_LIMIT).send().await?.error_for_status()?;
    let mut body = Vec::new();
    while body.len() < MOST_READ
        && let Some(chunk) = response.chunk().await?
    {
        body.extend(chunk);
    }
    // The first row names the fields.
    let rows: Vec<Vec<String>> =
        serde_json::from_slice(&body).map_err(|_| FetchError::Failed("its answer can’t be read".into()))?;
    let is_fit = |time: &&String| time.len() == to.len() && time.parse::<u64>().is_ok() && **time <= to;
    Ok(rows.iter().flatten().filter(is_fit).max().map(|time| format!("{archive}/web/{time}/{page}")))
}
