//! Finding a link by its id, its address or its destination.

use domain::address::fold;
use domain::{Destination, Schemes};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};

use super::entity::url;
use super::rows::destination_hash;
use super::{Link, LinkId, MAX_LIMIT};
use crate::access::Permission::{ManageAccount, ReadLinks};
use crate::domains::{self, DomainId};
use crate::{Actor, Error, Pith, Result, resolve, workspaces};

/// One of the actor's links, whether or not it is in the trash.
pub async fn get(pith: &Pith, actor: &Actor, id: LinkId) -> Result<Link> {
    get_many(pith, actor, &[id]).await?.pop().ok_or(Error::NotFound)
}

/// Those of a page of links that are the actor's.
pub async fn get_many(pith: &Pith, actor: &Actor, ids: &[LinkId]) -> Result<Vec<Link>> {
    actor.require(ReadLinks)?;
    ids.iter().try_for_each(|id| pith.store.reach(id.key()))?;
    let mut links = Link::load(pith.store.read(), &ids[..ids.len().min(MAX_LIMIT as usize)]).await?;
    links.retain(|link| link.workspace_id == actor.workspace_id);
    Ok(links)
}

/// Which of the actor's workspaces has a link, if any does.
pub async fn workspace_holding(pith: &Pith, actor: &Actor, id: LinkId) -> Result<Option<i64>> {
    actor.require(ManageAccount)?;
    let Some(link) = Link::load(pith.store.read(), &[id]).await?.pop() else { return Ok(None) };
    Ok(workspaces::role_of(pith.store.read(), link.workspace_id, actor.account_id)
        .await?
        .map(|_| link.workspace_id))
}

/// The link that has a code or an alias now, unless it is in the trash.
pub async fn at_address(pith: &Pith, actor: &Actor, on: DomainId, spelling: &str) -> Result<Link> {
    actor.require(ReadLinks)?;
    if spelling.contains('\0') {
        return Err(Error::NotFound);
    }
    let id = resolve::link_at(pith, on, spelling).await?.ok_or(Error::NotFound)?;
    let link = get(pith, actor, id).await?;
    let wanted = fold(spelling);
    let has_it = link.code == spelling || link.aliases.iter().any(|alias| fold(alias) == wanted);
    if has_it && link.deleted_at.is_none() { Ok(link) } else { Err(Error::NotFound) }
}

/// The same, for a whole short link, or else an address on the main domain.
pub async fn at_short_link(pith: &Pith, actor: &Actor, text: &str) -> Result<Link> {
    let pasted = Destination::parse(text, &Schemes::default()).ok().filter(|_| text.contains('/'));
    let (on, spelling) = pasted
        .and_then(|pasted| domains::address_in(pith, &pasted))
        .unwrap_or_else(|| (DomainId::MAIN, text.trim().to_owned()));
    at_address(pith, actor, on, &spelling).await
}

/// The link that `reuse` would return.
pub async fn reusable(
    pith: &Pith,
    actor: &Actor,
    on: DomainId,
    destination: &Destination,
) -> Result<Option<Link>> {
    actor.require(ReadLinks)?;
    Ok(link_to(pith, pith.store.read(), (actor.workspace_id, on), destination).await?)
}

/// The workspace's oldest working link on a domain to a destination. One with controls counts only where there
/// may be no second.
pub(super) async fn link_to(
    pith: &Pith,
    db: &impl ConnectionTrait,
    (workspace_id, on): (i64, DomainId),
    destination: &Destination,
) -> Result<Option<Link>, DbErr> {
    let hash = destination_hash(destination);
    let homes = pith.store.homes_of(&pith.link_settings.load(), [hash]);
    pith.store.reach(homes)?;
    let select = url::Entity::find()
        .apply_if(homes.named(url::Column::Shard), QueryFilter::filter)
        .filter(url::Column::DestinationHash.eq(hash))
        .filter(url::Column::WorkspaceId.eq(workspace_id))
        .filter(url::Column::DomainId.eq(on.0))
        .filter(url::Column::Destination.eq(destination.as_str()))
        .filter(url::Column::DeletedAt.is_null())
        .filter(url::Column::DisabledBy.is_null())
        .filter(url::Column::IdleAt.is_null())
        .filter(Expr::cust("EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id)"));
    let select = select.order_by_asc(url::Column::Id).limit(1);
    let mut links = Link::find(db, select.clone().filter(url::Column::Controls.is_null())).await?;
    if links.is_empty() && pith.link_settings.load().one_to_one {
        links = Link::find(db, select).await?;
    }
    Ok(links.pop())
}
