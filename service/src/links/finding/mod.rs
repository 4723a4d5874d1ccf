//! Finding a link by its id, its address or its destination.

mod admin_filter;
mod conditions;
mod filter;
mod list;
mod nearest;
mod numbered;
mod scan;
mod search;
mod selection;
mod sort;
mod tags;
mod totals;

use domain::Destination;
use domain::address::fold;

pub use admin_filter::AdminFilter;
pub(crate) use conditions::{has_totals, is_idle_since, untouched_by_others};
pub use filter::{Filter, Mark};
pub use list::{LinkWithOwner, Listing, list, list_everyones, makers};
pub(crate) use list::{MAX_LIMIT, check_limit, list_in, with_owners};
pub use nearest::nearest;
pub(crate) use nearest::nearest_to_each;
pub use numbered::{Criteria, Numbered, OrderBy, TagMatch, Window, numbered};
pub(crate) use scan::Scan;
pub(crate) use search::Sample;
pub(crate) use selection::select;
pub use selection::{Selection, count, newest};
pub use sort::Sort;
pub(crate) use tags::tag_exists;
pub use tags::{TagOrder, tag_page, tag_totals, tags};
pub use totals::{Totals, totals};

use super::link::{Controls, Link};
use super::lookup;
use super::tables::{Rows, link_to};
use crate::access::Permission::{ManageAccount, ReadLinks, WriteLinks};
use crate::domains::DomainId;
use crate::identity::workspaces;
use crate::storage::Store;
use crate::{Actor, Error, LinkId, Result, WorkspaceId};

/// One of the actor's links, whether or not it is in the trash.
pub async fn get(store: &Store, actor: &Actor, id: LinkId) -> Result<Link> {
    get_many(store, actor, &[id]).await?.pop().ok_or(Error::NotFound)
}

/// The same, if they may change it.
pub(crate) async fn get_to_change(store: &Store, actor: &Actor, id: LinkId) -> Result<Link> {
    actor.require(WriteLinks)?;
    let link = get(store, actor, id).await?;
    actor.require_may_change(link.made_by).map(|()| link)
}

/// The same, unless it is in the trash, disabled or damaged.
pub(crate) async fn get_to_edit(store: &Store, actor: &Actor, id: LinkId) -> Result<Link> {
    let link = get_to_change(store, actor, id).await?;
    link.require_editable()?;
    Ok(link)
}

/// Those of a page of links that are the actor's.
pub async fn get_many(store: &Store, actor: &Actor, ids: &[LinkId]) -> Result<Vec<Link>> {
    actor.require(ReadLinks)?;
    Rows::of_links(ids).require_readable(store)?;
    let mut links = Link::load(store.read(), &ids[..ids.len().min(MAX_LIMIT as usize)]).await?;
    links.retain(|link| link.workspace_id == actor.workspace_id);
    Ok(links)
}

/// Which of the actor's workspaces has a link, if any does.
pub async fn workspace_holding(store: &Store, actor: &Actor, id: LinkId) -> Result<Option<WorkspaceId>> {
    actor.require(ManageAccount)?;
    let Some(link) = Link::load(store.read(), &[id]).await?.pop() else { return Ok(None) };
    Ok(workspaces::role_of(store.read(), link.workspace_id, actor.account_id)
        .await?
        .map(|_| link.workspace_id))
}

/// The link that has a code or an alias now, unless it is in the trash.
pub async fn at_address(store: &Store, actor: &Actor, on: DomainId, spelling: &str) -> Result<Link> {
    actor.require(ReadLinks)?;
    if spelling.contains('\0') {
        return Err(Error::NotFound);
    }
    let id = lookup::link_at(store, on, spelling).await?.ok_or(Error::NotFound)?;
    let link = get(store, actor, id).await?;
    let wanted = fold(spelling);
    let has_it = link.code == spelling || link.aliases.iter().any(|alias| fold(alias) == wanted);
    if has_it && link.deleted_at.is_none() { Ok(link) } else { Err(Error::NotFound) }
}

/// The link that `reuse` would return.
pub async fn reusable(
    store: &Store,
    actor: &Actor,
    on: DomainId,
    destination: &Destination,
    like: &Controls,
) -> Result<Option<Link>> {
    actor.require(ReadLinks)?;
    Ok(link_to(store, store.read(), actor.workspace_id, on, destination, like).await?)
}
