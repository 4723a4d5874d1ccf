//! The domains in memory, where each request finds its own.

use std::collections::{BTreeSet, HashMap, HashSet};

use domain::{Destination, Host};
use sea_orm::{ConnectionTrait, DbErr, EntityTrait, Statement};
use serde::{Deserialize, Serialize};

use super::Domains;
use super::admin::FormerHosts;
use super::app_files::AppFiles;
use super::entity::domain::Entity;
use super::id::{DomainId, not_ours};
use crate::error::Classify;
use crate::storage::{Pool, Store, settings, sql};
use crate::{Actor, Code, Result, WorkspaceId};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Directory {
    sites: HashMap<DomainId, Site>,
    by_host: HashMap<String, DomainId, foldhash::fast::RandomState>,
    pub(super) former_hosts: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Site {
    pub host: Option<String>,
    pub workspace_id: Option<WorkspaceId>,
    /// Its workspace's new links are.
    #[serde(default)]
    pub is_for_members: bool,
    /// All its owners are.
    #[serde(default)]
    pub is_banned: bool,
    root: Option<Destination>,
    not_found: Option<Destination>,
    #[serde(default)]
    pub app_files: AppFiles,
}

/// Where a request has come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entrance {
    pub domain: DomainId,
    /// It has the dashboard, and the main domain's links. So can another domain, if the base URL has taken
    /// its host.
    pub is_main: bool,
}

/// Where a visitor who asks for no link can be sent.
#[derive(Clone, Copy, Debug)]
pub enum Landing {
    Root,
    NotFound,
}

impl Directory {
    pub async fn load(db: &Pool) -> Result<Self, DbErr> {
        let mut directory = Self {
            former_hosts: settings::get::<FormerHosts>(db).await?.unwrap_or_default().0,
            ..Self::default()
        };
        let rows = Entity::find().all(db).await?;
        const ANSWERED_FOR: &str = "
            SELECT domain.id FROM domain JOIN member ON member.workspace_id = domain.workspace_id
            JOIN account ON account.id = member.account_id WHERE role = 'owner' AND status <> 'banned'";
        const FOR_MEMBERS: &str = "
            SELECT domain.id FROM domain JOIN workspace ON workspace.id = workspace_id
            WHERE links_for_members";
        let (answered_for, for_members) = (ids(db, ANSWERED_FOR).await?, ids(db, FOR_MEMBERS).await?);
        for row in rows {
            // A ban on all its owners stops a domain's landings, as it does their links.
            let is_banned = row.host.is_some() && !answered_for.contains(&row.id);
            let [root, not_found] = [row.root_url, row.not_found_url]
                .map(|url| Destination::stored(&url.filter(|_| !is_banned)?).ok());
            directory.by_host.extend(row.host.clone().map(|host| (host, row.id)));
            let app_files = if is_banned {
                AppFiles::default()
            } else {
                AppFiles { apple: row.apple_file, android: row.android_file }
            };
            let is_for_members = for_members.contains(&row.id);
            directory.sites.insert(
                row.id,
                Site {
                    host: row.host,
                    workspace_id: row.workspace_id,
                    is_for_members,
                    is_banned,
                    root,
                    not_found,
                    app_files,
                },
            );
        }
        Ok(directory)
    }

    pub(super) fn get(&self, id: DomainId) -> Option<&Site> {
        self.sites.get(&id)
    }

    pub(super) fn is_main(&self, store: &Store, host: &str) -> bool {
        host == store.link_settings.load().base_url.host()
            || self.former_hosts.iter().any(|former| former == host)
    }
}

async fn ids(db: &Pool, query: &str) -> Result<HashSet<DomainId>, DbErr> {
    let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), query)).await?;
    Ok(sql::column::<DomainId>(&rows)?.into_iter().collect())
}

/// What a bare name, such as `go`, stands for under the main domain's registered one.
fn full_name(store: &Store, bare: &str) -> Option<String> {
    let settings = store.link_settings.load();
    let main = settings.base_url.host();
    match main.split_once('.').filter(|_| !bare.contains('.'))? {
        (first, _) if first == bare => Some(main.into()),
        _ => Some(format!("{bare}.{}", psl::domain_str(main)?)),
    }
}

/// Whether a request's host is the first label alone of one of ours.
pub fn is_bare_name(domains: &Domains, host_header: &str) -> bool {
    full_name(&domains.store, &name_in(host_header)).is_some_and(|name| is_served(domains, &name))
}

/// Without its port or a final dot, and in lower case.
pub fn name_in(host_header: &str) -> String {
    host_header.split(':').next().unwrap_or_default().trim_end_matches('.').to_ascii_lowercase()
}

impl Entrance {
    const MAIN: Self = Self { domain: DomainId::MAIN, is_main: true };

    /// Any host that isn't a workspace's means the main domain. With no others, the header isn't even read.
    pub fn of<'a>(domains: &Domains, host_header: impl FnOnce() -> &'a str) -> Self {
        let directory = domains.directory.load();
        if directory.by_host.is_empty() {
            return Self::MAIN;
        }
        let host = name_in(host_header());
        let host = match directory.by_host.contains_key(&host) {
            true => host,
            false => full_name(&domains.store, &host).unwrap_or(host),
        };
        directory
            .by_host
            .get(&host)
            .map_or(Self::MAIN, |&domain| Self { domain, is_main: directory.is_main(&domains.store, &host) })
    }
}

pub(crate) fn landing(domains: &Domains, domain: DomainId, landing: Landing) -> Option<Destination> {
    let directory = domains.directory.load();
    let Site { root, not_found, .. } = directory.get(domain)?;
    let destination = if matches!(landing, Landing::Root) { root } else { not_found };
    destination.clone().filter(|destination| domains.rules.check_blocks(destination).is_ok())
}

/// Whether a certificate should be issued for a name.
pub fn is_served(domains: &Domains, host: &str) -> bool {
    let directory = domains.directory.load();
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let site = directory.by_host.get(&host).and_then(|id| directory.get(*id));
    directory.is_main(&domains.store, &host) || site.is_some_and(|site| site.workspace_id.is_some())
}

/// All such names, with the main one first.
pub(crate) fn served(domains: &Domains) -> Vec<String> {
    let directory = domains.directory.load();
    let main = domains.store.link_settings().base_url.host().to_owned();
    let held = directory.sites.values().filter_map(|site| site.workspace_id.and(site.host.as_ref()));
    let others = BTreeSet::from_iter(directory.former_hosts.iter().chain(held).filter(|host| **host != main));
    [main].into_iter().chain(others.into_iter().cloned()).collect()
}

/// The hosts of the actor's workspace, in order, without the main one.
pub fn choices(domains: &Domains, actor: &Actor) -> Vec<String> {
    let directory = domains.directory.load();
    let own = directory.sites.values().filter(|site| site.workspace_id == Some(actor.workspace_id));
    Vec::from_iter(BTreeSet::from_iter(own.filter_map(|site| site.host.clone())))
}

/// The domain that someone has named for a new link. A blank means the main one.
pub fn named(domains: &Domains, actor: &Actor, text: &str) -> Result<DomainId> {
    if text.trim().is_empty() {
        return Ok(DomainId::MAIN);
    }
    let directory = domains.directory.load();
    let host = Host::parse(text).map_err(|_| not_ours())?;
    let own = directory
        .by_host
        .get(host.as_str())
        .copied()
        .filter(|id| id.require_open_to(domains, actor.workspace_id).is_ok());
    own.or(directory.is_main(&domains.store, host.as_str()).then_some(DomainId::MAIN)).ok_or_else(not_ours)
}

/// The domain to look for a link on. It may be anyone's, since a link keeps its domain when it is moved.
pub fn with_host(domains: &Domains, text: &str) -> Option<DomainId> {
    let directory = domains.directory.load();
    let host = Host::parse(text).ok()?;
    let main = directory.is_main(&domains.store, host.as_str()).then_some(DomainId::MAIN);
    main.or(directory.by_host.get(host.as_str()).copied())
}

/// The domain and the spelling that a destination asks us for, if it is one of our own short links.
pub(crate) fn address_in(domains: &Domains, destination: &Destination) -> Option<(DomainId, String)> {
    let main = &domains.store.link_settings.load().base_url;
    let host = destination.host()?;
    let entrance = Entrance::of(domains, || &host);
    let is_another_name = host != main.host()
        && (entrance.domain != DomainId::MAIN || is_served(domains, &host) || is_bare_name(domains, &host));
    Some((
        entrance.domain,
        if is_another_name { main.at(&host) } else { main.clone() }.address_in(destination)?,
    ))
}

/// A domain that was released may be another site by now.
pub(crate) fn is_own_link(domains: &Domains, destination: &Destination) -> bool {
    address_in(domains, destination).is_some_and(|(on, _)| {
        on == DomainId::MAIN
            || destination
                .host()
                .is_some_and(|host| is_served(domains, &host) || is_bare_name(domains, &host))
    })
}

/// The checks on any destination, new or edited.
pub(crate) fn check_destination(domains: &Domains, destination: &Destination) -> Result<()> {
    if is_own_link(domains, destination) {
        return Err(OwnLink.into());
    }
    Ok(domains.rules.check_new(destination)?)
}

#[derive(Debug, thiserror::Error)]
#[error("That is already a short link of this site, and shortening it again could make a loop.")]
pub struct OwnLink;

impl Classify for OwnLink {
    fn classify(&self) -> (Code, Option<&'static str>) {
        (Code::InvalidUrl, Some("url"))
    }
}
