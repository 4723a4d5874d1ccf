//! What Pith sends out: mail, and requests by the one client for addresses that users supply, which can't be
//! turned on the operator's own network.

mod guard;
mod mail;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use url::Url;

use guard::{Guard, Refused};
pub use mail::Mailer;
pub(crate) use mail::{Delivery, Written, send};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 5;
const USER_AGENT: &str =
    concat!("Mozilla/5.0 (compatible; PithBot/", env!("CARGO_PKG_VERSION"), "; link preview)");

pub(crate) struct GuardedClient {
    guard: Arc<Guard>,
    /// Made on first use, since it loads the system's certificates.
    client: OnceLock<Result<reqwest::Client, String>>,
    /// The same, but it follows no redirect, which would turn a `POST` into a `GET`.
    poster: OnceLock<Result<reqwest::Client, String>>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FetchError {
    /// Asking again wouldn't help.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
}

impl GuardedClient {
    pub fn new(allowed: Vec<IpNet>) -> Self {
        Self { guard: Arc::new(Guard { allowed }), client: OnceLock::new(), poster: OnceLock::new() }
    }

    /// The time limit covers reading the body too.
    pub fn get(&self, url: &Url) -> Result<reqwest::RequestBuilder, FetchError> {
        let redirects = || {
            let guard = self.guard.clone();
            Policy::custom(move |attempt| match guard.check_literal(attempt.url()) {
                Err(refused) => attempt.error(refused),
                Ok(()) => Policy::limited(MOST_REDIRECTS).redirect(attempt),
            })
        };
        Ok(self.client_for(url, &self.client, redirects)?.get(url.clone()))
    }

    pub fn post(&self, url: &Url) -> Result<reqwest::RequestBuilder, FetchError> {
        Ok(self.client_for(url, &self.poster, Policy::none)?.post(url.clone()))
    }

    /// For requests to this address's host that carry a secret, which a redirect would take elsewhere.
    pub fn without_redirects(&self, url: &Url) -> Result<reqwest::Client, FetchError> {
        self.client_for(url, &self.poster, Policy::none).cloned()
    }

    /// Refuses an IP address that isn't public. A name is checked only when it is resolved.
    pub fn check(&self, url: &Url) -> Result<(), FetchError> {
        self.guard.check_literal(url).map_err(|refused| FetchError::Refused(refused.to_string()))
    }

    fn client_for<'a>(
        &self,
        url: &Url,
        client: &'a OnceLock<Result<reqwest::Client, String>>,
        redirects: impl FnOnce() -> Policy,
    ) -> Result<&'a reqwest::Client, FetchError> {
        self.check(url)?;
        let client = client.get_or_init(|| self.build(redirects()).map_err(|error| format!("{error:?}")));
        client.as_ref().map_err(|error| FetchError::Refused(error.clone()))
    }

    fn build(&self, redirects: Policy) -> reqwest::Result<reqwest::Client> {
        plain_client()
            .dns_resolver(GuardedResolver(self.guard.clone()))
            .redirect(redirects)
            // A proxy would resolve names for us, out of the guard's sight.
            .no_proxy()
            .referer(false)
            .pool_max_idle_per_host(0)
            .build()
    }
}

#[expect(deprecated, reason = "`ring` has no post-quantum key exchange, but builds minutes faster")]
pub(crate) fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// For addresses that the operator sets.
pub(crate) fn plain_client() -> reqwest::ClientBuilder {
    // This fails only if it has been done already.
    let _ = cryptography().install_default();
    reqwest::Client::builder().timeout(TIME_LIMIT).user_agent(USER_AGENT)
}

/// How long an answer asks us to wait, which it may say in seconds or as a date.
pub(crate) fn retry_after(headers: &http::HeaderMap) -> Option<Duration> {
    let asked = headers.get(http::header::RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = asked.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let until = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(asked).ok()?;
    Some(Duration::try_from(until.duration_since(jiff::Timestamp::now())).unwrap_or_default())
}

impl From<reqwest::Error> for FetchError {
    fn from(error: reqwest::Error) -> Self {
        let is_redirect = error.is_redirect();
        // A destination can hold a secret, and these messages are logged.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        let root = causes.last().unwrap_or(&error);
        if is_redirect || root.is::<Refused>() {
            Self::Refused(root.to_string())
        } else {
            Self::Failed(root.to_string())
        }
    }
}

/// The connection is made to the very addresses that were checked, so a name can't change in between.
struct GuardedResolver(Arc<Guard>);

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<SocketAddr> = found.filter(|address| guard.allows(address.ip())).collect();
            if allowed.is_empty() { Err(Refused.into()) } else { Ok(Box::new(allowed.into_iter()) as Addrs) }
        })
    }
}
