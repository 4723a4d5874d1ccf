//! Goes through the journal's segments, has each counted, and deletes those that both readers have passed.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use sea_orm::DbErr;

use super::{position, totals};
use crate::redirect::Redirector;
use crate::redirect::journal::{self, Cause, SET_ASIDE, Segment};
use crate::tasks::off_thread;

pub(super) const LEAST_REST: Duration = Duration::from_millis(250);
const MOST_REST: Duration = Duration::from_secs(10);
/// The drain rests this many times as long as it worked. Under load that leaves the processor to the
/// redirects, and makes batches larger, so that more clicks share each row that is written.
const REST_PER_WORK: u32 = 20;
/// A journal this full that goes on filling gives up clicks that only the statistics are waiting for, so that
/// the totals lose none. One that an outage has filled is left for the statistics to work off.
const TOO_FULL: f64 = 0.75;
const STILL_FILLING: f64 = 0.05;

#[derive(Debug, thiserror::Error)]
pub(super) enum DrainError {
    #[error(transparent)]
    Database(#[from] DbErr),
    #[error(transparent)]
    File(#[from] std::io::Error),
}

pub(crate) async fn run(redirector: Arc<Redirector>) {
    // `emptiest` is the least full that the journal has been since counting last failed.
    let mut was_failing = false;
    let mut emptiest = 1.0;
    loop {
        let began = Instant::now();
        let outcome = in_time(pass(&redirector, TOO_FULL.max(emptiest + STILL_FILLING))).await;
        let is_failing = outcome.is_err();
        emptiest = if is_failing { 1.0 } else { redirector.journal.fullness().min(emptiest) };
        redirector
            .journal
            .is_counting_refused
            .store(matches!(outcome, Err(DrainError::Database(_))), Relaxed);
        if let (Err(error), false) = (&outcome, was_failing) {
            tracing::error!(%error, "can't count clicks for now; they wait in the journal");
        }
        // Time spent waiting for the database to come back wasn't work.
        let worked = if is_failing || was_failing || !redirector.store.is_answering() {
            Duration::ZERO
        } else {
            began.elapsed()
        };
        was_failing = is_failing;
        redirector.browsers.free_unused_rules();
        rest(&redirector, (worked * REST_PER_WORK).min(MOST_REST)).await;
    }
}

/// Rests for as long as asked, or until the clicks slow to a trickle.
async fn rest(redirector: &Redirector, asked: Duration) {
    const TRICKLE: u64 = 100;
    let began = Instant::now();
    loop {
        let before = redirector.journal.clicks();
        tokio::time::sleep(LEAST_REST).await;
        if began.elapsed() >= asked || redirector.journal.clicks() - before < TRICKLE {
            return;
        }
    }
}

/// Every step is safe to abandon, and a connection that has silently died is never answered.
pub(super) async fn in_time<T, E: From<DbErr>>(step: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    let outcome = tokio::time::timeout(Duration::from_mins(1), step).await;
    outcome.unwrap_or_else(|_| Err(DbErr::Custom("the database took over a minute".into()).into()))
}

/// Counts everything that was in the journal when it began. One bad segment doesn't hold up the others.
/// While the journal is fuller than `too_full`, it deletes segments that the statistics haven't reached.
pub(super) async fn pass(redirector: &Arc<Redirector>, too_full: f64) -> Result<(), DrainError> {
    let began = redirector.store.now();
    let journal = &redirector.journal;
    let lister = redirector.clone();
    let listing = off_thread(move || lister.journal.list()).await?;
    let mut outcome = Ok(());
    let mut waiting = 0;
    for path in &listing.paths {
        let drain = async {
            let path = path.clone();
            let segment = Arc::new(off_thread(move || Segment::open(&path)).await?);
            if segment.is_foreign(&redirector.store) {
                return set_aside(redirector, &segment);
            }
            let up_to = listing.whole_bytes_of(&segment);
            if !journal.totals.has_finished(&segment.path) {
                totals::count(redirector, &segment, up_to).await?;
                journal.totals.pass(&segment, up_to);
            }
            let is_read = journal.statistics.has_finished(&segment.path);
            waiting += usize::from(!is_read);
            // The statistics are at work on the first that waits.
            if up_to.is_none() && (is_read || (waiting > 1 && journal.fullness() > too_full)) {
                delete(redirector, &segment, is_read).await?;
            }
            Ok(())
        };
        match drain.await {
            Err(error @ DrainError::Database(_)) => return Err(error),
            drained => outcome = outcome.and(drained),
        }
    }
    journal::save_pending(redirector).await?;
    outcome.inspect(|()| journal.totals.catch_up_to(began))
}

/// Its positions stay: a newer release may have counted part of it here, and may be given it back.
fn set_aside(redirector: &Redirector, segment: &Segment) -> Result<(), DrainError> {
    std::fs::rename(&segment.path, segment.path.with_extension(SET_ASIDE))?;
    redirector.journal.losses.add(
        Cause::Foreign,
        segment.header.map_or(0, |header| header.records),
        redirector.store.now(),
    );
    redirector.journal.removed(segment);
    Ok(())
}

async fn delete(
    redirector: &Arc<Redirector>,
    segment: &Arc<Segment>,
    is_read: bool,
) -> Result<(), DrainError> {
    // The file goes first, and durably: without its positions it would be counted again.
    let finished = segment.clone();
    let owner = redirector.clone();
    off_thread(move || owner.journal.delete(&finished)).await?;
    if !is_read {
        let clicks = segment.header.map_or(0, |header| header.records);
        redirector.journal.losses.add(Cause::Behind, clicks, redirector.store.now());
    }
    Ok(position::forget(&redirector.store, segment.id).await?)
}
