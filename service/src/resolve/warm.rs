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
use crate::links::MAIN_DOMAIN;
use crate::links::entity::{address, link_total};

const LINKS_PER_STEP: u64 = 1_000;
const ADDRESSES_PER_STEP: u64 = 4_000;

pub(super) fn start(pith: &Pith) -> AbortOnDropHandle<()> {
    let pith = pith.clone();
    AbortOnDropHandle::new(tokio::spawn(async move {
        while let Err(error) = load(&pith).await {
            tracing::debug!(%error, "loading the cache failed, and will be tried again");
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }))
}

async fn load(pith: &Pith) -> Result<(), DbErr> {
    let filter = pith.resolver.filter.restart(address::Entity::find().count(pith.store.read()).await?);
    pith.resolver.cache.leave_room_for(filter.bytes());

    // When not all fit: first the links in use, then the newest.
    let (last_click, lately) = (link_total::Column::LastClickAt, pith.now().minus(DAY * 30));
    load_links(pith, Condition::all().add(last_click.gte(lately))).await?;
    load_links(pith, Condition::any().add(last_click.lt(lately)).add(last_click.is_null())).await?;
    pith.resolver.is_warm.store(true, Relaxed);

    fill(pith, &filter).await
}

async fn load_links(pith: &Pith, which: Condition) -> Result<(), DbErr> {
    let (db, cache, id) = (pith.store.read(), &pith.resolver.cache, link_total::Column::LinkId);
    let select = link_total::Entity::find().select_only().column(id).filter(which).order_by_desc(id);
    let mut before = i64::MAX;
    while !cache.is_nearly_full() {
        let ids: Vec<i64> =
            select.clone().filter(id.lt(before)).limit(LINKS_PER_STEP).into_tuple().all(db).await?;
        let Some(&last) = ids.last() else { break };
        before = last;
        let began = cache.tick();
        for target in lookup::of_links(db, &ids).await? {
            cache.remember(began, target.spelling(), &target);
        }
    }
    Ok(())
}

async fn fill(pith: &Pith, filter: &Generation) -> Result<(), DbErr> {
    use address::Column::{DomainId, Spelling};
    let select = address::Entity::find().select_only().column(Spelling).filter(DomainId.eq(MAIN_DOMAIN));
    let select = select.order_by_asc(Spelling).limit(ADDRESSES_PER_STEP);
    let mut after = String::new();
    loop {
        let mut spellings: Vec<String> =
            select.clone().filter(Spelling.gt(after)).into_tuple().all(pith.store.read()).await?;
        spellings.iter().for_each(|spelling| filter.add(spelling));
        let Some(last) = spellings.pop() else { break };
        after = last;
    }
    filter.complete();
    Ok(())
}
