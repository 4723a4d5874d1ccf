use std::collections::HashMap;

use super::filter::Filter;
use super::scan::find_matching;
use super::sort::Sort;
use crate::access::Permission::{Administer, ReadLinks, ReadMembers};
use crate::identity::accounts::former;
use crate::identity::workspaces;
use crate::links::LinkStore;
use crate::links::link::Link;
use crate::links::tables::Rows;
use crate::storage::Store;
use crate::{AccountId, Actor, Error, Page, Result, WorkspaceId};

pub(crate) const MAX_LIMIT: u64 = 200;
const DEFAULT_LIMIT: u64 = 50;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub filter: Filter,
    pub sort: Sort,
    pub limit: Option<u64>,
    pub cursor: Option<String>,
}

/// A link as an admin sees it.
#[derive(Clone, Debug)]
pub struct LinkWithOwner {
    pub link: Link,
    /// The email address of whoever made it, and after a space whether that account is deleted.
    pub owner: Option<String>,
    /// Its workspace, unless that is theirs.
    pub workspace: Option<String>,
}

pub async fn list(link_store: &LinkStore, actor: &Actor, listing: &Listing) -> Result<Page<Link>> {
    actor.require(ReadLinks)?;
    list_in(link_store, Some(actor.workspace_id), listing).await
}

/// Every workspace's links. A search for a user's email address lists theirs.
pub async fn list_everyones(
    link_store: &LinkStore,
    actor: &Actor,
    mut listing: Listing,
) -> Result<Page<LinkWithOwner>> {
    actor.require(Administer)?;
    listing.filter.look_for_users(&link_store.store).await?;
    let Page { items, next_cursor } = list_in(link_store, None, &listing).await?;
    Ok(Page { items: with_owners(&link_store.store, items).await?, next_cursor })
}

/// The email address of each one who made some of the actor's links.
pub async fn makers(store: &Store, actor: &Actor, links: &[Link]) -> Result<HashMap<AccountId, String>> {
    actor.require(ReadMembers)?;
    let own = links.iter().filter(|link| link.workspace_id == actor.workspace_id);
    Ok(former::names_of(store.read(), own.map(|link| link.made_by).collect()).await?)
}

pub(crate) async fn with_owners(store: &Store, links: Vec<Link>) -> Result<Vec<LinkWithOwner>> {
    let (makers, homes): (Vec<_>, Vec<_>) =
        links.iter().map(|link| (link.made_by, link.workspace_id)).unzip();
    let emails = former::names_of(store.read(), makers).await?;
    let names = workspaces::names(store, homes).await?;
    let owned = |link: Link| {
        let owner = emails.get(&link.made_by);
        LinkWithOwner {
            workspace: names.get(&link.workspace_id).filter(|name| Some(*name) != owner).cloned(),
            owner: owner.cloned(),
            link,
        }
    };
    Ok(links.into_iter().map(owned).collect())
}

pub(crate) fn check_limit(limit: u64) -> Result<u64> {
    let refusal = || Error::invalid("limit", "The limit must be from 1 to 200.");
    (1..=MAX_LIMIT).contains(&limit).then_some(limit).ok_or_else(refusal)
}

pub(crate) async fn list_in(
    link_store: &LinkStore,
    workspace_id: Option<WorkspaceId>,
    listing: &Listing,
) -> Result<Page<Link>> {
    let limit = check_limit(listing.limit.unwrap_or(DEFAULT_LIMIT))? as usize;
    Rows::ALL.require_readable(&link_store.store)?;
    let sort = listing.sort;
    let found = listing.filter.condition(link_store, workspace_id).await?;
    let admitted = |link: Link| listing.filter.admits(&link_store.rules, &link).then_some(link);
    let mut links = find_matching(
        &link_store.store,
        workspace_id,
        sort,
        listing.cursor.clone(),
        found,
        limit + 1,
        admitted,
    )
    .await?;
    let has_more = links.len() > limit;
    links.truncate(limit);
    let last = links.last().filter(|_| has_more).cloned();
    let items = Link::complete(link_store.store.read(), links).await?;
    // The last row may have been left out, and the next page still begins after it.
    let next_cursor =
        last.map(|last| sort.cursor_after(items.last().filter(|it| it.id == last.id).unwrap_or(&last)));
    Ok(Page { items, next_cursor })
}
