use std::collections::HashMap;
use std::time::Duration;

use sea_orm::DbErr;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::queue::{self, Row};
use super::{Outcome, Task};
use crate::clock::DAY;
use crate::supervisor::catch_panic;
use crate::{Code, Error, Pith, Result, in_one_line};

const MOST_RUNNING: usize = 8;
const MOST_IN_A_LANE: usize = 2;
/// The least time between two starts in one lane.
const LANE_PACE: Duration = Duration::from_millis(200);
/// How soon a job that another process queued is noticed.
const POLL: Duration = Duration::from_secs(1);

/// With the backoff, the last is about 20 hours after the first.
const MOST_ATTEMPTS: i16 = 8;
const LONGEST_BACKOFF: Duration = Duration::from_hours(6);
/// A standing job is never given up.
const LONGEST_STANDING_BACKOFF: Duration = Duration::from_hours(1);
/// It doubles with each try, up to about five minutes.
const AFTER_AN_OUTAGE: Duration = Duration::from_secs(5);
/// A job that deletes by age and is this late may have a wrong clock, and gives that a day to be corrected.
const SUSPICIOUSLY_LATE: Duration = DAY.saturating_mul(7);

pub(crate) async fn work(pith: Pith) {
    while queue::release_claims(&pith).await.and(queue::restore_standing(&pith).await).is_err() {
        sleep(POLL).await;
    }
    let mut running = JoinSet::new();
    let mut lane_of = HashMap::new();
    let mut last_start: HashMap<String, Instant> = HashMap::new();
    loop {
        last_start.retain(|_, at| at.elapsed() < LANE_PACE);
        let is_full =
            |lane: &&String| lane_of.values().filter(|other| other == lane).count() >= MOST_IN_A_LANE;
        let busy_lanes = lane_of.values().filter(is_full).chain(last_start.keys()).cloned().collect();
        // An outage is reported by those who wait on the database. Jobs just try again.
        if running.len() < MOST_RUNNING
            && let Ok(Some(row)) = queue::claim(&pith, busy_lanes).await
        {
            let lane = row.lane.clone();
            last_start.insert(lane.clone(), Instant::now());
            lane_of.insert(running.spawn(run(pith.clone(), row)).id(), lane);
            continue;
        }
        let _ = queue::follow_clock(&pith).await;
        let is_pacing = !last_start.is_empty();
        tokio::select! {
            Some(ended) = running.join_next_with_id() => {
                lane_of.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            () = pith.jobs_waiting.notified(), if !is_pacing => {}
            () = sleep(if is_pacing { LANE_PACE } else { POLL }) => {}
        }
    }
}

async fn run(pith: Pith, row: Row) {
    // During an upgrade, a newer node may queue a task that only it knows.
    let task = Task::read(&row.task);
    let is_standing = task.as_ref().is_ok_and(Task::is_standing);
    let work = async {
        if task.as_ref().is_ok_and(Task::deletes_by_age) && pith.now().since(row.run_at) > SUSPICIOUSLY_LATE {
            tracing::warn!(
                job = row.id,
                "the clock has jumped ahead, so nothing is deleted for its age until tomorrow"
            );
            return Ok(Outcome::RepeatIn(DAY));
        }
        if row.attempts > MOST_ATTEMPTS && !is_standing {
            return Err(Error::internal("the server died each time that it ran"));
        }
        tokio::select! {
            outcome = task?.run(&pith, row.attempts) => outcome,
            never = queue::keep_claim(&pith, row.id) => match never {},
        }
    };
    let outcome = catch_panic(work).await.unwrap_or_else(|message| Err(Error::internal(message)));
    if let Err(error) = record(&pith, row, is_standing, outcome).await {
        tracing::warn!(%error, "a job's outcome couldn't be saved, so it will run again when its claim ends");
    }
}

async fn record(pith: &Pith, row: Row, is_standing: bool, outcome: Result<Outcome>) -> Result<(), DbErr> {
    let backoff = Duration::from_secs(5) * 6u32.pow(row.attempts.clamp(1, 6).unsigned_abs().into());
    let (wait, attempts, fault) = match outcome {
        Ok(Outcome::Done) => return queue::finish(pith, row.id).await,
        Ok(Outcome::RepeatIn(wait)) => (wait, 0, None),
        Ok(Outcome::Retry) => (backoff, row.attempts, None),
        Ok(Outcome::GivenUp(fault)) => (Duration::MAX, row.attempts, Some(fault)),
        // It is never given up, since it will work once the server that it needs does. One miss is no news.
        Err(outage) if outage.code() == Code::Unavailable => {
            let fault = format!("{:.500}", in_one_line(&outage));
            tracing::warn!(job = row.id, fault, "a job is waiting for a database");
            let attempts = row.attempts.clamp(1, MOST_ATTEMPTS - 2);
            (
                AFTER_AN_OUTAGE * 2u32.pow(attempts.unsigned_abs().into()),
                attempts,
                (attempts > 1).then_some(fault),
            )
        }
        Err(error) => {
            let fault = format!("{:.500}", in_one_line(&error));
            tracing::error!(job = row.id, attempt = row.attempts, fault, "a job failed");
            let wait = match row.attempts {
                _ if is_standing => backoff.min(LONGEST_STANDING_BACKOFF),
                MOST_ATTEMPTS.. => Duration::MAX,
                _ => backoff.min(LONGEST_BACKOFF),
            };
            (wait, row.attempts, Some(fault))
        }
    };
    queue::reschedule(pith, row.id, wait, (attempts, fault)).await
}
