//! The handle that every operation takes, with all that one process holds.

mod config;
mod lifecycle;

use std::net::SocketAddr;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use arc_swap::ArcSwap;
use parking_lot::Mutex;
use rand::rngs::StdRng;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use config::Config;

use crate::instance::InstanceId;
use crate::stats::Dimension;
use crate::store::Store;
use crate::supervisor::Supervisor;
use crate::{
    Clock, GeoFile, LinkSettings, Mailer, Time, accounts, clicks, domains, gate, health, links, moderation,
    outgoing, policy, resolve, titles,
};

/// A handle on the running product, which is cheap to clone.
#[derive(Clone)]
pub struct Pith(Arc<Parts>);

pub struct Parts {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) random: Mutex<StdRng>,
    pub(crate) instance_id: OnceLock<InstanceId>,
    pub(crate) link_settings: ArcSwap<LinkSettings>,
    pub(crate) rules: moderation::CurrentRules,
    pub(crate) policy: ArcSwap<policy::Policy>,
    pub(crate) domains: ArcSwap<domains::Directory>,
    pub(crate) dns_server: Option<SocketAddr>,
    pub(crate) mailer: Option<Mailer>,
    pub(crate) provider: Option<accounts::provider::Provider>,
    pub(crate) hasher: accounts::Hasher,
    pub(crate) seen_keys: accounts::SeenKeys,
    pub(crate) create_queue: links::CreateQueue,
    pub(crate) lease: Mutex<links::Lease>,
    pub(crate) guesses: gate::Guesses,
    pub(crate) search_sample: links::SearchSample,
    pub(crate) resolver: resolve::Resolver,
    pub(crate) journal: clicks::Journal,
    pub(crate) agents: clicks::Agents,
    pub(crate) visit_days: u32,
    pub(crate) geo_file: Option<GeoFile>,
    told_places: Vec<Dimension>,
    pub(crate) outgoing: outgoing::GuardedClient,
    pub(crate) titles: titles::RecentTitles,
    pub(crate) jobs_waiting: tokio::sync::Notify,
    pub(crate) health: health::Health,
    pub supervisor: Supervisor,
    pub(crate) history_days: u32,
    /// Reading a block list takes memory, so lists take turns.
    pub(crate) reading_a_list: tokio::sync::Mutex<()>,
    pub(crate) form_rate: crate::receipts::FormRate,
    pub(crate) node_name: String,
    drain_timeout: Duration,
    stopping: CancellationToken,
    tasks: TaskTracker,
}

impl Deref for Pith {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Pith {
    /// Touches neither disk nor network: [`open`](Self::open) does that.
    pub fn new(config: Config) -> Self {
        let store = Store::new(config.database, config.topology);
        Self(Arc::new(Parts {
            resolver: resolve::Resolver::new(config.cache_bytes, store.has_copies()),
            store,
            clock: config.clock,
            random: Mutex::new(config.random),
            instance_id: OnceLock::new(),
            link_settings: ArcSwap::default(),
            rules: Default::default(),
            policy: ArcSwap::default(),
            domains: ArcSwap::default(),
            dns_server: config.dns_server,
            mailer: config.mailer,
            provider: config.provider,
            hasher: Default::default(),
            seen_keys: accounts::SeenKeys::new(config.api_rate),
            create_queue: Default::default(),
            lease: Default::default(),
            guesses: Default::default(),
            search_sample: Default::default(),
            journal: clicks::Journal::new(config.data_dir, config.journal_bytes),
            agents: Default::default(),
            visit_days: config.visit_days,
            geo_file: config.geo_file,
            told_places: config.told_places,
            outgoing: outgoing::GuardedClient::new(config.fetch_allow),
            titles: Default::default(),
            jobs_waiting: Default::default(),
            health: Default::default(),
            supervisor: Supervisor::default(),
            history_days: config.history_days,
            reading_a_list: Default::default(),
            form_rate: Default::default(),
            node_name: config.node_name,
            drain_timeout: config.drain_timeout,
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }))
    }

    /// A file with no name, in the data folder, since the system's temporary one is often memory.
    pub fn scratch_file(&self) -> std::io::Result<std::fs::File> {
        self.journal.data_folder.scratch_file()
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// Whether anything is set up to tell visitors' countries, or their cities.
    pub fn knows_places(&self, by: Dimension) -> bool {
        self.geo_file.is_some() || self.told_places.contains(&by)
    }

    pub fn sends_mail(&self) -> bool {
        self.mailer.is_some()
    }

    pub fn policy(&self) -> Arc<policy::Policy> {
        self.policy.load_full()
    }

    pub fn link_settings(&self) -> Arc<LinkSettings> {
        self.link_settings.load_full()
    }

    /// For this process only.
    pub fn use_link_settings(&self, settings: LinkSettings) {
        self.link_settings.store(Arc::new(settings));
    }
}

/// Runs work that would hold up the threads that answer redirects.
pub(crate) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // Only a runtime that is shutting down cancels blocking work, and it is about to drop the caller.
        Err(_) => std::future::pending().await,
    }
}
