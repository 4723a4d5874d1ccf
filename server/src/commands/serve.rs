use std::io::{Write, stdout};

use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use domain::BaseUrl;
use service::identity::accounts::join;
use service::runtime::health;
use service::storage::{LinkSettings, OpenError};
use service::{Config, Operator, Pith};

use tokio::runtime::Handle;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::signals;
use super::sockets::{self, Sockets, Wanted};
use crate::settings::{self, Https, Links, Machines, Server, SignIn, Storage};
use crate::{http, logging, scheduling};

/// Early visitors wait this long for the database to open, and then are told to try again.
const HOLD_VISITORS: Duration = Duration::from_secs(1);

/// The snapshot can answer, but the database knows of what was stopped while this server wasn't running.
const HOLD_WITH_A_SNAPSHOT: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    https: Https,
    #[command(flatten)]
    links: Links,
    #[command(flatten)]
    sign_in: SignIn,
    #[command(flatten)]
    machines: Machines,
}

impl Serve {
    pub fn config(&self, storage: &Storage) -> Result<Config> {
        let listen = self.server.listen(&self.https);
        let certificates = self.https.sources(&listen, self.links.base_url.as_ref())?;
        let config = Config { certificates, ..self.server.config(storage)? };
        self.machines.over(self.sign_in.over(config)?, &listen)
    }

    pub fn addresses(&self) -> Vec<Wanted> {
        let is_usual = self.server.listen.is_none() && !self.https.has_domain();
        let plain = Wanted { address: self.server.listen(&self.https), is_https: false, is_usual };
        let https = self.https.listen().map(|address| Wanted { address, is_https: true, is_usual: false });
        [plain].into_iter().chain(https).collect()
    }

    /// `base_url` stands in for one that isn't set.
    pub fn link_settings(&self, base_url: Option<BaseUrl>) -> Result<LinkSettings> {
        let usual = LinkSettings::default();
        let server = &self.server;
        let base_url = self.https.base_url()?.or(base_url).unwrap_or(usual.base_url.clone());
        self.links.over(&LinkSettings {
            base_url,
            idling: server.idling(),
            check_hours: server.check_hours,
            ..usual
        })
    }

    pub fn trusts_a_proxy(&self) -> bool {
        !self.server.http().trusted_proxies.is_empty()
    }

    pub fn run(self, storage: &Storage) -> Result<()> {
        // Otherwise freed memory is returned only while the allocator is busy,
        // and a password hash frees 19 MB.
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        // Taking them changes the environment, so it comes before there are threads.
        let passed = sockets::passed()?;
        let (redirect_runtime, main_runtime) = scheduling::runtimes()?;
        let outcome = main_runtime.block_on(self.serve(storage, passed, redirect_runtime.handle()));
        // A name lookup that hangs mustn't hold up the exit.
        redirect_runtime.shutdown_background();
        main_runtime.shutdown_background();
        outcome
    }

    async fn serve(
        self,
        storage: &Storage,
        passed: Vec<std::net::TcpListener>,
        redirect_runtime: &Handle,
    ) -> Result<()> {
        let Self { server, machines, .. } = &self;
        logging::start(server.log, server.log_format);
        let stop_requested = signals::stop_requested()?;

        let config = self.config(storage).map_err(settings::mark_bad_settings)?;
        let pith = Pith::new(Config { drain_timeout: machines.drain_timeout(!passed.is_empty()), ..config });
        let has_snapshot = pith.claim_data_folder().await?;
        let sockets = {
            let _entered = redirect_runtime.enter();
            Sockets::open(passed, &self.addresses())?
        };
        let listeners = sockets.listeners.clone();
        redirect_runtime.spawn(sockets.keep_trying(pith.clone()));
        let local_urls = Vec::from_iter(listeners.iter().filter_map(local_url));
        let best_url = local_urls.iter().find(|url| url.is_https()).or(local_urls.first());
        let settings = self.link_settings(best_url.cloned()).map_err(settings::mark_bad_settings)?;
        pith.store.use_link_settings(settings.clone());
        let is_public = self.https.has_domain() && server.listen.is_none();
        let url = local_urls.first().filter(|_| !is_public).unwrap_or(&settings.base_url).clone();

        let opened = CancellationToken::new();
        let stop = CancellationToken::new();
        let serving = redirect_runtime.spawn({
            let opened = opened.clone();
            let serve = http::serve(listeners, pith.clone(), server.http(), stop.clone());
            async move {
                let hold = if has_snapshot { HOLD_WITH_A_SNAPSHOT } else { HOLD_VISITORS };
                opened.run_until_cancelled(sleep(hold)).await;
                announce(&format!("Pith is running at {url}"));
                serve.await;
            }
        });
        let running = pin!(async {
            start(&pith, settings, &opened).await?;
            let set_up_link = join::set_up_link(&pith.store, Operator).await;
            opened.cancel();
            match set_up_link {
                Ok(Some(link)) => announce(&format!("Create the admin account at {link}")),
                Ok(None) => {}
                Err(error) => tracing::error!(?error, "can't make the set-up link; restart to try again"),
            }
            std::future::pending().await
        });
        tokio::select! {
            fatal = running => return fatal,
            () = stop_requested => {}
        }

        tracing::info!("stopping");
        health::begin_leaving(&pith);
        sleep(machines.stop_delay()).await;
        stop.cancel();
        serving.await?;
        pith.stop().await;
        Ok(())
    }
}

/// A closed pipe or a full disk at standard output is no reason to stop serving.
fn announce(line: &str) {
    let _ = writeln!(stdout(), "{line}");
}

/// Keeps trying for as long as the database is merely away. Visitors aren't held after the first try.
async fn start(pith: &Pith, settings: LinkSettings, opened: &CancellationToken) -> Result<(), OpenError> {
    let mut last_reason = String::new();
    loop {
        match pith.start(settings.clone()).await {
            Err(error @ OpenError::Unreachable(..)) if error.to_string() != last_reason => {
                last_reason = error.to_string();
                tracing::error!("{error}; trying again until it answers");
            }
            Err(OpenError::Unreachable(..)) => {}
            started_or_fatal => return started_or_fatal,
        }
        opened.cancel();
        sleep(Duration::from_millis(500)).await;
    }
}

/// Where a browser on the same machine finds it.
fn local_url(listener: &http::Listener) -> Option<BaseUrl> {
    let address = listener.socket.get()?.local_addr().ok()?;
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    format!("{}://{host}", if listener.is_https { "https" } else { "http" }).parse().ok()
}
