//! A shard commits before the centre, so a batch that fails can leave its edits on some shards, with no
//! events. Each batch therefore notes its links' rows first, and the next try begins by putting them back.

use serde::{Deserialize, Serialize};

use super::Progress;
use super::record::Model;
use crate::links::LinkStore;
use crate::links::batch::Batch;
use crate::links::link::Link;
use crate::links::tables::entity::url;
use crate::links::tables::{are_spread, put_back};
use crate::{Result, Time};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Before {
    /// The batch's time, which the rows that it changed have as their `updated_at`.
    at: Time,
    rows: Vec<url::Model>,
}

/// Commits apart from the batch, whose own progress then replaces the note. Gives `None` if someone else has
/// taken the change further.
pub(super) async fn prepare(batch: &Batch<'_>, change: &Model, links: &[Link]) -> Result<Option<Model>> {
    let store = &batch.link_store.store;
    if !are_spread(store) {
        return Ok(Some(change.clone()));
    }
    let rows = links.iter().filter(|link| !link.is_damaged()).map(Link::row).collect();
    let noted = Progress { before: Some(Before { at: batch.now, rows }), ..change.read()?.1 };
    change.save(store.write_apart(), &noted, false).await
}

/// Gives the change with no batch half done, or `None` if someone else has taken it further.
pub(super) async fn take_back(link_store: &LinkStore, change: &Model) -> Result<Option<Model>> {
    let (_, mut progress) = change.read()?;
    let Some(Before { at, rows }) = progress.before.take() else { return Ok(Some(change.clone())) };
    // This waits for a batch that is only slow.
    let mut batch = Batch::begin(link_store, [change.workspace_id]).await?;
    let Some(saved) = change.save(&batch.txn, &progress, change.is_done).await? else { return Ok(None) };
    let mut restored = Vec::new();
    for row in rows {
        let id = row.id;
        if put_back(&batch.txn, row, at).await? {
            restored.push(id);
        }
    }
    // A node may have read one of them meanwhile, and learns from these events to read it again.
    for link in Link::load(&batch.txn, &restored).await? {
        batch.update(Some(change.account_id), &link, &mut link.clone()).await?;
    }
    batch.commit().await?;
    Ok(Some(saved))
}
