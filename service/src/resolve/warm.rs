//! Loads the cache and builds the filter, in the background. Misses go to the database meanwhile.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use sea_orm::{
    ColumnTrait, Condition, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
};
use tokio_util::task::AbortOnDropHandle;

use super::filter::Generation;
use super::lookup;
use crate::Pith;
use crate::clock::DAY;
use crate::domains::DomainId;
use crate::links::entity::{address, link_total};
use crate::store::shards::Keys;
use crate::store::sql;
use crate::supervisor::Task;

const LINKS_PER_STEP: u64 = 1_000;
const ADDRESSES_PER_STEP: u64 = 4_000;

/// With a shard away there is no filter, since it would lack that shard's addresses.
pub(super) fn start(pith: &Pith, reachable: Keys) -> AbortOnDropHandle<()> {
    let pith = pith.clone();
    AbortOnDropHandle::new(tokio::spawn(async move {
        pith.supervisor.run(Task::CacheLoader, || keep_trying(&pith, reachable)).await;
    }))
}

async fn keep_trying(pith: &Pith, reachable: Keys) {
    while let Err(error) = load(pith, reachable).await {
        let wait = if sql::is_outage(&error) {
            tracing::debug!(%error, "loading the cache failed, and will be tried again");
            Duration::from_secs(1)
        } else {
            tracing::error!(%error, "the cache can't be loaded, so links are read as they are visited");
            pith.resolver.is_warm.store(true, Relaxed);
            Duration::from_mins(1)
        };
        tokio::time::sleep(wait).await;
    }
}

async fn load(pith: &Pith, reachable: Keys) -> Result<(), DbErr> {
    let mut filter = None;
    if reachable == Keys::ALL {
        let empty = pith.resolver.filter.restart(address::Entity::find().count(pith.store.read()).await?);
        pith.resolver.cache.leave_room_for(empty.bytes());
        filter = Some(empty);
    }

    // When not all fit: first the links in use, then the newest.
    let last_click = link_total::Column::LastClickAt;
    let lately = pith.now().minus(DAY * 30);
    load_links(pith, reachable, Condition::all().add(last_click.gte(lately))).await?;
    load_links(pith, reachable, Condition::any().add(last_click.lt(lately)).add(last_click.is_null()))
        .await?;
    pith.resolver.is_warm.store(true, Relaxed);

    match filter {
        Some(filter) => fill(pith, &filter).await,
        None => Ok(()),
    }
}

async fn load_links(pith: &Pith, reachable: Keys, which: Condition) -> Result<(), DbErr> {
    let db = pith.store.read();
    let cache = &pith.resolver.cache;
    let id = link_total::Column::LinkId;
    let select = link_total::Entity::find().select_only().column(id).filter(which).order_by_desc(id);
    let mut before = i64::MAX;
    while !cache.is_nearly_full() {
        let ids: Vec<i64> =
            select.clone().filter(id.lt(before)).limit(LINKS_PER_STEP).into_tuple().all(db).await?;
        let Some(&last) = ids.last() else { break };
        before = last;
        let began = cache.tick();
        for target in lookup::of_links(db, &ids, reachable).await? {
            cache.remember(began, target.key(), &target);
        }
    }
    Ok(())
}

async fn fill(pith: &Pith, filter: &Generation) -> Result<(), DbErr> {
    use address::Column::{DomainId as On, Spelling};
    let select = address::Entity::find()
        .select_only()
        .column(Spelling)
        .order_by_asc(Spelling)
        .limit(ADDRESSES_PER_STEP);
    for on in DomainId::all(pith).await? {
        let mut after = String::new();
        loop {
            let step = select.clone().filter(On.eq(on.0)).filter(Spelling.gt(after));
            let mut spellings: Vec<String> = step.into_tuple().all(pith.store.read()).await?;
            spellings.iter().for_each(|spelling| filter.add(&on.key(spelling)));
            let Some(last) = spellings.pop() else { break };
            after = last;
        }
    }
    filter.complete();
    Ok(())
}
