//! Finding the addresses of links, which can be on any shard.

use std::collections::{BTreeSet, HashMap};

use domain::address::shard;
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
    QuerySelect, QueryTrait,
};

use super::entity::{address, custom_url};
use crate::domains::DomainId;
use crate::links::link::{Address, Link};
use crate::storage::Store;
use crate::storage::shards::Keys;
use crate::{LinkId, WorkspaceId};

/// Every address that these links have or had last. Of the shards that are away, only today's aliases are
/// known.
pub(crate) async fn addresses_of(
    db: &impl ConnectionTrait,
    link_ids: &[LinkId],
    reachable: Keys,
) -> Result<Vec<Address>, DbErr> {
    use address::Column::{LinkId, Shard};
    let select = address::Entity::find().filter(LinkId.is_in(link_ids.iter().copied()));
    let select = select.apply_if(reachable.named(Shard), QueryFilter::filter);
    let mut addresses = Vec::from_iter(select.all(db).await?.iter().map(Address::from));
    if !(!reachable).is_empty() {
        let aliases =
            custom_url::Entity::find().filter(custom_url::Column::LinkId.is_in(link_ids.iter().copied()));
        let away = aliases.all(db).await?.into_iter().filter(|row| !reachable.overlap(Keys::of(&row.alias)));
        let address = |row: custom_url::Model| {
            Some(Address::new(row.domain_id, &row.alias, Some(&row.fold), row.link_id?, false))
        };
        addresses.extend(away.filter_map(address));
    }
    Ok(addresses)
}

impl From<&address::Model> for Address {
    fn from(row: &address::Model) -> Self {
        Self::new(row.domain_id, &row.spelling, row.fold.as_deref(), row.link_id, row.retired)
    }
}

/// Those of some spellings that a workspace's links have. One that it gave up may lead to a link that has
/// moved.
pub(crate) async fn links_at(
    store: &Store,
    workspace_id: WorkspaceId,
    on: DomainId,
    spellings: BTreeSet<&str>,
) -> Result<HashMap<String, LinkId>, DbErr> {
    use address::Column::{DomainId as On, LinkId as Link, Retired, Spelling, WorkspaceId};
    let select = address::Entity::find().select_only().columns([Spelling, Link]).filter(On.eq(on));
    let select = select
        .filter(WorkspaceId.eq(workspace_id))
        .filter(Retired.eq(false))
        .filter(Spelling.is_in(spellings));
    Ok(HashMap::from_iter(select.into_tuple().all(store.read()).await?))
}

/// Makes the links' codes free for anyone.
pub(crate) async fn give_back(txn: &DatabaseTransaction, links: &[Link]) -> Result<(), DbErr> {
    address::Entity::delete_many().filter(codes_of(links)).exec(txn).await.map(drop)
}

/// Picks the rows of these links' codes, naming their shards.
pub(crate) fn codes_of<'a>(links: impl IntoIterator<Item = &'a Link>) -> Condition {
    use address::Column::{Fold, LinkId, Shard};
    let (ids, shards): (Vec<_>, BTreeSet<_>) =
        links.into_iter().map(|it| (it.id, i16::from(shard(&it.code)))).unzip();
    Condition::all().add(LinkId.is_in(ids)).add(Shard.is_in(shards)).add(Fold.is_null())
}

/// A condition on `domain`.
pub(crate) fn domain_has_moved_links() -> Expr {
    Expr::cust(
        "EXISTS (SELECT 1 FROM address
         WHERE domain_id = domain.id AND address.workspace_id <> domain.workspace_id)",
    )
}
