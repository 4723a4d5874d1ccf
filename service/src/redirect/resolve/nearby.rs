//! The places that can answer a miss before the primary is asked: the region's shard, Valkey, a replica.
//!
//! Each is believed only for a live link under its exact spelling. So none can cause a 404 or a 410, and
//! only an edit of that very link can make its answer wrong.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::counters::Source;
use super::target::Target;
use crate::links::lookup;
use crate::redirect::Redirector;
use crate::storage::shards::Keys;
use crate::storage::{Pool, Store};
use crate::{LinkId, Time};

/// With a replica's lag, this stays well inside the time that edits are remembered.
const SHARED_FOR: Duration = Duration::from_mins(5);
/// It leaves the primary time to answer instead.
const LONGEST_WAIT: Duration = Duration::from_millis(400);

/// A plain link in Valkey. One with controls isn't put there, since they can hold a password's hash.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// It has every edit from before this.
    as_of: Time,
    link_id: LinkId,
    host: String,
    destination: String,
}

/// A shard has each write before the centre does, so it is never behind.
pub(super) async fn in_region(redirector: &Redirector, asked: &str) -> Option<Target> {
    let (shard, keys) = redirector.store.local_shard(asked)?;
    ask(&shard, keys, asked).await.inspect(|_| redirector.resolver.count(Source::Region))
}

pub(super) async fn in_a_copy(redirector: &Redirector, asked: &str) -> Option<Target> {
    let resolver = &redirector.resolver;
    let now = redirector.store.now();
    if let Some(Entry { as_of, link_id, host, destination }) = redirector.store.shared(|| name(asked)).await
        && redirector.store.now().since(as_of) < SHARED_FOR
        && host.len() + destination.len() <= 2 * domain::Destination::MAX_BYTES
    {
        if !resolver.edits.is_settled(link_id, now) {
            // A replica would be doubted too.
            return None;
        }
        resolver.count(Source::Valkey);
        return Some(Target::live(link_id, asked, &host, &destination));
    }
    let (replica, as_of) = redirector.store.replica(now)?;
    let target = ask(replica, redirector.store.reachable(), asked)
        .await
        .filter(|target| resolver.edits.is_settled(target.link_id, now))?;
    resolver.count(Source::Replica);
    share(&redirector.store, &target, as_of);
    Some(target)
}

pub(super) fn share(store: &Store, target: &Target, as_of: Time) {
    if store.has_copies() && target.gone.is_none() && target.gate().is_none() {
        let host = target.host().into();
        let destination = target.destination().into();
        store.share(
            || name(target.key()),
            &Entry { as_of, link_id: target.link_id, host, destination },
            SHARED_FOR,
        );
    }
}

async fn ask(db: &Pool, reachable: Keys, asked: &str) -> Option<Target> {
    let found = timeout(LONGEST_WAIT, lookup::exact(db, reachable, asked)).await.ok()?.ok()?;
    Target::only(found).filter(|target| target.gone.is_none())
}

fn name(spelling: &str) -> String {
    format!("address:{spelling}")
}
