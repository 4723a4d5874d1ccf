//! What happens when memory doesn't have the answer.

use std::sync::atomic::Ordering::Relaxed;
use tokio::time::timeout;

use domain::address;

use super::counters::Source;
use super::target::Target;
use super::{LONGEST_WAIT, Unsure, nearby};
use crate::links::lookup;
use crate::redirect::Redirector;
use crate::redirect::snapshot::Entry;
use crate::storage::shards::Keys;

/// While the database answers, the snapshot is believed only for a live link under its exact spelling, since
/// another process may just have made a closer match. Otherwise it is believed in everything.
pub(super) async fn look_up(redirector: &Redirector, asked: &str) -> Result<Option<Target>, Unsure> {
    let Redirector { store, resolver, .. } = redirector;
    resolver.counters.misses.fetch_add(1, Relaxed);
    let began = resolver.cache.tick();
    let on_disk = Target::only(resolver.snapshot.find(asked).await);
    let is_believed = |target: &Target| {
        !store.is_answering()
            || (resolver.snapshot.is_current() && target.key() == asked && target.gone.is_none())
    };
    let wait = store.allow_for_distance(LONGEST_WAIT);
    if !on_disk.as_ref().is_some_and(is_believed)
        && let Ok(Ok(found)) = timeout(wait, miss(redirector, asked, on_disk.as_ref())).await
    {
        return Ok(found);
    }
    let target = on_disk.ok_or(Unsure)?;
    resolver.count(Source::Disk);
    resolver.cache.remember(began, asked, &target);
    Ok(Some(target))
}

/// Only the primary may contradict the snapshot, which then takes its answer before any visitor does.
/// Otherwise a crash could take back what they have seen.
async fn miss(
    redirector: &Redirector,
    asked: &str,
    on_disk: Option<&Target>,
) -> Result<Option<Target>, Unsure> {
    let resolver = &redirector.resolver;
    if let Some(target) = in_region(redirector, asked, on_disk).await {
        return Ok(Some(target));
    }
    if !redirector.store.is_answering() || redirector.store.reach(Keys::of(asked)).is_err() {
        // A copy is no older than what the cache goes on serving.
        let began = resolver.cache.tick();
        let copy = nearby::in_a_copy(redirector, asked).await;
        let copy = copy.filter(|copy| agrees(copy, on_disk)).ok_or(Unsure)?;
        resolver.cache.remember(began, asked, &copy);
        return Ok(Some(copy));
    }
    let arrived = resolver.cache.tick();
    let family = address::family(asked);
    if resolver.filter.rules_out(&family) {
        // Another process may have made the link a moment ago.
        resolver.follower.catch_up_past(arrived).await?;
        if resolver.filter.rules_out(&family) {
            return Ok(None);
        }
    }

    let flight = resolver.flights.join(asked);
    let mut unknown_as_of = flight.turn().await;
    if let Some(target) = resolver.cache.get(asked) {
        return Ok(Some(target));
    }
    if unknown_as_of.is_some_and(|tick| tick > arrived) {
        return Ok(None);
    }
    resolver.counters.lookups.fetch_add(1, Relaxed);
    let began = resolver.cache.tick();
    let as_of = redirector.store.now();
    let mut found = nearby::in_a_copy(redirector, asked).await.filter(|copy| agrees(copy, on_disk));
    if found.is_none() {
        let read = lookup::find(redirector.store.resolving(), redirector.store.reachable(), asked).await;
        let read = read.map_err(|_| Unsure)?;
        let entries = on_disk.and(read.as_ref()).map(Entry::all);
        found = Target::only(read);
        if let Some(target) = &found {
            if !agrees(target, on_disk) {
                resolver.snapshot.write(began.of_a_read(), || entries.unwrap_or_default());
            }
            resolver.count(Source::Primary);
            nearby::share(&redirector.store, target, as_of);
        }
    }
    match &found {
        Some(target) => resolver.cache.remember(began, asked, target),
        None => *unknown_as_of = Some(began),
    }
    Ok(found)
}

fn agrees(found: &Target, on_disk: Option<&Target>) -> bool {
    on_disk.is_none_or(|on_disk| on_disk == found)
}

/// It comes before the filter, whose refusals wait on the centre.
async fn in_region(redirector: &Redirector, asked: &str, on_disk: Option<&Target>) -> Option<Target> {
    redirector.store.local_shard(asked)?;
    let cache = &redirector.resolver.cache;
    let flight = redirector.resolver.flights.join(asked);
    let _turn = flight.turn().await;
    if let cached @ Some(_) = cache.get(asked) {
        return cached;
    }
    let began = cache.tick();
    let found = nearby::in_region(redirector, asked).await.filter(|target| agrees(target, on_disk));
    found.inspect(|target| cache.remember(began, asked, target))
}

/// Waits until this node has every event from before now.
pub(super) async fn catch_up(redirector: &Redirector) -> Result<(), Unsure> {
    let Redirector { store, resolver, .. } = redirector;
    if !store.is_answering() {
        return Err(Unsure);
    }
    let round = resolver.follower.catch_up_past(resolver.cache.tick());
    timeout(store.allow_for_distance(LONGEST_WAIT), round).await.unwrap_or(Err(Unsure))
}

/// A new link can take a deleted one's alias, and another process may have made one a moment ago.
pub(super) async fn look_again(redirector: &Redirector, asked: &str) -> Option<Target> {
    let resolver = &redirector.resolver;
    resolver.counters.hits.fetch_add(1, Relaxed);
    let look = async {
        catch_up(redirector).await.ok()?;
        match resolver.cache.get(asked) {
            None => look_up(redirector, asked).await.ok()?,
            cached => cached,
        }
    };
    timeout(LONGEST_WAIT, look).await.ok()?
}
