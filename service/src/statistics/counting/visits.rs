//! The journal's second reader, which hands clicks to the statistics.
//!
//! It takes a range's clicks in order of link, so that a link's summaries are rewritten once for all of
//! them. Only where each click lies is held in memory, and a slice is read again when its turn comes.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::drain::{DrainError, LEAST_REST, in_time};
use super::position::{Position, Reader, THE_END};
use crate::redirect::Redirector;
use crate::redirect::journal::{Place, Reading, Segment};
use crate::statistics::intake::{self, Salts};
use crate::tasks::off_thread;
use crate::{LinkId, Time};

const CLICKS_PER_TRANSACTION: usize = 1_000;
/// Clicks a second, past which statistics wait for the rush to end.
const A_RUSH: f64 = 10_000.0;

/// Follows the journal for as long as the server runs.
pub(crate) async fn run(redirector: Arc<Redirector>) {
    let mut traffic = Traffic::new(&redirector);
    let mut was_failing = false;
    loop {
        let outcome = pass(&redirector, &mut traffic).await;
        if let (Err(error), false) = (&outcome, was_failing) {
            tracing::error!(%error, "can't record statistics for now; the clicks wait in the journal");
        }
        was_failing = outcome.is_err();
        tokio::time::sleep(2 * LEAST_REST).await;
    }
}

/// Records everything that was in the journal when it began. One bad segment doesn't hold up the others.
pub(super) async fn pass(redirector: &Arc<Redirector>, traffic: &mut Traffic) -> Result<(), DrainError> {
    traffic.give_way(redirector).await;
    let began = redirector.store.now();
    let progress = &redirector.journal.statistics;
    let lister = redirector.clone();
    let listing = off_thread(move || lister.journal.list()).await?;
    progress.keep_only(&listing);
    let mut outcome = Ok(());
    for path in listing.paths.iter().filter(|path| !progress.has_finished(path)) {
        let read = async {
            let path = path.clone();
            let segment = Arc::new(off_thread(move || Segment::open(&path)).await?);
            let up_to = listing.whole_bytes_of(&segment);
            if !segment.is_foreign(&redirector.store) {
                record(redirector, &segment, up_to, traffic).await?;
                progress.pass(&segment, up_to);
            }
            Ok(())
        };
        match read.await {
            // The other reader has set it aside, or needed its room.
            Err(DrainError::File(error)) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error @ DrainError::Database(_)) => return Err(error),
            read => outcome = outcome.and(read),
        }
    }
    outcome.inspect(|()| progress.catch_up_to(began))
}

async fn record(
    redirector: &Arc<Redirector>,
    segment: &Arc<Segment>,
    up_to: Option<u64>,
    traffic: &mut Traffic,
) -> Result<(), DrainError> {
    let goal = up_to.map_or(THE_END, |bytes| bytes as i64);
    let mut position =
        in_time(Position::load(redirector.store.write_statistics(), Reader::Statistics, segment.id)).await?;
    while position.start_byte < goal {
        let end = position.end_byte.unwrap_or(goal);
        let reader = segment.clone();
        let from = position.clone();
        let (order, days, reading) = off_thread(move || order(&reader, &from, end)).await?;
        let salts = Arc::new(in_time(Salts::of(&redirector.store, days)).await?);
        loop {
            let rest = order.get(position.done as usize..).unwrap_or_default();
            let slice: Vec<_> = rest.iter().take(CLICKS_PER_TRANSACTION).map(|(_, place)| *place).collect();
            let next = match slice.len() < rest.len() {
                true => position.partway(end, position.done + slice.len() as i64),
                false => position.past(end, reading),
            };
            let describer = redirector.clone();
            let segment = segment.clone();
            let salts = salts.clone();
            let new_visits = off_thread(move || {
                let intake = intake::Describer::new(&describer, &salts);
                let mut new_visits = Vec::new();
                segment
                    .read_again(&slice, |click| new_visits.push(intake.describe(&click)))
                    .map(|()| new_visits)
            });
            let new_visits = new_visits.await?;
            in_time(async {
                let txn = redirector.store.write_statistics().begin().await?;
                position.advance(&txn, &next).await?;
                intake::record(&redirector.store, &txn, new_visits).await?;
                txn.commit().await
            })
            .await?;
            position = next;
            traffic.give_way(redirector).await;
            if position.end_byte.is_none() {
                break;
            }
        }
    }
    Ok(())
}

/// Each click's link and place, in order, and the UTC days that they fall on.
type Order = (Vec<(LinkId, Place)>, BTreeSet<Time>, Reading);

fn order(segment: &Segment, from: &Position, end: i64) -> std::io::Result<Order> {
    let mut order = Vec::new();
    let mut days = BTreeSet::new();
    let reading = segment.read(from.start_byte as u64..end as u64, from.record as u64, |click, place| {
        order.push((click.link_id, place));
        days.insert(Salts::day_of(click.at));
    })?;
    order.sort_unstable();
    Ok((order, days, reading))
}

/// How fast clicks are coming.
pub(super) struct Traffic {
    looked: Instant,
    clicks: u64,
}

impl Traffic {
    pub fn new(redirector: &Redirector) -> Self {
        Self { looked: Instant::now(), clicks: redirector.journal.clicks() }
    }

    /// Leaves the processor to the redirects during a rush, for as long as the journal has room to spare.
    async fn give_way(&mut self, redirector: &Redirector) {
        while self.looked.elapsed() >= Duration::from_millis(100) {
            let before = std::mem::replace(self, Self::new(redirector));
            let rate = (self.clicks - before.clicks) as f64 / before.looked.elapsed().as_secs_f64();
            if rate > A_RUSH && redirector.journal.fullness() < 0.25 {
                tokio::time::sleep(LEAST_REST).await;
            }
        }
    }
}
