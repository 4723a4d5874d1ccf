//! The addresses that people visit and no link has, as a misprint leaves them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use domain::Alias;
use domain::address::fold;
use entity::{Column, Entity};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};

use super::orphans;
use crate::access::Permission::{Administer, ManageDomains, ReadLinks};
use crate::clock::DAY;
use crate::domains::{self, DomainId, Domains};
use crate::links::{self, Link, lookup};
use crate::redirect::Redirector;
use crate::redirect::misses::Counted;
use crate::storage::paging::cursor_or;
use crate::storage::{Store, with_rows};
use crate::{Actor, Error, Page, Result, Role, Time};

const SAVED_EVERY: Duration = Duration::from_secs(2);
/// For each domain. Those with the fewest visits make room.
const MOST_KEPT: u64 = 1_000;
/// Since its last visit.
const KEPT_FOR: Duration = DAY.saturating_mul(90);
const PER_PAGE: usize = 50;

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "unknown_address")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub domain_id: crate::domains::DomainId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub fold: String,
        pub address: String,
        pub visits: i64,
        pub last_at: crate::Time,
    }

    no_relations!();
}

#[derive(Clone, Debug)]
pub struct UnknownAddress {
    pub domain: DomainId,
    pub address: String,
    pub visits: i64,
    pub last_at: Time,
    /// One of the workspace's links, and the address of its that is alike.
    pub nearest: Option<(String, Link)>,
}

/// The domains whose lists someone sees: an owner their workspace's, and an admin the main one.
pub fn domains_shown(domains: &Domains, actor: &Actor) -> Vec<DomainId> {
    let own = domains::choices(domains, actor).into_iter().filter(|_| actor.role == Role::Owner);
    let own =
        own.filter_map(|host| domains::named(domains, actor, &host).ok()).filter(|on| *on != DomainId::MAIN);
    own.chain(actor.is_admin().then_some(DomainId::MAIN)).collect()
}

/// Most visits first. One that has become a link is left out.
pub async fn list(
    redirector: &Redirector,
    actor: &Actor,
    cursor: Option<&str>,
) -> Result<Page<UnknownAddress>> {
    actor.require(ReadLinks)?;
    let store = &redirector.store;
    let shown = domains_shown(&redirector.link_store.domains, actor);
    let listed: u32 = cursor_or(cursor, 0)?;
    let select = Entity::find().filter(Column::DomainId.is_in(shown)).order_by_desc(Column::Visits);
    let select =
        select.order_by_desc(Column::LastAt).order_by_asc(Column::DomainId).order_by_asc(Column::Fold);
    let rows = select.offset(u64::from(listed)).limit(MOST_KEPT + 1).all(store.read()).await?;

    let mut items = Vec::new();
    let mut next_cursor = None;
    for (place, row) in (u64::from(listed)..).zip(rows) {
        if items.len() == PER_PAGE || place == u64::from(listed) + MOST_KEPT {
            next_cursor = Some(place.to_string());
            break;
        }
        if lookup::link_at(store, row.domain_id, &row.address).await?.is_none() {
            let entity::Model { domain_id: domain, address, visits, last_at, .. } = row;
            items.push(UnknownAddress { domain, address, visits, last_at, nearest: None });
        }
    }
    let typed = Vec::from_iter(items.iter().map(|it| (it.domain, it.address.clone())));
    for (item, nearest) in items.iter_mut().zip(links::nearest_to_each(store, actor, typed).await?) {
        item.nearest = nearest;
    }
    Ok(Page { items, next_cursor })
}

/// Takes one off the list, until it is next visited.
pub async fn dismiss(domains: &Domains, actor: &Actor, on: DomainId, address: &str) -> Result<()> {
    actor.require(if on == DomainId::MAIN { Administer } else { ManageDomains })?;
    on.require_open_to(domains, actor.workspace_id).map_err(|_| Error::NotFound)?;
    Entity::delete_by_id((on, fold(address).replace('\0', ""))).exec(domains.store.write()).await?;
    Ok(())
}

pub(crate) async fn keep_saving(redirector: Arc<Redirector>) {
    loop {
        tokio::time::sleep(SAVED_EVERY).await;
        if redirector.store.is_answering() {
            save_waiting(&redirector).await;
        }
    }
}

/// The counts, and the single visits too.
pub(crate) async fn save_waiting(redirector: &Arc<Redirector>) {
    let counted = redirector.misses.take();
    if !counted.is_empty()
        && let Err(error) = save(&redirector.store, &counted).await
    {
        tracing::debug!(%error, "the unknown addresses couldn't be saved yet");
        redirector.misses.put_back(counted);
    }
    orphans::save_waiting(redirector).await;
}

async fn save(store: &Store, counted: &Counted) -> Result<(), DbErr> {
    const ADD: &str = "
        INSERT INTO unknown_address (domain_id, fold, address, visits, last_at) VALUES $ROWS
        ON CONFLICT (domain_id, fold) DO UPDATE SET
            visits = unknown_address.visits + excluded.visits, last_at = excluded.last_at";
    let mut rows = BTreeMap::new();
    for ((on, address), &(visits, at)) in counted {
        // Nobody has printed what couldn't be a link's address.
        let Ok(alias) = Alias::parse(address) else { continue };
        let row = rows.entry((*on, alias.fold())).or_insert((alias, 0, at));
        row.1 += visits;
        row.2 = row.2.max(at);
    }
    let mut touched = Vec::from_iter(rows.keys().map(|(on, _)| *on));
    touched.dedup();
    let rows = rows.into_iter().map(|((on, fold), (alias, visits, at))| {
        [on.into(), fold.into(), alias.as_str().into(), visits.into(), at.into()]
    });
    let txn = store.begin().await?;
    with_rows(&txn, ADD, rows.collect()).await?;
    for on in touched {
        trim(&txn, on).await?;
    }
    txn.commit().await
}

async fn trim(db: &impl ConnectionTrait, on: DomainId) -> Result<(), DbErr> {
    let kept = Entity::find().select_only().column(Column::Fold).filter(Column::DomainId.eq(on));
    let kept = kept.order_by_desc(Column::Visits).order_by_desc(Column::LastAt).limit(MOST_KEPT);
    let rest = Entity::delete_many().filter(Column::DomainId.eq(on));
    rest.filter(Column::Fold.not_in_subquery(kept.into_query())).exec(db).await.map(drop)
}

pub(crate) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let is_old = Column::LastAt.lt(store.now().minus(KEPT_FOR));
    Entity::delete_many().filter(is_old).exec(store.write()).await.map(drop)
}
