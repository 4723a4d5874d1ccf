//! Finding the addresses of links, which can be on any shard.

use std::collections::{BTreeSet, HashMap};

use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::LinkId;
use super::entity::{address, custom_url};
use crate::Pith;
use crate::domains::DomainId;
use crate::store::shards::Keys;

/// The key of every address that these links have or had last, with its link and whether it is retired. Of the
/// shards that are away, only today's aliases are known.
pub(crate) async fn addresses_of(
    db: &impl ConnectionTrait,
    link_ids: &[i64],
    reachable: Keys,
) -> Result<Vec<(String, i64, bool)>, DbErr> {
    use address::Column::{DomainId as On, LinkId, Retired, Shard, Spelling};
    let select = address::Entity::find().select_only().columns([On, Spelling, LinkId, Retired]);
    let select = select
        .filter(LinkId.is_in(link_ids.iter().copied()))
        .apply_if(reachable.named(Shard), QueryFilter::filter);
    let mut addresses: Vec<(i64, String, i64, bool)> = select.into_tuple().all(db).await?;
    if !(!reachable).is_empty() {
        let aliases =
            custom_url::Entity::find().filter(custom_url::Column::LinkId.is_in(link_ids.iter().copied()));
        let away = aliases.all(db).await?.into_iter().filter(|row| !reachable.overlap(Keys::of(&row.alias)));
        addresses.extend(away.filter_map(|row| Some((row.domain_id, row.alias, row.link_id?, false))));
    }
    Ok(addresses
        .into_iter()
        .map(|(on, spelling, id, retired)| (DomainId(on).key(spelling).into(), id, retired))
        .collect())
}

/// Those of some spellings that a workspace's links have. One that it gave up may lead to a link that has moved.
pub(crate) async fn links_at(
    pith: &Pith,
    (workspace_id, on): (i64, DomainId),
    spellings: BTreeSet<&str>,
) -> Result<HashMap<String, LinkId>, DbErr> {
    use address::Column::{DomainId as On, LinkId as Link, Retired, Spelling, WorkspaceId};
    let select = address::Entity::find().select_only().columns([Spelling, Link]).filter(On.eq(on.0));
    let select = select
        .filter(WorkspaceId.eq(workspace_id))
        .filter(Retired.eq(false))
        .filter(Spelling.is_in(spellings));
    let rows: Vec<(String, i64)> = select.into_tuple().all(pith.store.read()).await?;
    Ok(rows.into_iter().map(|(spelling, id)| (spelling, LinkId(id))).collect())
}
