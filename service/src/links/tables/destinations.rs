//! Finding links by their destination, for `reuse` and for one link per destination.

use std::collections::HashSet;

use domain::Destination;
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};

use super::entity::url;
use super::rows::destination_hash;
use crate::domains::DomainId;
use crate::links::link::{Controls, Link};
use crate::storage::Store;
use crate::{Result, WorkspaceId};

/// The workspace's oldest working link on a domain to a destination. One with other controls than
/// `like` counts only where there may be no second.
pub(crate) async fn link_to(
    store: &Store,
    db: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    on: DomainId,
    destination: &Destination,
    like: &Controls,
) -> Result<Option<Link>, DbErr> {
    let hash = destination_hash(destination);
    let homes = store.homes_of(&store.link_settings.load(), [hash]);
    store.reach(homes)?;
    let select = url::Entity::find()
        .apply_if(homes.named(url::Column::Shard), QueryFilter::filter)
        .filter(url::Column::DestinationHash.eq(hash))
        .filter(url::Column::WorkspaceId.eq(workspace_id))
        .filter(url::Column::DomainId.eq(on))
        .filter(url::Column::Destination.eq(destination.as_str()))
        .filter(url::Column::DeletedAt.is_null())
        .filter(url::Column::DisabledBy.is_null())
        .filter(url::Column::IdleAt.is_null())
        .filter(Expr::cust("EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id)"));
    let select = select.order_by_asc(url::Column::Id).limit(1);
    let alike =
        like.to_column().map_or(url::Column::Controls.is_null(), |json| url::Column::Controls.eq(json));
    let mut links = Link::find(db, select.clone().filter(alike)).await?;
    if links.is_empty() && store.link_settings.load().one_to_one {
        links = Link::find(db, select).await?;
    }
    Ok(links.pop())
}

/// Of some workspaces, each with a destination's hash, at least those that have such a link.
pub(crate) async fn known_destinations(
    store: &Store,
    db: &impl ConnectionTrait,
    asked: &[(WorkspaceId, i64)],
) -> Result<HashSet<(WorkspaceId, i64)>, DbErr> {
    if asked.is_empty() {
        return Ok(HashSet::new());
    }
    let (workspaces, hashes): (HashSet<_>, Vec<_>) = asked.iter().copied().unzip();
    let homes = store.homes_of(&store.link_settings(), hashes.iter().copied());
    store.reach(homes)?;
    let select = url::Entity::find()
        .select_only()
        .columns([url::Column::WorkspaceId, url::Column::DestinationHash])
        .distinct()
        .filter(url::Column::DestinationHash.is_in(hashes))
        .filter(url::Column::WorkspaceId.is_in(workspaces))
        .apply_if(homes.named(url::Column::Shard), QueryFilter::filter);
    Ok(HashSet::from_iter(select.into_tuple().all(db).await?))
}
