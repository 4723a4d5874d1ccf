//! Asking destinations whether they are still there, without being a burden to any host.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use domain::Destination;
use futures_util::stream::{self, StreamExt};

use super::Checks;
use crate::outgoing::FetchError;

const HOSTS_AT_ONCE: usize = 8;
/// Between two requests to one host.
pub(super) const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    /// It answered, or it turns robots away, which says nothing of what people get.
    There,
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

/// Many servers get `HEAD` wrong, so this is a `GET` whose body is left unread.
async fn ask(checks: &Checks, page: &str) -> Finding {
    let Ok(url) = page.parse() else { return Finding::There };
    let status = async {
        Ok::<_, FetchError>(
            checks.outgoing.get(&url)?.header("accept", "text/html,*/*").send().await?.status(),
        )
    };
    match status.await {
        Ok(status) if status == 429 => Finding::Busy,
        // It is also what a site under maintenance, or behind a challenge, answers.
        Ok(status) if status == 503 => Finding::There,
        Ok(status) if status == 404 || status == 410 || status.is_server_error() => {
            Finding::Gone(format!("It answered {}.", status.as_u16()))
        }
        Ok(_) => Finding::There,
        Err(FetchError::Refused(_)) => Finding::OutOfReach,
        Err(FetchError::Failed(cause)) => Finding::Silent(format!("It didn’t answer: {cause}.")),
    }
}
