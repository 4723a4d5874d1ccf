//! The journal's second reader, which hands clicks to the statistics, a range of a segment at a time.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::drain::{DrainError, LEAST_REST, in_time};
use super::position::{Position, Reader, THE_END};
use crate::redirect::Redirector;
use crate::redirect::journal::{Reading, Segment};
use crate::statistics::intake::{self, Describer, NewVisits, Salts};
use crate::statistics::upgrade;
use crate::tasks::off_thread;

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
        upgrade::convert_visitors(&redirector.store).await?;
        let (mut new, reading) = describe(redirector, segment, &position, end).await?;
        new.0.entries.sort_by_key(|entry| entry.link);
        // 0.1 went through a range in this order, in many transactions.
        new.0.entries.drain(..new.0.entries.len().min(position.done as usize));
        let next = position.past(end, reading);
        in_time(async {
            let txn = redirector.store.write_statistics().begin().await?;
            position.advance(&txn, &next).await?;
            intake::record(&redirector.store, &txn, new).await?;
            txn.commit().await
        })
        .await?;
        position = next;
        traffic.give_way(redirector).await;
    }
    Ok(())
}

/// It reads the range again if a click turns out to be of a day whose salt isn't at hand.
async fn describe(
    redirector: &Arc<Redirector>,
    segment: &Arc<Segment>,
    from: &Position,
    end: i64,
) -> Result<(NewVisits, Reading), DrainError> {
    let range = from.start_byte as u64..end as u64;
    let first = from.record as u64;
    let mut salts = in_time(Salts::known_near(&redirector.store, segment.created)).await?;
    loop {
        let (describing, segment, range) = (redirector.clone(), segment.clone(), range.clone());
        let (days, new, reading) = off_thread(move || {
            let mut describer = Describer::new(&describing, &salts);
            let mut days = BTreeSet::new();
            let reading = segment.read(range, first, |click| {
                days.insert(Salts::day_of(click.at));
                if salts.has(click.at) {
                    describer.add(&click);
                }
            });
            let is_whole = days.iter().all(|day| salts.has(*day));
            (days, is_whole.then(|| describer.finish()), reading)
        })
        .await;
        match (new, reading?) {
            (Some(new), reading) => return Ok((new, reading)),
            (None, _) => salts = in_time(Salts::of(&redirector.store, days)).await?,
        }
    }
}

/// How fast clicks are coming.
pub(in crate::statistics) struct Traffic {
    looked: Instant,
    clicks: u64,
}

impl Traffic {
    pub fn new(redirector: &Redirector) -> Self {
        Self { looked: Instant::now(), clicks: redirector.journal.clicks() }
    }

    /// Leaves the processor to the redirects during a rush, for as long as the journal has room to spare.
    pub async fn give_way(&mut self, redirector: &Redirector) {
        while self.looked.elapsed() >= Duration::from_millis(100) {
            let before = std::mem::replace(self, Self::new(redirector));
            let rate = (self.clicks - before.clicks) as f64 / before.looked.elapsed().as_secs_f64();
            if rate > A_RUSH && redirector.journal.fullness() < 0.25 {
                tokio::time::sleep(LEAST_REST).await;
            }
        }
    }
}
