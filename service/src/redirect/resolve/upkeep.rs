//! Builds the snapshot when it needs it, syncs it, and looks it over.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::DbErr;
use tokio::time::{Instant, sleep};

use crate::domains::DomainId;
use crate::links::lookup;
use crate::redirect::Redirector;
use crate::redirect::snapshot::{Builder, Entry, Snapshot};
use crate::storage::shards::Keys;
use crate::tasks::off_thread;

const POLL: Duration = Duration::from_millis(250);
/// The least time between two syncs, which bounds what a power cut can take.
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// It doubles with each failure in a row, since a build can read every link before it fails.
const FIRST_REST: Duration = Duration::from_secs(2);
const LONGEST_REST: Duration = Duration::from_mins(30);
const ADDRESSES_PER_STEP: u64 = 2_000;
const UNSURE_PER_STEP: usize = 200;

#[derive(Debug, thiserror::Error)]
enum UpkeepError {
    #[error(transparent)]
    Database(#[from] DbErr),
    #[error(transparent)]
    File(#[from] io::Error),
}

pub(super) async fn run(redirector: Arc<Redirector>) {
    tokio::join!(keep_syncing(&redirector.resolver.snapshot), keep_whole(&redirector));
}

async fn keep_syncing(snapshot: &Snapshot) {
    loop {
        snapshot.until_written().await;
        snapshot.sync().await;
        sleep(SYNC_EVERY).await;
    }
}

async fn keep_whole(redirector: &Redirector) {
    let snapshot = &redirector.resolver.snapshot;
    snapshot.verify().await;
    let mut rest = FIRST_REST;
    loop {
        if !(redirector.store.is_answering() && snapshot.is_current()) {
            sleep(POLL).await;
            continue;
        }

        let began = Instant::now();
        match step(redirector).await {
            Ok(()) => rest = FIRST_REST,
            Err(error) => {
                if rest == FIRST_REST {
                    tracing::warn!(%error, "can't write the snapshot of the links for now");
                }
                // One that failed at once costs nothing to try again.
                sleep(rest.min(FIRST_REST + began.elapsed() * 100)).await;
                rest = LONGEST_REST.min(rest * 2);
            }
        }
        sleep(POLL).await;
    }
}

async fn step(redirector: &Redirector) -> Result<(), UpkeepError> {
    let Redirector { store, resolver, .. } = redirector;
    if resolver.snapshot.is_damaged() {
        resolver.snapshot.discard();
    }
    for key in resolver.snapshot.unsure(UNSURE_PER_STEP) {
        let began = resolver.cache.tick();
        let found = lookup::exact(store.read(), store.reachable(), &key).await?;
        let entries = || found.as_ref().map_or_else(|| vec![Entry::absent(key)], Entry::all);
        resolver.snapshot.write(began.of_a_read(), entries);
    }
    if resolver.snapshot.needs_building() && store.reachable() == Keys::ALL {
        build(redirector).await?;
    }
    if !store.data_folder.room()?.is_low() && store.take_local_failure() {
        redirector.link_store.reload_rules().await?;
        redirector.rules.reload_block_lists().await?;
    }
    Ok(())
}

async fn build(redirector: &Redirector) -> Result<(), UpkeepError> {
    let snapshot = redirector.resolver.snapshot.clone();
    let now = redirector.resolver.cache.tick();
    let mut builder = off_thread(move || Builder::begin(&snapshot, now.0)).await?;
    for on in DomainId::all(&redirector.store).await? {
        let mut after = String::new();
        loop {
            let found = lookup::after(redirector.store.read(), on, &after, ADDRESSES_PER_STEP).await?;
            let Some(last) = found.addresses.last() else { break };
            after = DomainId::split(&last.key).1.to_owned();
            builder = off_thread(move || builder.add(Entry::all(&found)).map(|()| builder)).await?;
        }
    }
    Ok(off_thread(|| builder.finish()).await?)
}
