//! Background work as rows in a table: it survives a restart, retries with backoff, and runs on one node.

mod failures;
mod queue;
mod worker;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use failures::count_failures;
pub use failures::{Failure, discard, failures, retry};
pub(crate) use queue::{count_due, enqueue, enqueue_once, hand_back};
pub(crate) use worker::work;

use crate::links::{self, Link, LinkId, Whose};
use crate::mail::{self, Letter};
use crate::{Error, Pith, Result, Time, accounts, checks, imports, moderation, stats, titles, webhooks};

const LAST_PRIORITY: i16 = 2;

pub(crate) struct Job {
    task: Task,
    /// Jobs in one lane are paced. Fetches from one host share a lane.
    lane: String,
    /// Lower goes first.
    priority: i16,
    delay: Duration,
}

/// Stored as JSON, so a variant or field is never renamed.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
enum Task {
    FetchTitle { link: i64 },
    Settle { whose: Whose },
    SettleTakedown { takedown: i64 },
    Mail { letter: Letter },
    MoveStatistics { links: Vec<i64> },
    EraseStatistics { links: Vec<i64>, before: Option<Time> },
    Import { import: i64 },
    BulkChange { change: i64 },
    IndexLinks,
    Tidy,
    ExpireVisits,
    ExpireIdle,
    RefreshLists,
    CheckLinks,
}

/// What a job that ran without a database error wants next.
pub(crate) enum Outcome {
    Done,
    Retry,
    RepeatIn(Duration),
    /// Admins are shown why.
    GivenUp(String),
}

impl Job {
    fn new(task: Task, lane: impl Into<String>, priority: i16) -> Self {
        Self { task, lane: lane.into(), priority, delay: Duration::ZERO }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn bulk_change(change: i64, workspace_id: i64) -> Self {
        Self::new(Task::BulkChange { change }, format!("changes {workspace_id}"), 0)
    }

    pub fn fetch_title(link: &Link) -> Self {
        let url = link.destination.url();
        let lane = url[url::Position::BeforeHost..url::Position::AfterPort].to_owned();
        Self::new(Task::FetchTitle { link: link.id.0 }, lane, 1)
    }

    /// Lets a job that someone is watching for go ahead of this one.
    pub fn put_last(&mut self) {
        self.priority = LAST_PRIORITY;
    }

    pub fn settle(whose: Whose) -> Self {
        Self::new(Task::Settle { whose }, "settling", 0)
    }

    pub fn settle_takedown(takedown: i64) -> Self {
        Self::new(Task::SettleTakedown { takedown }, "", 0)
    }

    pub fn import(import: i64) -> Self {
        Self::new(Task::Import { import }, "imports", 1)
    }

    pub fn mail(letter: Letter) -> Self {
        Self::new(Task::Mail { letter }, "mail", 0)
    }

    pub fn move_statistics(links: Vec<i64>) -> Self {
        Self::new(Task::MoveStatistics { links }, "statistics", 1)
    }

    /// With no moment, all of them.
    pub fn erase_statistics(links: Vec<i64>, before: Option<Time>) -> Self {
        Self::new(Task::EraseStatistics { links, before }, "statistics", 1)
    }

    /// Those that repeat for as long as the instance lasts.
    pub fn standing() -> [Self; 5] {
        let lanes = [
            (Task::Tidy, ""),
            (Task::ExpireVisits, ""),
            (Task::ExpireIdle, ""),
            (Task::RefreshLists, "lists"),
            (Task::CheckLinks, "checks"),
        ];
        lanes.map(|(task, lane)| Self::new(task, lane, 0))
    }
}

/// For `pith doctor`.
pub(crate) fn is_readable(task: &str) -> bool {
    Task::read(task).is_ok()
}

impl Task {
    fn read(json: &str) -> Result<Self> {
        serde_json::from_str(json)
            .map_err(|error| Error::internal(format!("its task can’t be read: {error}")))
    }

    fn is_standing(&self) -> bool {
        matches!(
            self,
            Self::Tidy | Self::ExpireVisits | Self::ExpireIdle | Self::RefreshLists | Self::CheckLinks
        )
    }

    fn deletes_by_age(&self) -> bool {
        matches!(self, Self::Tidy | Self::ExpireVisits | Self::ExpireIdle)
    }

    fn in_words(&self) -> &'static str {
        match self {
            Self::FetchTitle { .. } => "Fetching a title",
            Self::Settle { .. } => "Applying a ban or a deletion to links",
            Self::SettleTakedown { .. } => "Applying a takedown",
            Self::Mail { .. } => "Sending a letter",
            Self::MoveStatistics { .. } => "Moving links’ statistics",
            Self::EraseStatistics { .. } => "Erasing links’ statistics",
            Self::Import { .. } => "Importing a file",
            Self::BulkChange { .. } => "Changing many links",
            Self::IndexLinks => "Indexing links for search",
            Self::Tidy => "Deleting what has run out",
            Self::ExpireVisits => "Deleting old visits",
            Self::ExpireIdle => "Expiring idle links",
            Self::RefreshLists => "Downloading block lists",
            Self::CheckLinks => "Checking destinations",
        }
    }

    /// A task may run twice, if its node dies or loses the database.
    async fn run(self, pith: &Pith, attempt: i16) -> Result<Outcome> {
        let in_minutes = |minutes| Ok(Outcome::RepeatIn(Duration::from_mins(minutes)));
        match self {
            Self::Settle { whose } => links::settle(pith, whose, None).await?,
            Self::SettleTakedown { takedown } => moderation::takedowns::settle(pith, takedown).await?,
            Self::Import { import } => imports::uploads::carry_out(pith, import).await?,
            Self::BulkChange { change } => links::bulk::carry_on(pith, change).await?,
            Self::IndexLinks => links::index_links(pith).await?,
            Self::MoveStatistics { links } => stats::follow_links(pith, &links).await?,
            Self::EraseStatistics { links, before } => stats::finish_erasing(pith, &links, before).await?,

            Self::FetchTitle { link } => return titles::fetch_for(pith, LinkId(link), attempt).await,
            Self::Mail { letter } => return mail::send(pith, letter, attempt).await,

            Self::CheckLinks => return checks::run(pith).await.map(Outcome::RepeatIn),
            Self::RefreshLists => {
                moderation::lists::refresh_due(pith).await?;
                return in_minutes(5);
            }
            Self::ExpireVisits => {
                stats::delete_expired(pith).await?;
                return in_minutes(15);
            }
            // It reads every link, so it is seldom. After an expiry it soon looks for clicks that crossed it.
            Self::ExpireIdle => return in_minutes(if links::expire_idle(pith).await? { 1 } else { 60 }),
            Self::Tidy => {
                accounts::delete_expired(pith).await?;
                imports::uploads::delete_expired(pith).await?;
                webhooks::tidy(pith).await?;
                links::bulk::delete_old(pith).await?;
                crate::receipts::delete_old(pith).await?;
                crate::gate::forget_presses(pith).await?;
                crate::audit::delete_old(pith).await?;
                failures::delete_old(pith).await?;
                links::empty_old_trash(pith).await?;
                return in_minutes(15);
            }
        }
        Ok(Outcome::Done)
    }
}
