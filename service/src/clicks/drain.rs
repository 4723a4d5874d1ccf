//! Goes through the journal's segments, has each counted, and deletes those that are finished.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use sea_orm::DbErr;

use super::format::{HEADER_BYTES, VERSION};
use super::losses::{self, Cause};
use super::segment::Segment;
use super::totals;
use crate::Pith;
use crate::pith::off_thread;

const LEAST_REST: Duration = Duration::from_millis(250);
const MOST_REST: Duration = Duration::from_secs(10);
/// The drain rests this many times as long as it worked. Under load that leaves the processor to the
/// redirects, and makes batches larger, so that more clicks share each row that is written.
const REST_PER_WORK: u32 = 20;
const PASS_LIMIT: Duration = Duration::from_mins(1);

#[derive(Debug, thiserror::Error)]
pub(super) enum DrainError {
    #[error(transparent)]
    Database(#[from] DbErr),
    #[error(transparent)]
    File(#[from] std::io::Error),
}

pub(super) async fn run(pith: Pith) {
    let oldest =
        pith.journal.list().ok().and_then(|listing| listing.paths.first()?.metadata().ok()?.modified().ok());
    let left_over_for = oldest.and_then(|modified| modified.elapsed().ok()).unwrap_or_default();
    pith.journal.counted_until.store(pith.now().minus(left_over_for).0, Relaxed);
    let mut was_failing = false;
    loop {
        let began = Instant::now();
        // Every step is safe to abandon, and a connection that has silently died is never answered.
        let outcome = tokio::time::timeout(PASS_LIMIT, pass(&pith)).await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(DbErr::Custom("counting took over a minute".into()).into()));
        let is_failing = outcome.is_err();
        pith.health.refusing_writes.store(matches!(outcome, Err(DrainError::Database(_))), Relaxed);
        if let (Err(error), false) = (&outcome, was_failing) {
            tracing::error!(%error, "can't count clicks for now; they wait in the journal");
        }
        // Time spent waiting for the database to come back wasn't work.
        let worked = if is_failing || was_failing || !pith.resolver.is_following() {
            Duration::ZERO
        } else {
            began.elapsed()
        };
        was_failing = is_failing;
        rest(&pith, (worked * REST_PER_WORK).min(MOST_REST)).await;
    }
}

/// Rests for as long as asked, or until the clicks slow to a trickle.
async fn rest(pith: &Pith, asked: Duration) {
    const TRICKLE: u64 = 100;
    let began = Instant::now();
    loop {
        let before = pith.journal.readings(pith.now()).clicks;
        tokio::time::sleep(LEAST_REST).await;
        if began.elapsed() >= asked || pith.journal.readings(pith.now()).clicks - before < TRICKLE {
            return;
        }
    }
}

/// Counts everything that was in the journal when it began. One bad segment doesn't hold up the others.
pub(super) async fn pass(pith: &Pith) -> Result<(), DrainError> {
    let (began, lister) = (pith.now(), pith.clone());
    let listing = off_thread(move || lister.journal.list()).await?;
    let mut outcome = Ok(());
    for path in listing.paths {
        match drain_segment(pith, &path, listing.open).await {
            Err(error @ DrainError::Database(_)) => return Err(error),
            drained => outcome = outcome.and(drained),
        }
    }
    losses::save_pending(pith).await?;
    outcome.inspect(|()| pith.journal.counted_until.store(began.0, Relaxed))
}

async fn drain_segment(pith: &Pith, path: &Path, open: Option<(u128, u64)>) -> Result<(), DrainError> {
    let owned_path = path.to_owned();
    let segment = Arc::new(off_thread(move || Segment::open(&owned_path)).await?);
    if let Some((_, whole_bytes)) = open.filter(|(id, _)| *id == segment.id) {
        if whole_bytes > HEADER_BYTES as u64 {
            totals::count(pith, &segment, Some(whole_bytes)).await?;
        }
        pith.journal.counted_bytes.store(whole_bytes - HEADER_BYTES as u64, Relaxed);
        return Ok(());
    }
    let foreign = segment
        .header
        .filter(|header| header.version > VERSION || Some(&header.instance_id) != pith.instance_id.get());
    if let Some(header) = foreign {
        std::fs::rename(path, path.with_extension("set-aside"))?;
        pith.journal.losses.add(Cause::Foreign, header.records, pith.now());
    } else {
        totals::count(pith, &segment, None).await?;
        // The file goes first, and durably: without its position it would be counted again.
        let finished = segment.clone();
        off_thread(move || {
            std::fs::remove_file(&finished.path)?;
            finished.path.parent().map_or(Ok(()), |folder| std::fs::File::open(folder)?.sync_all())
        })
        .await?;
    }
    pith.journal.removed(segment.bytes);
    pith.journal.counted_bytes.store(0, Relaxed);
    Ok(totals::forget(pith, segment.id).await?)
}
