//! Counting every click, exactly once, without making a visitor wait for the database.
//!
//! A click is appended to a local journal before its redirect is sent. Two readers follow the journal,
//! one for the links' totals and one for the statistics. Each commits how far it has read together with
//! what it writes, and a segment is deleted when both have passed it, unless the statistics fall so far
//! behind that the journal would fill.

mod agents;
mod backlog;
mod data_folder;
mod drain;
mod examine;
mod format;
mod journal;
mod losses;
mod position;
mod progress;
mod rescue;
mod segment;
mod statistics;
mod totals;

use std::net::IpAddr;
use std::time::Duration;

pub(crate) use agents::{Agent, Agents};
pub use backlog::JournalReadings;
pub(crate) use examine::examine;
pub(crate) use format::{Click, Routing};
pub(crate) use journal::Journal;
pub use losses::{Cause, Loss};
pub(crate) use losses::{forget_losses, losses};
pub(crate) use rescue::finish;
pub use rescue::rescue;

use crate::Pith;
use crate::pith::off_thread;
use crate::resolve::Target;
use crate::supervisor::Task;

/// How often the journal is flushed to the disk, which bounds what a power cut can take.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// What a request says of its visitor. Headers are bytes, since they needn't be UTF-8.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    pub ip: IpAddr,
    /// A `HEAD` request, a preflight or a prefetch, which nobody has chosen to follow.
    pub is_automatic: bool,
    /// The browser is loading it ahead of a click, and would keep the answer for that.
    pub is_prefetch: bool,
    pub user_agent: &'a [u8],
    pub referrer: &'a [u8],
    pub language: &'a [u8],
    pub query: &'a [u8],
    /// Where a trusted proxy says the visitor is.
    pub country: &'a [u8],
    pub city: &'a [u8],
}

impl From<IpAddr> for Visit<'_> {
    fn from(ip: IpAddr) -> Self {
        Self {
            ip,
            is_automatic: false,
            is_prefetch: false,
            user_agent: b"",
            referrer: b"",
            language: b"",
            query: b"",
            country: b"",
            city: b"",
        }
    }
}

/// Where a visitor was sent, on a link that has more than one place to send them.
#[derive(Clone, Copy, Debug)]
pub struct Route<'a> {
    pub to: &'a str,
    pub is_fallback: bool,
}

/// A browser and its system in a few words, for the list of sessions.
pub fn describe_browser(pith: &Pith, user_agent: &str) -> String {
    match pith.agents.parse(user_agent.as_bytes()) {
        Agent { browser: "", .. } | Agent { os: "", .. } => "Unknown browser".into(),
        Agent { browser, os, .. } => format!("{browser} on {os}"),
    }
}

/// Returns once the operating system has the click, or it has been counted as lost.
pub async fn record(pith: &Pith, target: &Target, visit: Visit<'_>, route: Option<Route<'_>>) {
    pith.journal.append(&Click::new(pith.now(), target, visit, route)).await;
}

pub(crate) async fn start(pith: &Pith) {
    keep_journal(pith).await;
    pith.supervise(Task::Journal, async |pith| {
        loop {
            tokio::time::sleep(SYNC_EVERY).await;
            keep_journal(&pith).await;
        }
    });
    pith.journal.note_left_overs(pith.now());
    pith.supervise(Task::Totals, drain::run);
    pith.supervise(Task::Statistics, statistics::run);
}

async fn keep_journal(pith: &Pith) {
    let pith = pith.clone();
    off_thread(move || pith.instance_id.get().map(|id| pith.journal.keep(*id, pith.now()))).await;
}
