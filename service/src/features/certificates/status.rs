//! How each name's certificate stands, and which of them admins must hear of.

use std::time::Duration;

use sea_orm::DbErr;

use super::certificate::{GIVEN_UP_AFTER, Validity};
use super::entity::Progress;
use super::{Certificates, ports};
use crate::access::Permission::{Administer, ReadLinks};
use crate::clock::DAY;
use crate::{Actor, Result, Time, domains};

/// Or a quarter of its life, if that is less, so that whatever renews it has had its turn.
const OWN_WARNING: Duration = Duration::from_hours(21 * 24);
const NOT_COVERED: &str =
    "The certificate in PITH_TLS_CERT_FILE doesn’t have this name. The operator must add it there.";
const RENEW_OWN: &str = "Put a newer one in PITH_TLS_CERT_FILE and PITH_TLS_KEY_FILE.";
const MOST_WARNINGS: usize = 5;

#[derive(Clone, Debug)]
pub struct Status {
    pub host: String,
    /// With none, it has no certificate yet.
    pub expires_at: Option<Time>,
    /// Why it has none or why it isn't being renewed, and what to do.
    pub problem: Option<String>,
    /// When an order that failed is tried again.
    pub next_try_at: Option<Time>,
    pub(crate) is_for_admins: bool,
}

impl Status {
    pub(crate) fn in_words(&self, now: Time) -> String {
        let Self { host, expires_at, problem, .. } = self;
        let state = match expires_at {
            None => format!("{host} has no certificate yet."),
            Some(at) if *at <= now => format!("The certificate of {host} expired on {}.", at.in_words()),
            Some(at) => format!("The certificate of {host} lasts until {}.", at.in_words()),
        };
        problem.iter().fold(state, |state, problem| format!("{state} {problem}"))
    }
}

/// Those of the workspace's domains that are in use. There are none unless Pith itself serves HTTPS.
pub async fn of_workspace(certificates: &Certificates, actor: &Actor) -> Result<Vec<Status>> {
    actor.require(ReadLinks)?;
    Ok(for_pages(certificates, domains::choices(&certificates.domains, actor)).await?)
}

pub async fn of_main(certificates: &Certificates, actor: &Actor) -> Result<Option<Status>> {
    actor.require(Administer)?;
    Ok(for_pages(certificates, vec![certificates.main_host()]).await?.pop())
}

/// A closed port is every name's problem.
async fn for_pages(certificates: &Certificates, hosts: Vec<String>) -> Result<Vec<Status>, DbErr> {
    if !certificates.is_on() {
        return Ok(Vec::new());
    }
    let mut statuses = of(certificates, hosts).await?;
    if let Some(fault) = ports::faults(certificates).await?.first() {
        statuses.iter_mut().for_each(|status| status.problem = Some(fault.clone()));
    }
    Ok(statuses)
}

/// A command that wasn't given the server's settings still gets those that a server is keeping up.
pub(crate) async fn all(certificates: &Certificates) -> Result<Vec<Status>, DbErr> {
    let mut hosts = certificates.hosts();
    if !certificates.is_on() {
        let rows = Progress::of_all(certificates.store.read()).await?;
        let lately = certificates.store.now().minus(DAY);
        hosts.retain(|host| rows.get(host).is_some_and(|row| row.next_at > lately));
    }
    of(certificates, hosts).await
}

async fn of(certificates: &Certificates, hosts: Vec<String>) -> Result<Vec<Status>, DbErr> {
    let now = certificates.store.now();
    let main = certificates.main_host();
    let mut rows = Progress::of_all(certificates.store.read()).await?;

    let status = |host: String| {
        let row = rows.remove(&host);
        let blank = Status { host, expires_at: None, problem: None, next_try_at: None, is_for_admins: false };
        let is_main = blank.host == main;
        match (certificates.own_for(&blank.host), row) {
            (Some(own), _) => {
                let left = own.validity.expires_at.since(now);
                let is_ending = left <= OWN_WARNING.min(own.validity.length() / 4);
                let is_other =
                    !own.covers(&blank.host) && !certificates.store.link_settings().base_url.is_loopback();
                let problem =
                    is_ending.then_some(RENEW_OWN).or(is_other.then_some(NOT_COVERED)).map(Into::into);
                let is_for_admins = is_main && problem.is_some();
                Status { expires_at: Some(own.validity.expires_at), problem, is_for_admins, ..blank }
            }
            _ if certificates.sources.own.is_some() && certificates.sources.acme.is_none() => {
                Status { problem: Some(NOT_COVERED.into()), ..blank }
            }
            (None, Some(row)) => Status {
                is_for_admins: row.problem.is_some() && is_urgent(&row, is_main, now),
                next_try_at: (row.failures > 0 && row.problem.is_some()).then_some(row.next_at),
                expires_at: row.expires_at,
                problem: row.problem,
                ..blank
            },
            (None, None) => blank,
        }
    };
    Ok(hosts.into_iter().map(status).collect())
}

/// A workspace's domain that never worked, or that stopped long ago, is its owners' affair.
fn is_urgent(row: &Progress, is_main: bool, now: Time) -> bool {
    let Some((starts_at, expires_at)) = row.starts_at.zip(row.expires_at) else { return is_main };
    now >= Validity { starts_at, expires_at }.warning_at()
        && (is_main || now < expires_at.plus(GIVEN_UP_AFTER))
}

/// What admins are told, a sentence or two for each.
pub(crate) async fn warnings(certificates: &Certificates) -> Result<Vec<String>, DbErr> {
    if !certificates.is_on() {
        return Ok(Vec::new());
    }
    let urgent = all(certificates).await?.into_iter().filter(|status| status.is_for_admins);
    let mut texts = ports::faults(certificates).await?;
    texts.extend(urgent.map(|status| status.in_words(certificates.store.now())));
    if texts.len() > MOST_WARNINGS {
        let more = texts.split_off(MOST_WARNINGS - 1).len();
        texts.push(format!("{more} more certificates aren’t being renewed. `pith doctor` lists them."));
    }
    Ok(texts)
}
