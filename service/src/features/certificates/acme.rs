//! What is asked of an ACME server: an order, proved by the HTTP challenge, and when to renew.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::HeaderValue;
use http::header::{ACCEPT_LANGUAGE, USER_AGENT};
use instant_acme::{
    Account, AccountBuilder, AccountCredentials, AuthorizationStatus, BodyWrapper, BytesResponse,
    CertificateIdentifier, ChallengeType, HttpClient, Identifier, NewAccount, NewOrder, Order, OrderStatus,
    Problem, RetryPolicy,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::certificate::{self, CertificateError};
use super::turn;
use crate::Time;
use crate::outgoing::{self, FetchError, plain_client};
use crate::storage::settings::{self, Setting};
use crate::storage::{Store, Throttle};

pub const LETS_ENCRYPT: &str = "https://acme-v02.api.letsencrypt.org/directory";
const POLLING: RetryPolicy = RetryPolicy::new().backoff(1.5).timeout(Duration::from_secs(60));
const SOFTWARE: &str = concat!("pith/", env!("CARGO_PKG_VERSION"), " instant-acme");

pub struct Acme {
    pub directory: Url,
    pub email: Option<String>,
    /// What the directory's own certificate is checked with, in place of the system's roots.
    pub roots: Option<Vec<reqwest::Certificate>>,
    /// It gets a certificate even if the base URL has another name.
    pub domain: Option<String>,
    /// Where this node answers challenges, if nobody outside can reach it there.
    pub private_listener: Option<String>,
}

pub fn read_roots(file: &Path) -> Result<Vec<reqwest::Certificate>, CertificateError> {
    let roots = reqwest::Certificate::from_pem_bundle(&certificate::read_file(file)?).ok();
    roots.filter(|roots| !roots.is_empty()).ok_or(CertificateError::NoChain)
}

pub(super) enum Failure {
    /// The server couldn't be reached, or failed. That counts against no limit.
    Unavailable(String),
    /// With how long the server has asked us to wait.
    Refused(Box<Problem>, Option<Duration>),
    /// One of our own limits, or the database.
    Ours(crate::Error),
}

impl<E: Into<crate::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Ours(error.into())
    }
}

/// The end of the name of a problem's type, such as `dns`.
pub(super) fn kind(problem: &Problem) -> &str {
    problem.r#type.as_deref().and_then(|urn| urn.rsplit(':').next()).unwrap_or_default()
}

/// A compound problem tells its causes only in its parts.
fn specific(mut problem: Problem) -> Problem {
    if kind(&problem) == "compound"
        && let Some(first) = problem.subproblems.first().cloned()
    {
        problem.r#type = first.r#type;
        problem.detail = first.detail.or(problem.detail.take());
    }
    problem
}

#[derive(Serialize, Deserialize)]
struct Registration {
    directory: String,
    email: Option<String>,
    credentials: AccountCredentials,
}

impl Setting for Option<Registration> {
    const NAME: &str = "acme_account";
    const STAND_IN: Option<fn() -> Self> = Some(|| None);
}

#[derive(Clone)]
pub(super) struct Client<'a> {
    acme: &'a Acme,
    store: &'a Store,
    http: Http,
}

impl<'a> Client<'a> {
    pub fn new(acme: &'a Acme, store: &'a Store) -> Result<Self, Failure> {
        let client = plain_client().https_only(true).timeout(Duration::from_secs(20));
        let client = match acme.roots.clone() {
            Some(roots) => client.tls_certs_only(roots),
            None => client,
        };
        let client = client.build().map_err(|error| Failure::Unavailable(error.to_string()))?;
        Ok(Self { acme, store, http: Http { client, retry_after: Arc::default() } })
    }

    /// The chain and then the key, as PEM. So is `old`, which it is to replace.
    pub async fn order(&self, host: &str, old: Option<&str>) -> Result<String, Failure> {
        let mut order = self.place(host, old.and_then(certificate::identifier)).await?;
        self.prove(&mut order).await?;
        let key = order.finalize().await.map_err(|error| self.failure(error))?;
        let chain = order.poll_certificate(&POLLING).await.map_err(|error| self.failure(error))?;
        // A key in there would be taken for ours, which comes after it (RFC 8555, section 11.4).
        if !chain.split("-----BEGIN").skip(1).all(|rest| rest.starts_with(" CERTIFICATE-----")) {
            return Err(Failure::Unavailable("its chain holds something else too, such as a key".into()));
        }
        Ok(format!("{}\n{key}", chain.trim_end()))
    }

    /// When the server would have a certificate renewed. With `None`, it isn't one that can be asked.
    pub async fn window(&self, pem: &str) -> Result<Option<Range<Time>>, Failure> {
        let Some(identifier) = certificate::identifier(pem) else { return Ok(None) };
        let Some(Registration { credentials, .. }) = self.registration().await? else { return Ok(None) };
        let account = self.builder().from_credentials(credentials).await;
        let account = account.map_err(|error| self.failure(error))?;
        let window = match account.renewal_info(&identifier).await {
            Ok((information, _)) => information.suggested_window,
            Err(instant_acme::Error::Unsupported(_)) => return Ok(None),
            Err(error) => return Err(self.failure(error)),
        };
        let [start, end] = [window.start, window.end].map(|at| Time(at.unix_timestamp() * 1_000));
        Ok(Some(start..end))
    }

    async fn registration(&self) -> Result<Option<Registration>, Failure> {
        let registered = settings::get::<Option<Registration>>(self.store.read()).await?.flatten();
        Ok(registered.filter(|it| it.directory == self.acme.directory.as_str()))
    }

    async fn place(&self, host: &str, old: Option<CertificateIdentifier<'static>>) -> Result<Order, Failure> {
        let names = [Identifier::Dns(host.into())];
        let place = async |account: Account| {
            // Let's Encrypt allows 300.
            Throttle::new("certificate orders", 100, Duration::from_hours(3)).spend(self.store).await?;
            if let Some(old) = old.clone() {
                let replacing = NewOrder::new(&names).replaces(old);
                match account.new_order(&replacing).await.map_err(|error| self.failure(error)) {
                    Err(Failure::Refused(problem, wait)) if kind(&problem) == "rateLimited" => {
                        return Err(Failure::Refused(problem, wait));
                    }
                    // The server may not take such orders, or know the old one, or know it as this account's.
                    Err(_) => {}
                    placed => return placed,
                }
            }
            account.new_order(&NewOrder::new(&names)).await.map_err(|error| self.failure(error))
        };
        let registered = self.registration().await?.filter(|it| it.email == self.acme.email);
        if let Some(Registration { credentials, .. }) = registered {
            let account = self.builder().from_credentials(credentials).await;
            match place(account.map_err(|error| self.failure(error))?).await {
                // The server has forgotten the account, or it has been deactivated, which is for good.
                Err(Failure::Refused(problem, _))
                    if matches!(kind(&problem), "accountDoesNotExist" | "unauthorized") => {}
                placed => return placed,
            }
        }
        place(self.register().await?).await
    }

    async fn register(&self) -> Result<Account, Failure> {
        let Acme { directory, email, .. } = self.acme;
        // Let's Encrypt allows 10.
        let limit = Throttle::new("acme accounts", 3, Duration::from_hours(3));
        limit.spend(self.store).await?;
        let contact = email.as_ref().map(|email| format!("mailto:{email}"));
        let contact = Vec::from_iter(contact.as_deref());
        let new =
            NewAccount { contact: &contact, terms_of_service_agreed: true, only_return_existing: false };
        let (account, credentials) = match self.builder().create(&new, directory.to_string(), None).await {
            Ok(made) => made,
            Err(error) => {
                limit.refund(self.store.write()).await?;
                return Err(self.failure(error));
            }
        };
        let registration =
            Registration { directory: directory.to_string(), email: email.clone(), credentials };
        settings::set(self.store.write(), &Some(registration)).await?;
        Ok(account)
    }

    async fn prove(&self, order: &mut Order) -> Result<(), Failure> {
        let failure = |error| self.failure(error);
        if let Some(mut authorization) = order.authorizations().next().await.transpose().map_err(failure)?
            && authorization.status == AuthorizationStatus::Pending
        {
            let challenge = authorization.challenge(ChallengeType::Http01);
            let mut challenge =
                challenge.ok_or(Failure::Unavailable("it offers no HTTP challenge".into()))?;
            turn::share_answer(self.store, challenge.key_authorization().as_str()).await?;
            challenge.set_ready().await.map_err(failure)?;
        }
        let outcome = order.poll_ready(&POLLING).await;
        if let Ok(OrderStatus::Ready) = outcome {
            return Ok(());
        }
        // The order says only that it failed, and the challenge why.
        if let Some(Ok(mut authorization)) = order.authorizations().next().await
            && let Ok(state) = authorization.refresh().await
            && let Some(problem) = state.challenges.iter().find_map(|it| it.error.clone())
        {
            return Err(failure(problem.into()));
        }
        Err(outcome
            .map_or_else(failure, |_| Failure::Unavailable("it ended the order, with no reason".into())))
    }

    fn builder(&self) -> AccountBuilder {
        Account::builder_with_http(Box::new(self.http.clone()))
    }

    fn failure(&self, error: instant_acme::Error) -> Failure {
        let retry_after = *self.http.retry_after.lock();
        match error {
            instant_acme::Error::Api(problem) if !matches!(kind(&problem), "serverInternal" | "badNonce") => {
                Failure::Refused(specific(problem).into(), retry_after)
            }
            instant_acme::Error::Json(_) => Failure::Unavailable("its answer isn’t ACME".into()),
            error => Failure::Unavailable(error.to_string()),
        }
    }
}

#[derive(Clone)]
struct Http {
    client: reqwest::Client,
    /// From the last answer that was a refusal.
    retry_after: Arc<Mutex<Option<Duration>>>,
}

impl HttpClient for Http {
    fn request(
        &self,
        mut request: http::Request<BodyWrapper<Bytes>>,
    ) -> BoxFuture<'static, Result<BytesResponse, instant_acme::Error>> {
        request.headers_mut().insert(USER_AGENT, HeaderValue::from_static(SOFTWARE));
        request.headers_mut().insert(ACCEPT_LANGUAGE, HeaderValue::from_static("en"));
        let Self { client, retry_after } = self.clone();
        let send = async move {
            let response = client.execute(request.map(reqwest::Body::wrap).try_into()?).await?;
            if !response.status().is_success() {
                *retry_after.lock() = outgoing::retry_after(response.headers());
            }
            Ok::<_, FetchError>(http::Response::<reqwest::Body>::from(response).into())
        };
        Box::pin(async { send.await.map_err(|error| instant_acme::Error::Other(error.into())) })
    }
}
