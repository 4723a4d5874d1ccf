//! A shard commits before the centre, so a batch that fails can leave its edits on some shards, with no
//! events. Each batch therefore notes its links' rows first, and the next try begins by putting them back.

use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};
use serde::{Deserialize, Serialize};

use super::Progress;
use super::record::Model;
use crate::links::LinkStore;
use crate::links::batch::Batch;
use crate::links::link::Link;
use crate::links::tables::are_spread;
use crate::links::tables::entity::url;
use crate::{LinkId, Result, Time};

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
    change.save(store.write(), &noted, false).await
}

/// Gives the change with no batch half done, or `None` if someone else has taken it further.
pub(super) async fn take_back(link_store: &LinkStore, change: &Model) -> Result<Option<Model>> {
    let (_, mut progress) = change.read()?;
    let Some(Before { at, rows }) = progress.before.take() else { return Ok(Some(change.clone())) };
    // This waits for a batch that is only slow.
    let batch = Batch::begin(link_store, [change.workspace_id]).await?;
    let Some(saved) = change.save(&batch.txn, &progress, false).await? else { return Ok(None) };
    for row in rows {
        let edited = url::Entity::update_many().filter(LinkId::rows(&[row.id]));
        let mut row = row.into_active_model().reset_all();
        row.not_set(url::Column::Id);
        row.not_set(url::Column::Shard);
        edited.filter(url::Column::UpdatedAt.eq(at)).set(row).exec(&batch.txn).await?;
    }
    batch.commit().await?;
    Ok(Some(saved))
}
