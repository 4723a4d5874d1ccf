//! The journal's first reader, which adds clicks to their links' totals.
//!
//! A range of a segment is summed in memory, and written in order of link.

use std::collections::HashMap;
use std::sync::Arc;

use sea_orm::{ConnectionTrait, DbErr};

use super::drain::DrainError;
use super::position::{Position, Reader, THE_END};
use crate::clock::DAY;
use crate::links::clicks::{self, Sum};
use crate::redirect::Redirector;
use crate::redirect::journal::{self, Cause, Reading, Segment};
use crate::statistics::erasures;
use crate::storage::Store;
use crate::tasks::off_thread;
use crate::{LinkId, Time};

const LINKS_PER_TRANSACTION: usize = 2_000;

/// When links' statistics were erased. Their clicks from before then are dropped.
type Erasures = HashMap<LinkId, Time, foldhash::fast::RandomState>;

/// Counts a segment up to a byte, or with `None` to its end.
pub(super) async fn count(
    redirector: &Arc<Redirector>,
    segment: &Arc<Segment>,
    up_to: Option<u64>,
) -> Result<(), DrainError> {
    let goal = up_to.map_or(THE_END, |bytes| bytes as i64);
    let mut position = Position::load(redirector.store.read(), Reader::Totals, segment.id).await?;
    while position.start_byte < goal {
        let end = position.end_byte.unwrap_or(goal);
        let erased = erased_since(&redirector.store, redirector.store.read(), segment).await?;
        if erased.values().any(|at| erasures::is_ahead(*at, redirector.store.now())) {
            erasures::put_back(&redirector.store).await?;
            continue;
        }
        let (sums, reading) = {
            let redirector = redirector.clone();
            let segment = segment.clone();
            let from = position.clone();
            let erased = erased.clone();
            off_thread(move || sum(&redirector, &segment, &from, end, &erased)).await?
        };

        let mut rest = sums.as_slice();
        loop {
            let slice;
            (slice, rest) = rest.split_at(rest.len().min(LINKS_PER_TRANSACTION));
            let next = match slice.last().filter(|_| !rest.is_empty()) {
                Some((link, _)) => position.partway(end, link.0),
                None => position.past(end, reading),
            };
            let txn = redirector.store.begin().await?;
            position.advance(&txn, &next).await?;
            clicks::add(&txn, slice).await?;
            if erased_since(&redirector.store, &txn, segment).await? != erased {
                // The sums hold clicks that have since been erased, and must be made again.
                break;
            }
            let damage = rest.is_empty().then(|| damage(segment, reading, end)).flatten();
            if let Some(lost) = damage {
                journal::save(&txn, Cause::Damage, lost, redirector.store.now()).await?;
            }
            txn.commit().await?;
            damage.inspect(|lost| redirector.journal.losses.note_saved(Cause::Damage, *lost));
            position = next;
            if rest.is_empty() {
                break;
            }
        }
    }
    Ok(())
}

async fn erased_since(
    store: &Store,
    db: &impl ConnectionTrait,
    segment: &Segment,
) -> Result<Erasures, DbErr> {
    // The clock may have gone back since the segment was made.
    let since = if segment.created > store.now() { store.now().minus(DAY) } else { segment.created };
    Ok(Erasures::from_iter(clicks::erased_since(db, since).await?))
}

/// The clicks of each link that the position hasn't done yet, in order of link.
pub(crate) fn sum(
    redirector: &Redirector,
    segment: &Segment,
    from: &Position,
    end: i64,
    erased: &Erasures,
) -> std::io::Result<(Vec<(LinkId, Sum)>, Reading)> {
    let mut sums: HashMap<LinkId, Sum, foldhash::fast::RandomState> = HashMap::default();
    let reading = segment.read(from.start_byte as u64..end as u64, from.record as u64, |click| {
        if click.link_id.0 > from.done && erased.get(&click.link_id).is_none_or(|at| click.at >= *at) {
            let sum = sums.entry(click.link_id).or_default();
            if click.is_automatic || redirector.agents.parse(click.user_agent).is_bot {
                sum.bots += 1;
            } else {
                sum.people += 1;
                sum.has_scan = sum.has_scan || (!click.query.is_empty() && domain::is_scan(click.query));
                sum.fallbacks += i64::from(click.routing.is_fallback);
                sum.last_click = sum.last_click.max(Some(click.at));
            }
        }
    })?;
    let mut sums = Vec::from_iter(sums);
    sums.sort_unstable_by_key(|(link, _)| *link);
    Ok((sums, reading))
}

/// The clicks that damage took from a range. A damaged header is reported even if it took none.
fn damage(segment: &Segment, reading: Reading, end: i64) -> Option<u64> {
    let lost = reading.lost + if end == THE_END { segment.lost_at_end(reading) } else { 0 };
    (lost > 0 || (end == THE_END && segment.header.is_none())).then_some(lost)
}
