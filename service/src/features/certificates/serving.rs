//! The certificates in this node's memory, and choosing one for a handshake.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{NamedGroup, ServerConfig};
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QuerySelect};
use serde::{Deserialize, Serialize};

use super::Certificates;
use super::certificate::{Certificate, GIVEN_UP_AFTER};
use super::entity::{Column, Entity};
use crate::Time;
use crate::outgoing::cryptography;
use crate::storage::settings::{self, InstanceId, Setting};

const LOCAL_FILE: &str = "certificates";

/// It changes whenever a certificate is stored.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Edition(pub u32);

impl Setting for Edition {
    const NAME: &str = "certificates_edition";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

impl Certificates {
    pub fn tls_config(self: &Arc<Self>) -> Result<ServerConfig, rustls::Error> {
        // rustls would choose P-384, for which no browser sends a key at first. That costs a round trip, and
        // a millisecond.
        let mut provider = cryptography();
        provider.kx_groups.retain(|group| group.name() != NamedGroup::secp384r1);
        let builder = ServerConfig::builder_with_provider(Arc::new(provider));
        let builder = builder.with_safe_default_protocol_versions()?.with_no_client_auth();
        let mut config = builder.with_cert_resolver(self.clone());
        config.ticketer = rustls::crypto::ring::Ticketer::new()?;
        Ok(config)
    }

    /// Whether a browser that is sent to HTTPS under this name will be let in.
    pub fn has(&self, host: &str) -> bool {
        self.for_host(host).is_some_and(|it| it.validity.expires_at > self.store.now())
    }

    fn for_host(&self, host: &str) -> Option<Arc<Certificate>> {
        self.own_for(host).or_else(|| self.ordered.load().get(host).cloned())
    }

    /// When the first of those in use runs out. A workspace's that did so long ago is no longer in use.
    pub(crate) fn first_expiry(&self) -> Option<Time> {
        let long_ago = self.store.now().minus(GIVEN_UP_AFTER);
        let expiry = |host: &String| {
            Some(self.for_host(host)?.validity.expires_at)
                .filter(|at| *at > long_ago || *host == self.main_host())
        };
        self.hosts().iter().filter_map(expiry).min()
    }

    /// Takes up those that this node last had.
    pub(crate) fn recall(&self, instance_id: InstanceId) {
        if self.sources.acme.is_some() {
            self.serve(&self.store.local(LOCAL_FILE, instance_id).unwrap_or_default());
        }
    }

    fn serve(&self, by_host: &BTreeMap<String, String>) {
        let parse = |(host, pem): (&String, &String)| match Certificate::parse(pem.as_bytes(), pem.as_bytes())
        {
            Ok(certificate) => Some((host.clone(), Arc::new(certificate))),
            Err(error) => {
                tracing::error!(host, %error, "a stored certificate is damaged, and will be replaced");
                None
            }
        };
        self.ordered.store(Arc::new(by_host.iter().filter_map(parse).collect()));
    }
}

impl ResolvesServerCert for Certificates {
    /// A client that gives no name gets the main domain's.
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let found = match hello.server_name() {
            Some(name) => self.for_host(name.trim_end_matches('.')),
            None => self.for_host(&self.main_host()),
        };
        found.or_else(|| Some(self.sources.own.as_ref()?.current())).map(|it| it.key.clone())
    }
}

impl fmt::Debug for Certificates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Certificates")
    }
}

pub(super) async fn load(certificates: &Certificates) -> Result<(), DbErr> {
    let store = &certificates.store;
    let held = Entity::find().filter(Column::Pem.is_not_null());
    let rows = held.select_only().columns([Column::Host, Column::Pem]).into_tuple().all(store.read()).await?;
    let by_host = BTreeMap::from_iter(rows);
    store.keep_local(LOCAL_FILE, serde_json::json!(by_host)).await;
    certificates.serve(&by_host);
    let served = certificates.ordered.load_full();
    let damaged = Vec::from_iter(by_host.into_keys().filter(|host| !served.contains_key(host)));
    if !damaged.is_empty() {
        Entity::delete_many().filter(Column::Host.is_in(damaged)).exec(store.write()).await?;
    }
    Ok(())
}

/// In an outage, those in memory go on being served.
pub(super) async fn follow(certificates: Arc<Certificates>) {
    let mut loaded = None;
    loop {
        let look = async {
            let edition = settings::get::<Edition>(certificates.store.read()).await?.unwrap_or_default();
            if loaded != Some(edition) {
                load(&certificates).await?;
            }
            Ok::<_, DbErr>(edition)
        };
        if let Ok(Ok(edition)) = tokio::time::timeout(Duration::from_mins(1), look).await {
            loaded = Some(edition);
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
