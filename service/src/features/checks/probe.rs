//! Asking destinations whether they are still there, without being a burden to any host.

use super::site::looks_like_a_wall;
use lol_html::{RewriteStrSettings, element, rewrite_str};
use reqwest::Response;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;
use url::Url;

use domain::Destination;
use futures_util::stream::{self, StreamExt};

use super::Checks;
use crate::outgoing::FetchError;

const MOST_READ: usize = 64 << 10;
const HOSTS_AT_ONCE: usize = 8;
/// Between two requests to one host.
pub(super) const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    /// It led to this page.
    Page(String),
    /// It asks who is there or turns robots away, which says nothing of what people get.
    Wall,
    Gone(String),
    /// No server answered. That can be our own network's fault.
    Silent(String),
    /// The host asked us to slow down, so it is asked nothing more for now.
    Busy,
    /// Its host had just said that it was busy.
    Unasked,
    /// It isn't public, or its redirects go on too long.
    OutOfReach,
}

/// By [`page_of`].
pub(super) async fn probe<'a>(
    checks: &Checks,
    destinations: impl Iterator<Item = &'a Destination>,
) -> HashMap<String, Finding> {
    let mut hosts: HashMap<_, BTreeSet<_>> = HashMap::new();
    for destination in destinations {
        hosts.entry(destination.host()).or_default().insert(page_of(destination).to_owned());
    }
    let visits: Vec<_> = hosts.into_values().map(|pages| visit(checks, pages)).collect();
    stream::iter(visits).buffer_unordered(HOSTS_AT_ONCE).concat().await.into_iter().collect()
}

/// A fragment never reaches the server.
pub(super) fn page_of(destination: &Destination) -> &str {
    &destination.url()[..url::Position::AfterQuery]
}

async fn visit(checks: &Checks, pages: BTreeSet<String>) -> Vec<(String, Finding)> {
    let mut findings: Vec<(String, Finding)> = Vec::new();
    for page in pages {
        let finding = match findings.last() {
            Some((_, Finding::Busy | Finding::Unasked)) => Finding::Unasked,
            last => {
                tokio::time::sleep(if last.is_some() { PAUSE } else { Duration::ZERO }).await;
                ask(checks, &page).await
            }
        };
        findings.push((page, finding));
    }
    findings
}

/// Many servers get `HEAD` wrong, so this is a `GET`.
pub(super) async fn ask(checks: &Checks, page: &str) -> Finding {
    let Ok(url) = page.parse() else { return Finding::OutOfReach };
    let response = async {
        Ok::<_, FetchError>(checks.outgoing.get(&url)?.header("accept", "text/html,*/*").send().await?)
    };
    match response.await {
        Ok(response) => read(response).await,
        Err(FetchError::Refused(_)) => Finding::OutOfReach,
        Err(FetchError::Failed(cause)) => Finding::Silent(format!("It didn’t answer: {cause}.")),
    }
}

async fn read(response: Response) -> Finding {
    let url = response.url().clone();
    let status = response.status();
    // Cloudflare marks its challenges so, whatever their status.
    let is_challenge = response.headers().contains_key("cf-mitigated");
    match status.as_u16() {
        429 => Finding::Busy,
        // It is also what a site under maintenance answers.
        503 => Finding::Wall,
        _ if is_challenge => Finding::Wall,
        404 | 410 | 500..600 => Finding::Gone(format!("It answered {}.", status.as_u16())),
        // Amazon's firewall answers 202 with a challenge.
        200 | 203..300 => {
            let Signs { asks_password, refresh } = signs_in(response).await;
            let page = refresh.and_then(|to| url.join(&to).ok()).filter(Url::has_host).unwrap_or(url);
            if asks_password || looks_like_a_wall(&page) { Finding::Wall } else { Finding::Page(page.into()) }
        }
        _ => Finding::Wall,
    }
}

#[derive(Default)]
struct Signs {
    asks_password: bool,
    /// Where the page sends browsers on to.
    refresh: Option<String>,
}

/// Reads the start of a page, and nothing of any other file.
async fn signs_in(mut response: Response) -> Signs {
    let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok());
    let is_page = kind.is_some_and(|kind| kind.contains("html"));
    let mut start = Vec::new();
    while is_page
        && start.len() < MOST_READ
        && let Ok(Some(chunk)) = response.chunk().await
    {
        start.extend(&chunk[..chunk.len().min(MOST_READ)]);
    }
    let Signs { mut asks_password, mut refresh } = Signs::default();
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("input[type=password i]", |_| {
            asks_password = true;
            Ok(())
        }))
        .append_element_content_handler(element!("meta[http-equiv=refresh i]", |meta| {
            let content = meta.get_attribute("content").unwrap_or_default();
            let to = content.split_once('=').map(|(_, to)| to.trim_matches([' ', '\'', '"']));
            refresh = to.map(|to| html_escape::decode_html_entities(to).into_owned());
            Ok(())
        }));
    let _ = rewrite_str(&String::from_utf8_lossy(&start), settings);
    Signs { asks_password, refresh }
}
