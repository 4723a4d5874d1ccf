//! An import as one change to many links, and taking back the links that it made.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, DatabaseTransaction, EntityTrait, QuerySelect};

use super::record::{self, ActiveModel, Entity, Request};
use super::{Action, BulkChange, Progress, purging};
use crate::access::Permission::WriteLinks;
use crate::domains::LandingChange;
use crate::links::LinkStore;
use crate::links::batch::Batch;
use crate::links::editing::{self, Change};
use crate::links::finding::Selection;
use crate::links::link::Link;
use crate::storage::Store;
use crate::storage::events::{self, json};
use crate::{Actor, BulkChangeId, Error, Result};

pub async fn begin_import(store: &Store, actor: &Actor) -> Result<BulkChangeId> {
    actor.require(WriteLinks)?;
    let request = Request { selection: Selection::These(Vec::new()), action: Action::Import(Vec::new()) };
    // No job carries it on.
    let row = ActiveModel { is_done: Set(true), is_seen: Set(true), ..request.to_row(store, actor, 0) };
    Ok(row.insert(store.write()).await?.id)
}

/// With none, the change is too old to undo, or is no import.
pub async fn find_import(store: &Store, actor: &Actor, id: BulkChangeId) -> Result<Option<BulkChange>> {
    match record::get(store, actor, id).await {
        Ok(change) => Ok(matches!(change.action, Action::Import(_)).then_some(change)),
        Err(Error::NotFound) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Ends an import that someone has begun to undo.
fn require_not_undone(progress: &Progress) -> Result<()> {
    progress.undone_by.map_or(Ok(()), |_| Err(Error::refused("The import has been undone.")))
}

/// Doing it again changes nothing.
pub(super) async fn undo_landings(link_store: &LinkStore, actor: &Actor, id: BulkChangeId) -> Result<()> {
    let import = find_import(&link_store.store, actor, id).await?;
    if let Some(Action::Import(landings)) = import.map(|it| it.action) {
        for landing in landings.into_iter().rev() {
            landing.undo(&link_store.domains, actor).await?;
        }
    }
    Ok(())
}

pub(crate) async fn count_imported(txn: &DatabaseTransaction, id: BulkChangeId, links: u64) -> Result<()> {
    let Some(row) = Entity::find_by_id(id).lock_exclusive().one(txn).await? else { return Ok(()) };
    let (_, mut progress) = row.read()?;
    require_not_undone(&progress)?;
    progress.changed += links;
    (progress.matched, progress.reached) = (progress.changed, progress.changed);
    row.save(txn, &progress, true).await.map(drop)
}

pub(crate) async fn note_imported_landing(
    store: &Store,
    actor: &Actor,
    id: BulkChangeId,
    change: LandingChange,
) -> Result<()> {
    let txn = store.begin().await?;
    let (mut request, progress) = record::hold(&txn, actor, id).await?.read()?;
    require_not_undone(&progress)?;
    if let Action::Import(landings) = &mut request.action {
        landings.push(change);
    }
    ActiveModel { id: Set(id), request: Set(json(&request)), ..Default::default() }.update(&txn).await?;
    Ok(txn.commit().await?)
}

/// Each link comes with the last event that the import left on it. One that has had a visit since goes to the
/// trash, where its statistics are kept.
pub(super) async fn take_back(
    batch: &mut Batch<'_>,
    actor: &Actor,
    made: Vec<(Link, events::Row)>,
    progress: &mut Progress,
) -> Result<()> {
    let mut purged = Vec::new();
    for (link, event) in made {
        let is_visited = link.last_click_at.is_some_and(|at| at >= link.added_at);
        let outcome = if editing::is_edited_since(&event, &link) {
            Err(Error::refused("It has been edited since, and so it stays."))
        } else if is_visited || purging::require_may_purge(actor, &link, batch.now).is_err() {
            editing::apply(batch, actor.author(), link.clone(), &Change::Trash).await.map(drop)
        } else {
            purged.push(link.clone());
            Ok(())
        };
        progress.count(&link, outcome)?;
    }
    if !purged.is_empty() {
        purging::purge(batch, actor, &purged).await?;
    }
    Ok(())
}
