use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr};
use tokio::task::{self, JoinSet};
use tokio::time::{Instant, sleep};

use super::Outcome;
use super::queue::{self, Column, Row};
use super::registry::Registry;
use crate::clock::DAY;
use crate::storage::Store;
use crate::tasks::catch_panic;
use crate::{Code, Error, Result, in_one_line};

const MOST_RUNNING: usize = 8;
const MOST_IN_A_LANE: usize = 2;
/// The least time between two starts in one lane.
const LANE_PACE: Duration = Duration::from_millis(200);
/// How soon a job that another process queued is noticed.
const POLL: Duration = Duration::from_secs(1);

/// With the backoff, the last is about 20 hours after the first.
const MOST_ATTEMPTS: i16 = 8;
const LONGEST_BACKOFF: Duration = Duration::from_hours(6);
/// A recurring job is never given up.
const LONGEST_RECURRING_BACKOFF: Duration = Duration::from_hours(1);
/// It doubles with each try, up to about five minutes.
const AFTER_AN_OUTAGE: Duration = Duration::from_secs(5);
/// A job that deletes by age and is this late may have a wrong clock, and gives that a day to be corrected.
const SUSPICIOUSLY_LATE: Duration = DAY.saturating_mul(7);

/// The jobs that this node is running.
struct Slots<'a> {
    /// The lanes that have slots of their own. All others share [`MOST_RUNNING`].
    own: &'a HashMap<&'static str, usize>,
    lane_of: HashMap<task::Id, String>,
    /// Of the shared lanes that have started a job within [`LANE_PACE`].
    last_start: HashMap<String, Instant>,
}

impl Slots<'_> {
    /// Picks the lanes in which a job can start now, if there are any.
    fn open_lanes(&mut self) -> Option<Expr> {
        self.last_start.retain(|_, at| at.elapsed() < LANE_PACE);
        let has_room = |lane: &str| {
            let running = self.lane_of.values().filter(|other| *other == lane).count();
            running < self.own.get(lane).copied().unwrap_or(MOST_IN_A_LANE)
        };
        let sharing = self.lane_of.values().filter(|lane| !self.own.contains_key(lane.as_str())).count();
        if sharing < MOST_RUNNING {
            let full = self.lane_of.values().filter(|lane| !has_room(lane));
            return Some(Column::Lane.is_not_in(BTreeSet::from_iter(full.chain(self.last_start.keys()))));
        }
        let open = Vec::from_iter(self.own.keys().copied().filter(|lane| has_room(lane)));
        (!open.is_empty()).then(|| Column::Lane.is_in(open))
    }

    fn take(&mut self, id: task::Id, lane: String) {
        if !self.own.contains_key(lane.as_str()) {
            self.last_start.insert(lane.clone(), Instant::now());
        }
        self.lane_of.insert(id, lane);
    }
}

pub(crate) async fn work(store: Arc<Store>, registry: Arc<Registry>) {
    while queue::release_claims(&store)
        .await
        .and(queue::restore_recurring(&store, &registry.recurring).await)
        .is_err()
    {
        sleep(POLL).await;
    }
    let mut running = JoinSet::new();
    let mut slots = Slots { own: &registry.own_slots, lane_of: HashMap::new(), last_start: HashMap::new() };
    loop {
        // An outage is reported by those who wait on the database. Jobs just try again.
        if let Some(lanes) = slots.open_lanes()
            && let Ok(Some(row)) = queue::claim(&store, lanes).await
        {
            let lane = row.lane.clone();
            slots.take(running.spawn(run(store.clone(), registry.clone(), row)).id(), lane);
            continue;
        }
        let _ = queue::follow_clock(&store).await;
        let is_pacing = !slots.last_start.is_empty();
        tokio::select! {
            Some(ended) = running.join_next_with_id() => {
                slots.lane_of.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            () = store.jobs_waiting.notified(), if !is_pacing => {}
            () = sleep(if is_pacing { LANE_PACE } else { POLL }) => {}
        }
    }
}

async fn run(store: Arc<Store>, registry: Arc<Registry>, row: Row) {
    // During an upgrade, a newer node may queue a task that only it knows.
    let job = registry.read(&row.task, row.attempts);
    let is_recurring = job.as_ref().is_ok_and(|(kind, _)| kind.is_recurring);
    let work = async {
        if job.as_ref().is_ok_and(|(kind, _)| kind.deletes_by_age)
            && store.now().since(row.run_at) > SUSPICIOUSLY_LATE
        {
            tracing::warn!(
                job = row.id.0,
                "the clock has jumped ahead, so nothing is deleted for its age until tomorrow"
            );
            return Ok(Outcome::RepeatIn(DAY));
        }
        if row.attempts > MOST_ATTEMPTS && !is_recurring {
            return Err(Error::internal("the server died each time that it ran"));
        }
        tokio::select! {
            outcome = job?.1 => outcome,
            never = queue::keep_claim(&store, row.id) => match never {},
        }
    };
    let outcome = catch_panic(work).await.unwrap_or_else(|message| Err(Error::internal(message)));
    if let Err(error) = record(&store, row, is_recurring, outcome).await {
        tracing::warn!(%error, "a job's outcome couldn't be saved, so it will run again when its claim ends");
    }
}

async fn record(store: &Store, row: Row, is_recurring: bool, outcome: Result<Outcome>) -> Result<(), DbErr> {
    let backoff = Duration::from_secs(5) * 6u32.pow(row.attempts.clamp(1, 6).unsigned_abs().into());
    let (wait, attempts, fault) = match outcome {
        Ok(Outcome::Done) => return queue::finish(store, row.id).await,
        Ok(Outcome::RepeatIn(wait)) => (wait, 0, None),
        Ok(Outcome::Retry) => (backoff, row.attempts, None),
        Ok(Outcome::GivenUp(fault)) => (Duration::MAX, row.attempts, Some(fault)),
        // It is never given up, since it will work once the server that it needs does. One miss is no news.
        Err(outage) if outage.code() == Code::Unavailable => {
            let fault = format!("{:.500}", in_one_line(&outage));
            tracing::warn!(job = row.id.0, fault, "a job is waiting for a database");
            let attempts = row.attempts.clamp(1, MOST_ATTEMPTS - 2);
            (
                AFTER_AN_OUTAGE * 2u32.pow(attempts.unsigned_abs().into()),
                attempts,
                (attempts > 1).then_some(fault),
            )
        }
        Err(error) => {
            let fault = format!("{:.500}", in_one_line(&error));
            tracing::error!(job = row.id.0, attempt = row.attempts, fault, "a job failed");
            let wait = match row.attempts {
                _ if is_recurring => backoff.min(LONGEST_RECURRING_BACKOFF),
                MOST_ATTEMPTS.. => Duration::MAX,
                _ => backoff.min(LONGEST_BACKOFF),
            };
            (wait, row.attempts, Some(fault))
        }
    };
    queue::reschedule(store, row.id, wait, attempts, fault).await
}
