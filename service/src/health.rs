//! Whether this node is well, and what admins should be told when it isn't.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::access::Permission;
use crate::clicks::{self, Loss};
use crate::supervisor::{Task, TaskState};
use crate::{Actor, Pith, Result, accounts, domains, jobs, moderation, resolve};

#[derive(Default)]
pub(crate) struct Health {
    started: AtomicBool,
    leaving: AtomicBool,
    /// Counting clicks is failing, which shows that the database refuses writes.
    pub refusing_writes: AtomicBool,
    untrusted_proxy: Mutex<Option<IpAddr>>,
}

impl Health {
    pub fn mark_started(&self) {
        self.started.store(true, Relaxed);
    }
}

#[derive(Debug)]
pub enum Warning {
    RefusingWrites,
    UntrustedProxy(IpAddr),
    ClicksLost(Loss),
    /// A background task, with what it said as it last panicked.
    Panicked(Task, String),
    FailingJobs(u64),
    Reports(u64),
    Applicants(u64),
    DomainClaims(u64),
}

/// The figures behind the metrics. Counts are this process's, since it started.
#[derive(Debug)]
pub struct Readings {
    pub database_up: bool,
    pub cache: resolve::CacheReadings,
    pub journal: clicks::JournalReadings,
    /// Unknown while the database is away.
    pub jobs_due: Option<u64>,
    pub jobs_failing: Option<u64>,
    pub tasks: BTreeMap<Task, TaskState>,
}

/// Whether the node has opened its database. It stays so through an outage.
pub fn has_started(pith: &Pith) -> bool {
    pith.health.started.load(Relaxed)
}

/// Whether the cache has been warmed. It stays so through an outage, since redirects go on.
pub fn is_ready(pith: &Pith) -> bool {
    pith.resolver.is_warm() && !pith.health.leaving.load(Relaxed)
}

/// Asks the balancer to send no more, while the node still answers those that come.
pub fn begin_leaving(pith: &Pith) {
    pith.health.leaving.store(true, Relaxed);
}

pub fn database_is_up(pith: &Pith) -> bool {
    has_started(pith) && pith.resolver.is_following()
}

/// The background tasks that have panicked, and haven't yet run steadily again.
pub fn tasks_down(pith: &Pith) -> Vec<Task> {
    pith.supervisor.tasks().into_iter().filter_map(|(task, state)| state.is_down.then_some(task)).collect()
}

/// Notes that a peer sent `X-Forwarded-For` without being a trusted proxy.
pub fn saw_untrusted_proxy(pith: &Pith, peer: IpAddr) {
    if pith.health.untrusted_proxy.lock().replace(peer).is_none() {
        tracing::warn!("ignoring X-Forwarded-For from a peer that isn't in PITH_TRUSTED_PROXIES");
    }
}

/// What this person should know is wrong. Only admins hear of what only they can mend.
pub async fn warnings(pith: &Pith, actor: &Actor) -> Result<Vec<Warning>> {
    let mut warnings =
        Vec::from_iter(pith.health.refusing_writes.load(Relaxed).then_some(Warning::RefusingWrites));
    if actor.is_admin() {
        warnings.extend(pith.health.untrusted_proxy.lock().map(Warning::UntrustedProxy));
        warnings.extend(clicks::losses(pith).await?.into_iter().map(Warning::ClicksLost));
        let tasks = pith.supervisor.tasks().into_iter();
        warnings.extend(tasks.filter_map(|(task, state)| Some(Warning::Panicked(task, state.last_panic?))));
        let waiting = [
            (moderation::reports::count(pith).await?, Warning::Reports as fn(u64) -> Warning),
            (accounts::admin::count_pending(pith).await?, Warning::Applicants),
            (domains::count_claims(pith).await?, Warning::DomainClaims),
            (jobs::count_failures(pith).await?, Warning::FailingJobs),
        ];
        warnings.extend(waiting.into_iter().filter(|(count, _)| *count > 0).map(|(count, of)| of(count)));
    }
    Ok(warnings)
}

/// Clears the warnings about things past. One that happens again comes back.
pub async fn dismiss_warnings(pith: &Pith, actor: &Actor) -> Result<()> {
    actor.require(Permission::Administer)?;
    pith.health.untrusted_proxy.lock().take();
    pith.supervisor.forget_panics();
    Ok(clicks::forget_losses(pith).await?)
}

pub async fn readings(pith: &Pith, actor: &Actor) -> Result<Readings> {
    actor.require(Permission::ReadMetrics)?;
    let database_up = database_is_up(pith);
    let jobs_due = if database_up { jobs::count_due(pith).await.ok() } else { None };
    let jobs_failing = if database_up { jobs::count_failures(pith).await.ok() } else { None };
    Ok(Readings {
        database_up,
        cache: pith.resolver.readings(),
        journal: pith.journal.readings(pith.now()),
        jobs_due,
        jobs_failing,
        tasks: pith.supervisor.tasks(),
    })
}
