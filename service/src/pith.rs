use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use arc_swap::ArcSwap;
use ipnet::IpNet;
use parking_lot::Mutex;
use rand::rngs::StdRng;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::events::Cursor;
use crate::instance::{self, InstanceId};
use crate::stats::Dimension;
use crate::store::{self, Store};
use crate::{Clock, Database, GeoFile, LinkSettings, Mailer, OpenError, Schema, Time, Topology};
use crate::{accounts, clicks, domains, gate, health, jobs, links, moderation, nodes, outgoing};
use crate::{policy, resolve, titles, webhooks};

/// What one process is told. The settings that all share are [`LinkSettings`].
pub struct Config {
    pub database: Database,
    pub topology: Topology,
    pub data_dir: PathBuf,
    pub node_name: String,
    /// How long a stopping node goes on counting. What is left stays in the journal for the next start.
    pub drain_timeout: Duration,
    pub cache_bytes: u64,
    pub journal_bytes: u64,
    pub api_rate: Option<NonZeroU32>,
    pub fetch_allow: Vec<IpNet>,
    pub mailer: Option<Mailer>,
    pub provider: Option<accounts::provider::Provider>,
    /// Where a domain's proof is looked up, in place of the system's resolvers.
    pub dns_server: Option<SocketAddr>,
    /// How long single visits are kept.
    pub visit_days: u32,
    pub geo_file: Option<GeoFile>,
    /// What a proxy says of where visitors are.
    pub told_places: Vec<Dimension>,
    pub clock: Clock,
    /// The source of generated codes.
    pub random: StdRng,
}

impl Config {
    pub fn new(database: Database, data_dir: PathBuf) -> Self {
        Self {
            database,
            topology: Topology::default(),
            data_dir,
            node_name: "Pith".into(),
            drain_timeout: Duration::from_secs(5),
            cache_bytes: 256 << 20,
            journal_bytes: 4096 << 20,
            api_rate: None,
            fetch_allow: Vec::new(),
            mailer: None,
            provider: None,
            dns_server: None,
            visit_days: 90,
            geo_file: None,
            told_places: Vec::new(),
            clock: Clock::default(),
            random: rand::make_rng(),
        }
    }
}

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
            node_name: config.node_name,
            drain_timeout: config.drain_timeout,
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }))
    }

    /// Checks the database, and loads the link settings that the last server recorded.
    pub async fn open(&self, schema: Schema) -> Result<(), OpenError> {
        self.connect(schema).await?;
        moderation::reload_all(self).await.map_err(|error| self.store.unreachable(error))
    }

    async fn connect(&self, schema: Schema) -> Result<(), OpenError> {
        self.store.check_schema(schema).await?;
        let load = async {
            let id = instance::establish(self).await?;
            self.instance_id.get_or_init(|| id);
            self.use_link_settings(instance::get(self.store.read()).await?.unwrap_or_default());
            Ok::<_, sea_orm::DbErr>(())
        };
        load.await.map_err(|error| self.store.unreachable(error))
    }

    /// Makes this the only server of its data folder, until it stops.
    pub fn claim_data_folder(&self) -> Result<(), OpenError> {
        self.journal.claim()
    }

    /// Opens the database as a server does, and starts the background work. If it fails with
    /// [`OpenError::Unreachable`], it can be called again.
    pub async fn start(&self, mut settings: LinkSettings) -> Result<(), OpenError> {
        self.connect(Schema::Upgrade).await?;
        settings.idling = settings.idling.following(self.link_settings().idling, self.now());
        let prepare = async {
            // A restart with the same settings needn't write, and so works on a locked or full database.
            if *self.link_settings() != settings {
                domains::remember_main(self, &settings.base_url).await?;
                instance::set(self.store.write(), &settings).await?;
            }
            // The rules are read after the cursor, so that no change falls between the two.
            let cursor = Cursor::now(&self.store).await?;
            resolve::recall_edits(self).await?;
            moderation::reload_all(self).await.map(|()| cursor)
        };
        let cursor = prepare.await.map_err(|error| self.store.unreachable(error))?;
        self.use_link_settings(settings);

        clicks::start(self).await;
        self.spawn(resolve::follow(self.clone(), cursor));
        self.spawn(jobs::work(self.clone()));
        self.spawn(webhooks::work(self.clone()));
        store::watch(self);
        if nodes::reports(self) {
            self.spawn(nodes::keep_reporting(self.clone()));
        }
        self.health.mark_started();
        Ok(())
    }

    /// Ends the background work, counts the last clicks and closes the database.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        let finish = async {
            self.tasks.wait().await;
            if health::has_started(self) {
                clicks::finish(self).await;
            }
            self.store.close().await;
        };
        if tokio::time::timeout(self.drain_timeout, finish).await.is_err() {
            tracing::warn!(
                "stopping with clicks still in the journal; the next start counts them, or `pith journal drain`"
            );
        }
        self.journal.data_folder.release();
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

    /// Runs background work, which is dropped at any await point when the node stops.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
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
