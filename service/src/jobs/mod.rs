//! Background work as rows in a table: it survives a restart, retries with backoff, and runs on one node.

mod queue;
mod worker;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use queue::{count_due, enqueue, enqueue_once};
pub(crate) use worker::work;

use crate::links::{self, Link, LinkId, Whose};
use crate::mail::{self, Letter};
use crate::{Pith, Result, Time, accounts, checks, imports, moderation, stats, titles, webhooks};

const LAST_PRIORITY: i16 = 2;

pub(crate) struct Job {
    task: Task,
    /// Jobs in one lane are paced. Fetches from one host share a lane.
    lane: String,
    /// Lower goes first.
    priority: i16,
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
}

impl Job {
    pub fn fetch_title(link: &Link) -> Self {
        let url = link.destination.url();
        let lane = url[url::Position::BeforeHost..url::Position::AfterPort].to_owned();
        Self { task: Task::FetchTitle { link: link.id.0 }, lane, priority: 1 }
    }

    /// Lets a job that someone is watching for go ahead of this one.
    pub fn put_last(&mut self) {
        self.priority = LAST_PRIORITY;
    }

    pub fn settle(whose: Whose) -> Self {
        Self { task: Task::Settle { whose }, lane: "settling".into(), priority: 0 }
    }

    pub fn settle_takedown(takedown: i64) -> Self {
        Self { task: Task::SettleTakedown { takedown }, lane: String::new(), priority: 0 }
    }

    pub fn import(import: i64) -> Self {
        Self { task: Task::Import { import }, lane: "imports".into(), priority: 1 }
    }

    pub fn mail(letter: Letter) -> Self {
        Self { task: Task::Mail { letter }, lane: "mail".into(), priority: 0 }
    }

    pub fn move_statistics(links: Vec<i64>) -> Self {
        Self { task: Task::MoveStatistics { links }, lane: "statistics".into(), priority: 1 }
    }

    /// With no moment, all of them.
    pub fn erase_statistics(links: Vec<i64>, before: Option<Time>) -> Self {
        Self { task: Task::EraseStatistics { links, before }, lane: "statistics".into(), priority: 1 }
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
        lanes.map(|(task, lane)| Self { task, lane: lane.into(), priority: 0 })
    }
}

impl Task {
    /// A task may run twice, if its node dies or loses the database.
    async fn run(self, pith: &Pith, attempt: i16) -> Result<Outcome> {
        let in_minutes = |minutes| Ok(Outcome::RepeatIn(Duration::from_mins(minutes)));
        match self {
            Self::Settle { whose } => links::settle(pith, whose, None).await?,
            Self::SettleTakedown { takedown } => moderation::takedowns::settle(pith, takedown).await?,
            Self::Import { import } => imports::uploads::carry_out(pith, import).await?,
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
                links::empty_old_trash(pith).await?;
                return in_minutes(15);
            }
        }
        Ok(Outcome::Done)
    }
}
