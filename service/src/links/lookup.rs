//! What the redirect reads of links. No query joins `address` to `url`, since they shard differently.

use std::collections::HashMap;

use domain::Destination;
use domain::address::{fold, parents, trim};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, FromQueryResult, PaginatorTrait,
    PartialModelTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};

use super::link::{Address, Controls, DisabledBy, Gone, Redirect, Redirects};
use super::tables::addresses_of;
use super::tables::entity::{address, custom_url, forwarder, link_total, url};
use crate::domains::DomainId;
use crate::storage::shards::Keys;
use crate::storage::{Pool, Store};
use crate::{LinkId, Time, WorkspaceId};

/// A link forwards only from an address of at most so many segments, which bounds the work of finding it.
pub(crate) const DEEPEST: usize = 64;

pub(crate) async fn find(db: &Pool, reachable: Keys, asked: &str) -> Result<Option<Redirects>, DbErr> {
    let trimmed = Some(trim(asked)).filter(|trimmed| *trimmed != asked);
    for key in [asked].into_iter().chain(trimmed) {
        let (on, spelling) = DomainId::split(key);
        let mut found = exact(db, reachable, key).await?;
        if found.is_none()
            && let Some(alias) = custom_url::Entity::find_by_id((on, fold(spelling))).one(db).await?
        {
            found = exact(db, reachable, &on.key(alias.alias)).await?;
        }
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

pub(crate) async fn exact(db: &Pool, reachable: Keys, key: &str) -> Result<Option<Redirects>, DbErr> {
    let (on, spelling) = DomainId::split(key);
    reachable.require(Keys::of(spelling))?;
    let Some(row) = address::Entity::find().filter(address::is_spelled(on, spelling)).one(db).await? else {
        return Ok(None);
    };
    reachable.require(row.link_id.key())?;
    redirects_of(db, vec![Address::from(&row)]).await.map(Some)
}

/// Those of many spellings that are an address just as they are.
pub(crate) async fn exact_all(store: &Store, on: DomainId, spellings: &[&str]) -> Result<Redirects, DbErr> {
    use address::Column::{DomainId as On, Spelling};
    store.reachable().require(Keys::ALL)?;
    let select = address::Entity::find().filter(On.eq(on)).filter(Spelling.is_in(spellings.iter().copied()));
    redirects_of(store.read(), select.all(store.read()).await?.iter().map(Address::from).collect()).await
}

/// Every address that these links have, or had last. Links on shards that are away are left out.
pub(crate) async fn of_links(db: &Pool, link_ids: &[LinkId], reachable: Keys) -> Result<Redirects, DbErr> {
    let link_ids: Vec<_> = link_ids.iter().copied().filter(|id| reachable.overlap(id.key())).collect();
    redirects_of(db, addresses_of(db, &link_ids, reachable).await?).await
}

#[derive(sea_orm::DerivePartialModel)]
#[sea_orm(entity = "url::Entity")]
struct Row {
    #[expect(dead_code, reason = "it is read apart, since the rest may be unreadable")]
    id: LinkId,
    host: Option<String>,
    destination: String,
    controls: Option<serde_json::Value>,
    disabled_by: Option<DisabledBy>,
    deleted_at: Option<Time>,
    idle_at: Option<Time>,
    broken_at: Option<Time>,
}

async fn redirects_of(db: &Pool, addresses: Vec<Address>) -> Result<Redirects, DbErr> {
    let mut ids: Vec<_> = addresses.iter().map(|address| address.link_id).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut links = HashMap::with_capacity(ids.len());
    let select = Row::select_cols(url::Entity::find().select_only()).filter(LinkId::rows(&ids));
    for row in db.query_all(&select.into_query()).await? {
        let id: LinkId = row.try_get("", "id")?;
        let redirect = Row::from_query_result(&row, "").and_then(Row::redirect).unwrap_or_else(|error| {
            tracing::error!(link = id.0, %error, "a link can't be read; its page offers to mend it");
            Redirect::DAMAGED
        });
        links.insert(id, redirect);
    }
    Ok(Redirects { addresses, links })
}

impl Row {
    /// As [`Redirect::of`], without the cost of parsing the destination.
    fn redirect(self) -> Result<Redirect, DbErr> {
        let stopped = |why| {
            let controls = self.controls.as_ref().and_then(|json| Controls::from_column(json).ok());
            Ok(Redirect::Nowhere { why, forwards_path: controls.is_some_and(|it| it.forwards_path) })
        };
        match self {
            Self { disabled_by: Some(_), .. } => stopped(Gone::Disabled),
            Self { deleted_at: Some(_), .. } => stopped(Gone::Deleted),
            Self { idle_at: Some(_), .. } => stopped(Gone::Expired),
            Self { destination, .. } if !Destination::could_be_stored(&destination) => {
                Err(DbErr::Type("its destination is no address".into()))
            }
            Self { host, destination, controls, broken_at, .. } => {
                let controls = controls.as_ref().map(Controls::from_column).transpose()?;
                Ok(Redirect::To {
                    host: host.unwrap_or_default(),
                    destination,
                    controls: controls.map(Box::new),
                    is_broken: broken_at.is_some(),
                })
            }
        }
    }
}

/// The link that has, or last had, an address.
pub(crate) async fn link_at(store: &Store, on: DomainId, asked: &str) -> Result<Option<LinkId>, DbErr> {
    let found = find(store.read(), store.reachable(), &on.key(asked)).await?;
    Ok(found.and_then(|mut found| found.addresses.pop()).map(|address| address.link_id))
}

/// The same, or else the nearest link above it that forwards paths, as for a visit.
pub(crate) async fn link_reached(store: &Store, on: DomainId, asked: &str) -> Result<Option<LinkId>, DbErr> {
    if let Some(id) = link_at(store, on, asked).await? {
        return Ok(Some(id));
    }
    let above = Vec::from_iter(parents(asked));
    for parent in &above[above.len().saturating_sub(DEEPEST)..] {
        let Some(id) = link_at(store, on, parent).await? else { continue };
        let forwarding = forwarder::Entity::find().filter(forwarder::Column::LinkId.eq(id));
        if forwarding.one(store.read()).await?.is_some() {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

pub(crate) async fn count_addresses(db: &Pool) -> Result<u64, DbErr> {
    address::Entity::find().count(db).await
}

/// A domain's next spellings, in order.
pub(crate) async fn spellings_after(
    db: &Pool,
    on: DomainId,
    after: &str,
    most: u64,
) -> Result<Vec<String>, DbErr> {
    use address::Column::{DomainId as On, Spelling};
    let select = address::Entity::find().select_only().column(Spelling).order_by_asc(Spelling).limit(most);
    select.filter(On.eq(on)).filter(Spelling.gt(after)).into_tuple().all(db).await
}

/// A domain's next addresses, in order of spelling.
pub(crate) async fn after(db: &Pool, on: DomainId, spelling: &str, most: u64) -> Result<Redirects, DbErr> {
    use address::Column::{DomainId as On, Spelling};
    let select = address::Entity::find().filter(On.eq(on)).filter(Spelling.gt(spelling));
    let rows = select.order_by_asc(Spelling).limit(most).all(db).await?;
    redirects_of(db, rows.iter().map(Address::from).collect()).await
}

#[derive(Clone, Copy)]
pub(crate) enum Clicked {
    Since(Time),
    NotSince(Time),
}

/// The newest such links before one.
pub(crate) async fn ids_before(
    db: &Pool,
    clicked: Clicked,
    before: LinkId,
    most: u64,
) -> Result<Vec<LinkId>, DbErr> {
    use link_total::Column::{LastClickAt, LinkId as Id};
    let which = match clicked {
        Clicked::Since(at) => Condition::all().add(LastClickAt.gte(at)),
        Clicked::NotSince(at) => Condition::any().add(LastClickAt.lt(at)).add(LastClickAt.is_null()),
    };
    let select = link_total::Entity::find().select_only().column(Id).filter(which).filter(Id.lt(before));
    select.order_by_desc(Id).limit(most).into_tuple().all(db).await
}

pub(crate) async fn workspace_of(store: &Store, id: LinkId) -> Result<Option<WorkspaceId>, DbErr> {
    let select = link_total::Entity::find_by_id(id).select_only().column(link_total::Column::WorkspaceId);
    select.into_tuple().one(store.read()).await
}
