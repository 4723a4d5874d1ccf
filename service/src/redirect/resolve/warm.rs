//! Loads the cache and builds the filter, in the background. Misses go to the database meanwhile.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use sea_orm::DbErr;
use tokio_util::task::AbortOnDropHandle;

use super::filter::Generation;
use super::target::Target;
use crate::clock::DAY;
use crate::domains::DomainId;
use crate::links::lookup::{self, Clicked};
use crate::redirect::Redirector;
use crate::storage::Store;
use crate::storage::shards::Keys;
use crate::tasks::Task;
use crate::{LinkId, error};

const LINKS_PER_STEP: u64 = 1_000;
const ADDRESSES_PER_STEP: u64 = 4_000;

/// With a shard away there is no filter, since it would lack that shard's addresses.
pub(super) fn start(redirector: &Arc<Redirector>, reachable: Keys) -> AbortOnDropHandle<()> {
    let redirector = redirector.clone();
    AbortOnDropHandle::new(tokio::spawn(async move {
        redirector.tasks.supervisor.run(Task::CacheLoader, || keep_trying(&redirector, reachable)).await;
    }))
}

async fn keep_trying(redirector: &Redirector, reachable: Keys) {
    // Edits that were missed come first, or they would overtake much of what is read meanwhile.
    let resolver = &redirector.resolver;
    let _ = resolver.follower.catch_up_past(resolver.cache.tick()).await;
    while let Err(error) = load(redirector, reachable).await {
        let wait = if error::is_outage(&error) {
            tracing::debug!(%error, "loading the cache failed, and will be tried again");
            Duration::from_secs(1)
        } else {
            tracing::error!(%error, "the cache can't be loaded, so links are read as they are visited");
            redirector.resolver.is_warm.store(true, Relaxed);
            Duration::from_mins(1)
        };
        tokio::time::sleep(wait).await;
    }
}

async fn load(redirector: &Redirector, reachable: Keys) -> Result<(), DbErr> {
    let mut filter = None;
    if reachable == Keys::ALL {
        let empty =
            redirector.resolver.filter.restart(lookup::count_addresses(redirector.store.read()).await?);
        redirector.resolver.cache.leave_room_for(empty.bytes());
        filter = Some(empty);
    }

    // When not all fit: first the links in use, then the newest.
    let lately = redirector.store.now().minus(DAY * 30);
    load_links(redirector, reachable, Clicked::Since(lately)).await?;
    load_links(redirector, reachable, Clicked::NotSince(lately)).await?;
    redirector.resolver.is_warm.store(true, Relaxed);

    match filter {
        Some(filter) => fill(&redirector.link_store.domains.store, &filter).await,
        None => Ok(()),
    }
}

async fn load_links(redirector: &Redirector, reachable: Keys, clicked: Clicked) -> Result<(), DbErr> {
    let db = redirector.store.read();
    let cache = &redirector.resolver.cache;
    let mut before = LinkId(i64::MAX);
    while !cache.is_nearly_full() {
        let ids = lookup::ids_before(db, clicked, before, LINKS_PER_STEP).await?;
        let Some(&last) = ids.last() else { break };
        before = last;
        let began = cache.tick();
        let redirects = lookup::of_links(db, &ids, reachable).await?;
        // Their edits reach the snapshot first, or a crash could take back what visitors have seen.
        if redirector.store.keeps_local_files() {
            let followed = redirector.resolver.follower.catch_up_past(cache.tick()).await;
            followed.map_err(|_| DbErr::Custom("the events can't be read".into()))?;
        }
        for target in Target::all(redirects) {
            cache.remember(began, target.key(), &target);
        }
    }
    Ok(())
}

async fn fill(store: &Store, filter: &Generation) -> Result<(), DbErr> {
    for on in DomainId::all(store).await? {
        let mut after = String::new();
        loop {
            let mut spellings = lookup::spellings_after(store.read(), on, &after, ADDRESSES_PER_STEP).await?;
            spellings.iter().for_each(|spelling| filter.add(&on.key(spelling)));
            let Some(last) = spellings.pop() else { break };
            after = last;
        }
    }
    filter.complete();
    Ok(())
}
