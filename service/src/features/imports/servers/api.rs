//! One request to the old server, and what its answer means.
//!
//! No message quotes an answer, since a server may repeat the key in one.

use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{HeaderValue, StatusCode};
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use serde::de::DeserializeOwned;

use super::{Failure, OldServer, Shortener};
use crate::outgoing::{self, FetchError, GuardedClient};
use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const LARGEST_ANSWER: usize = 32 << 20;
const LONGEST_KEY: usize = 1_000;
/// Bitly's limits are by the minute and the hour, and it doesn't say how long to wait.
const USUAL_PAUSE: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

/// It follows no redirect, which would take the key along.
pub(in crate::features::imports) struct Client(reqwest::Client);

impl Client {
    /// For an address that a user gave, and for that server alone.
    pub fn guarded(guarded: &GuardedClient, server: &OldServer) -> Result<Self> {
        let client = guarded.without_redirects(&server.url("", &[])?);
        client.map(Self).map_err(|reason| Error::invalid("url", out_of_reach(server, &reason)))
    }

    /// For an address that the operator gave.
    pub fn unguarded() -> Result<Self> {
        outgoing::plain_client().redirect(Policy::none()).build().map(Self).map_err(Error::internal)
    }
}

/// Why a request gave no answer to read.
pub(super) enum Stop {
    Wait(Duration),
    /// A 4xx, which some requests expect.
    Declined(StatusCode),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Api<'a> {
    client: &'a reqwest::Client,
    server: &'a OldServer,
    key: &'a str,
    /// Until it has, a connection that fails means a wrong address.
    has_answered: bool,
}

impl<'a> Api<'a> {
    pub fn new(client: &'a Client, server: &'a OldServer, key: &'a str, has_answered: bool) -> Result<Self> {
        let key = key.trim();
        if key.is_empty() || key.len() > LONGEST_KEY || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let refusal = format!("Give the {} alone, as the old server shows it.", key_name(server));
            return Err(Error::invalid("key", refusal));
        }
        Ok(Self { client: &client.0, server, key, has_answered })
    }

    pub fn host(&self) -> &str {
        self.server.host()
    }

    pub async fn ask<T: DeserializeOwned>(&self, path: &str, query: &[(&str, String)]) -> Result<T, Stop> {
        let request = self.request(path, query)?.header(ACCEPT, "application/json").timeout(TIME_LIMIT);
        let response = request.send().await.map_err(|error| self.failure(error))?;
        let status = response.status();
        if status.is_success() {
            let body = self.body(response).await?;
            // A PHP file that was saved with a byte order mark sends it first.
            let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
            return serde_json::from_slice(json).map_err(|_| Stop::Failed(self.not_its_api()));
        }
        Err(match status.as_u16() {
            300..=399 => Stop::Failed(self.redirection(&response)),
            429 => Stop::Wait(self.pause(response).await?),
            408 | 500.. => {
                let failure = format!("{} answered with the error {}.", self.host(), status.as_u16());
                Stop::Failed(Failure::Passing(failure).into())
            }
            _ => Stop::Declined(status),
        })
    }

    /// The key is never in the URL, which servers and proxies log.
    fn request(&self, path: &str, query: &[(&str, String)]) -> Result<RequestBuilder> {
        let (name, value) = match self.server.shortener() {
            Shortener::Shlink | Shortener::Kutt => ("x-api-key", self.key.to_owned()),
            Shortener::Bitly => ("authorization", format!("Bearer {}", self.key)),
            Shortener::Yourls => {
                let mut form = url::form_urlencoded::Serializer::new(String::new());
                form.extend_pairs(query).append_pair("signature", self.key);
                let post = self.client.post(self.server.url(path, &[])?);
                let post = post.header(CONTENT_TYPE, "application/x-www-form-urlencoded");
                return Ok(post.body(form.finish()));
            }
        };
        let mut value = HeaderValue::from_str(&value).map_err(Error::internal)?;
        value.set_sensitive(true);
        Ok(self.client.get(self.server.url(path, query)?).header(name, value))
    }

    async fn body(&self, mut response: Response) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failure(error))? {
            if body.len() + chunk.len() > LARGEST_ANSWER {
                return Err(Error::refused(format!("{} sent an answer of more than 32 MiB.", self.host())));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    async fn pause(&self, response: Response) -> Result<Duration> {
        let asked = outgoing::retry_after(response.headers());
        if self.server.shortener() == Shortener::Bitly {
            let body = self.body(response).await?;
            let reason = String::from_utf8_lossy(&body);
            if reason.contains("API_USAGE_LIMIT_EXCEEDED") || reason.contains("MONTHLY_") {
                return Err(Error::refused(
                    "Your Bitly plan’s API requests for this month are used up. Import its export instead.",
                ));
            }
        }
        Ok(asked.unwrap_or(USUAL_PAUSE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
    }

    fn failure(&self, error: reqwest::Error) -> Error {
        let is_wrong_address = !self.has_answered && error.is_connect() && !error.is_timeout();
        let reason = FetchError::from(error);
        let message = out_of_reach(self.server, &reason);
        match reason {
            FetchError::Failed(_) if !is_wrong_address => Failure::Passing(message).into(),
            _ => Error::invalid("url", message),
        }
    }

    fn redirection(&self, response: &Response) -> Error {
        let location = response.headers().get(LOCATION).and_then(|it| it.to_str().ok());
        let target = location.and_then(|it| response.url().join(it).ok()).map(|url| url.origin());
        let elsewhere = target.filter(|origin| origin.is_tuple() && *origin != response.url().origin());
        match elsewhere.map(|origin| origin.ascii_serialization()).filter(|it| !it.contains(self.key)) {
            Some(origin) => Error::invalid(
                "url",
                format!("That address redirects to {origin:.100}. If the old server is there, give that."),
            ),
            None => self.not_its_api(),
        }
    }

    pub fn explain(&self, status: StatusCode) -> Error {
        match status.as_u16() {
            401 | 403 => {
                Error::invalid("key", format!("{} didn’t accept the {}.", self.host(), key_name(self.server)))
            }
            _ => self.not_its_api(),
        }
    }

    pub fn not_its_api(&self) -> Error {
        let name = self.server.shortener().name();
        Error::invalid("url", format!("{} doesn’t answer as {name} does. Check the address.", self.host()))
    }
}

fn key_name(server: &OldServer) -> &'static str {
    match server.shortener() {
        Shortener::Shlink | Shortener::Kutt => "API key",
        Shortener::Yourls => "signature token",
        Shortener::Bitly => "access token",
    }
}

fn out_of_reach(server: &OldServer, reason: &FetchError) -> String {
    let is_secure = server.address().starts_with("https:") && matches!(reason, FetchError::Failed(_));
    let hint = if is_secure { " If it has no HTTPS, begin its address with http://." } else { "" };
    format!("Pith can’t reach {}: {reason}.{hint}", server.host())
}
