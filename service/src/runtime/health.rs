//! Whether this node is well, and what admins should be told when it isn't.

use crate::features::certificates;
use crate::features::machines::shortage;
use crate::redirect::SnapshotReadings;
use crate::storage::disk::Room;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use super::Pith;
use crate::access::Permission;
use crate::features::moderation::reports;
use crate::identity::accounts::admin;
use crate::redirect::journal::{self, JournalReadings, Loss};
use crate::redirect::resolve;
use crate::storage::jobs;
use crate::tasks::{Task, TaskState};
use crate::{Actor, Result};

#[derive(Default)]
pub(crate) struct Health {
    leaving: AtomicBool,
    untrusted_proxy: Mutex<Option<IpAddr>>,
    hiding_proxy: Mutex<Option<Proxy>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Proxy {
    pub ip: IpAddr,
    pub is_cloudflare: bool,
}

impl Proxy {
    pub fn advice(self) -> String {
        let (whose, entry) = match self.is_cloudflare {
            true => ("Cloudflare’s", "“cloudflare”".into()),
            false => ("a proxy’s", self.ip.to_string()),
        };
        format!(
            "Visitors have {whose} addresses, so they share limits, and their count and countries are \
         wrong. Add {entry} to PITH_TRUSTED_PROXIES, and have each proxy add to X-Forwarded-For, or \
         use the Caddyfile that comes with Pith."
        )
    }
}

#[derive(Debug)]
pub enum Warning {
    RefusingWrites,
    UntrustedProxy(IpAddr),
    HiddenVisitors(Proxy),
    /// A certificate is missing or running out, or a port is closed.
    Https(String),
    /// A node is running out of room for clicks.
    Shortage(String),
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
    pub journal: JournalReadings,
    /// With none, it is turned off.
    pub snapshot: Option<SnapshotReadings>,
    /// On the journal's disk.
    pub room: Option<Room>,
    /// Zero if none are made.
    pub backup_interval: Duration,
    /// With no backup yet, the age of the first account. Unknown while the database is away.
    pub backup_age: Option<Duration>,
    /// Unknown while the database is away.
    pub jobs_due: Option<u64>,
    pub jobs_failing: Option<u64>,
    /// What is left of the certificate that runs out first.
    pub certificate_life: Option<Duration>,
    pub tasks: BTreeMap<Task, TaskState>,
}

/// Whether the cache has been warmed, or the snapshot stands in for it. It stays so through an outage, since
/// redirects go on.
pub fn is_ready(pith: &Pith) -> bool {
    pith.redirector.resolver.is_warm() && !pith.health.leaving.load(Relaxed)
}

/// Asks the balancer to send no more, while the node still answers those that come.
pub fn begin_leaving(pith: &Pith) {
    pith.health.leaving.store(true, Relaxed);
}

/// The background tasks that have panicked, and haven't yet run steadily again.
pub fn tasks_down(pith: &Pith) -> Vec<Task> {
    pith.tasks
        .supervisor
        .tasks()
        .into_iter()
        .filter_map(|(task, state)| state.is_down.then_some(task))
        .collect()
}

/// Notes that a peer sent `X-Forwarded-For` without being a trusted proxy.
pub fn saw_untrusted_proxy(pith: &Pith, peer: IpAddr) {
    if pith.health.untrusted_proxy.lock().replace(peer).is_none() {
        tracing::warn!("ignoring X-Forwarded-For from a peer that isn't in PITH_TRUSTED_PROXIES");
    }
}

/// Notes that visitors are being taken to have the address of a proxy.
pub fn saw_hidden_visitors(pith: &Pith, proxy: Proxy) {
    if pith.health.hiding_proxy.lock().replace(proxy).is_none() {
        tracing::warn!("{}", proxy.advice());
    }
}

/// What this person should know is wrong. Only admins hear of what only they can mend.
pub async fn warnings(pith: &Pith, actor: &Actor) -> Result<Vec<Warning>> {
    let mut warnings = Vec::from_iter(
        pith.redirector.journal.is_counting_refused.load(Relaxed).then_some(Warning::RefusingWrites),
    );
    if actor.is_admin() {
        warnings.extend(shortage::everywhere(&pith.nodes).await?.into_iter().map(Warning::Shortage));
        warnings.extend(certificates::warnings(&pith.certificates).await?.into_iter().map(Warning::Https));
        let hidden = pith.health.hiding_proxy.lock().map(Warning::HiddenVisitors);
        warnings.extend(hidden.or(pith.health.untrusted_proxy.lock().map(Warning::UntrustedProxy)));
        warnings.extend(journal::losses(&pith.redirector).await?.into_iter().map(Warning::ClicksLost));
        let tasks = pith.tasks.supervisor.tasks().into_iter();
        warnings.extend(tasks.filter_map(|(task, state)| Some(Warning::Panicked(task, state.last_panic?))));
        let waiting = [
            (reports::count(&pith.store).await?, Warning::Reports as fn(u64) -> Warning),
            (admin::count_pending(&pith.store).await?, Warning::Applicants),
            (crate::domains::admin::count_claims(&pith.store).await?, Warning::DomainClaims),
            (jobs::count_failures(&pith.store).await?, Warning::FailingJobs),
        ];
        warnings.extend(waiting.into_iter().filter(|(count, _)| *count > 0).map(|(count, of)| of(count)));
    }
    Ok(warnings)
}

/// Clears the warnings about things past. One that happens again comes back.
pub async fn dismiss_warnings(pith: &Pith, actor: &Actor) -> Result<()> {
    actor.require(Permission::Administer)?;
    pith.health.untrusted_proxy.lock().take();
    pith.health.hiding_proxy.lock().take();
    pith.tasks.supervisor.forget_panics();
    Ok(journal::forget_losses(&pith.redirector.store).await?)
}

pub async fn readings(pith: &Pith, actor: &Actor) -> Result<Readings> {
    actor.require(Permission::ReadMetrics)?;
    let database_up = pith.store.is_up();
    let jobs_due = if database_up { jobs::count_due(&pith.store).await.ok() } else { None };
    let jobs_failing = if database_up { jobs::count_failures(&pith.store).await.ok() } else { None };
    let backup_age = if database_up { pith.backups.age().await.ok().flatten() } else { None };
    Ok(Readings {
        database_up,
        snapshot: pith.keeps_snapshot.then(|| pith.redirector.resolver.snapshot.readings()),
        room: Room::of(&pith.redirector.journal.folder()).ok(),
        backup_interval: pith.backups.schedule.every,
        backup_age,
        cache: pith.redirector.resolver.readings(),
        journal: pith.redirector.journal.readings(pith.store.now()),
        jobs_due,
        jobs_failing,
        certificate_life: pith.certificates.first_expiry().map(|at| at.since(pith.store.now())),
        tasks: pith.tasks.supervisor.tasks(),
    })
}
