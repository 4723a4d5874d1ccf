//! Background work as rows in a table: it survives a restart, retries with backoff, and runs on one node.
//!
//! The queue knows no kind of job. Each is a type that implements [`Job`], and is put in the [`Registry`].

mod failures;
mod queue;
mod registry;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use failures::Failure;
pub(crate) use failures::{count_failures, delete_old, discard, failures, retry};
pub(crate) use queue::{bring_forward, count_due, enqueue, enqueue_once, hand_back, is_lane_busy, is_queued};
pub use registry::Registry;
pub(crate) use worker::work;

use crate::Result;

/// It is stored as JSON, so neither its name nor a field is ever renamed.
pub(crate) trait Job: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &str;
    /// What admins are told that it is for.
    const ABOUT: &str;
    /// Jobs in one lane are paced.
    const LANE: &str = "";
    const PRIORITY: Priority = Priority::High;
    /// So many can run at once in its lane, unpaced, and they take no slot from other jobs.
    const OWN_SLOTS: Option<usize> = None;
    /// It is put off for a day when the clock jumps ahead.
    const DELETES_BY_AGE: bool = false;

    type Context: Send + Sync + 'static;

    /// It may run twice, if its node dies or loses the database.
    fn run(self, context: &Arc<Self::Context>, attempt: i16) -> impl Future<Output = Result<Outcome>> + Send;

    fn to_queue(&self) -> NewJob {
        #[derive(Serialize)]
        struct Named<'a, J> {
            task: &'a str,
            #[serde(flatten)]
            job: &'a J,
        }
        let task = serde_json::json!(Named { task: Self::NAME, job: self }).to_string();
        NewJob { task, lane: Self::LANE.into(), priority: Self::PRIORITY, delay: Duration::ZERO }
    }
}

/// Stored as a number.
#[derive(Clone, Copy)]
pub(crate) enum Priority {
    High = 0,
    Normal = 1,
    Low = 2,
}

/// What a job that ran without a database error wants next.
pub(crate) enum Outcome {
    Done,
    Retry,
    RepeatIn(Duration),
    /// Admins are shown why.
    GivenUp(String),
}

#[derive(Clone)]
pub(crate) struct NewJob {
    task: String,
    lane: String,
    priority: Priority,
    delay: Duration,
}

impl NewJob {
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn in_lane(self, lane: String) -> Self {
        Self { lane, ..self }
    }

    pub fn with_priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }
}
