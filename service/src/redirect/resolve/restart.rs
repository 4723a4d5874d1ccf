//! Answering from the snapshot before the database has opened, and going on from it once it has.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use sea_orm::DbErr;

use crate::redirect::Redirector;
use crate::storage::events::Cursor;
use crate::tasks::off_thread;

/// Takes up the links, blocks and domains that this node last knew, and says whether it has them all.
pub(crate) async fn recall(redirector: &Arc<Redirector>) -> bool {
    let snapshot = redirector.resolver.snapshot.clone();
    let Some(instance_id) = off_thread(move || snapshot.open()).await else { return false };
    redirector.link_store.domains.recall(instance_id).is_some()
        && redirector.rules.recall(instance_id).await.is_some()
}

/// Where to follow the events from: where the snapshot stands, unless it is of another database, or of a
/// later state than this one has.
pub(crate) async fn resume(redirector: &Redirector) -> Result<Cursor, DbErr> {
    let Redirector { store, resolver, .. } = redirector;
    if let Some(position) = resolver.snapshot.position()
        && resolver.snapshot.instance_id().as_ref() == store.instance_id.get()
        && position.is_intact(store).await?
    {
        return Ok(position);
    }
    resolver.can_answer.store(false, Relaxed);
    resolver.snapshot.discard();
    resolver.cache.clear();
    Cursor::now(store).await
}
