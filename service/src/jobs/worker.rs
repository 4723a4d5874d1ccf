use std::collections::HashMap;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::queue::{self, Row};
use super::{Outcome, Task};
use crate::{Error, Pith, Result};

const MOST_RUNNING: usize = 8;
const MOST_IN_A_LANE: usize = 2;
/// The least time between two starts in one lane.
const LANE_PACE: Duration = Duration::from_millis(200);
/// How soon a job that another process queued is noticed.
const POLL: Duration = Duration::from_secs(1);

pub(crate) async fn work(pith: Pith) {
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
    if let Err(error) = run_and_record(&pith, &row).await {
        tracing::warn!(job = row.id, ?error, "a job failed, and will run again when its claim ends");
    }
}

async fn run_and_record(pith: &Pith, row: &Row) -> Result<()> {
    // During an upgrade, a newer node may queue a task that only it knows.
    let task: Task = serde_json::from_str(&row.task).map_err(|error| Error::invalid("task", error))?;
    let outcome = tokio::select! {
        outcome = task.run(pith, row.attempts) => outcome?,
        never = queue::keep_claim(pith, row) => match never {},
    };
    match outcome {
        Outcome::Done => queue::finish(pith, row.id).await?,
        Outcome::RepeatIn(wait) => queue::reschedule(pith, row.id, wait, 0).await?,
        Outcome::Retry => {
            let backoff = Duration::from_secs(5) * 6u32.pow(row.attempts.clamp(1, 6).unsigned_abs().into());
            queue::reschedule(pith, row.id, backoff, row.attempts).await?;
        }
    }
    Ok(())
}
