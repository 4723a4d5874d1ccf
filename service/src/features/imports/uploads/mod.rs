//! Imports through the dashboard. The file is uploaded or fetched, and waits in the database for its preview
//! to be accepted. Then a job brings it in, on any node and across restarts.

mod entity;
mod fetching;
mod job;
mod pieces;
mod record;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

pub use entity::import::Stage;
use entity::import::{ActiveModel, Column, Entity, Model};
use entity::piece::Kind;
pub use fetching::{Fetch, Fetched, fetch};
pub(crate) use job::RunImport;
use record::theirs;
pub use record::{Progress, Upload};

use super::read::{Reader, refusal};
use super::terms::Terms;
use super::{Import, Importer, Options, Stray, csv_heading};
use crate::access::Note;
use crate::access::Permission::WriteLinks;
use crate::links::bulk;
use crate::storage::Store;
use crate::storage::events::json;
use crate::storage::jobs::{self, Job};
use crate::{Actor, Download, Error, ImportId, Result};

pub const MAX_BYTES: usize = 256 << 20;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
/// A request makes the preview of so many itself. The job takes over if it is cut off.
const FEW_ROWS: u64 = 5_000;
const OWN_TURN: Duration = Duration::from_secs(10);

/// Whether a large body is worth receiving.
pub fn is_open_to(actor: &Actor) -> bool {
    actor.require(WriteLinks).is_ok()
}

pub async fn add(
    importer: &Arc<Importer>,
    actor: &Actor,
    name: &str,
    file: File,
    options: &Options,
) -> Result<ImportId> {
    actor.require(WriteLinks)?;
    let store = &importer.store;
    record::require_room(store.read(), actor).await?;
    let import = Import::survey(importer, actor, file, options).await?;
    if import.preview.rows == 0 && import.preview.question.is_none() {
        return Err(refusal("The file has no rows."));
    }
    let row = record::insert(store, store.write(), actor, name, options, None).await?;
    pieces::save_file(store, row.id, import.file.clone()).await?;
    let is_quick = import.preview.rows <= FEW_ROWS;
    let txn = store.begin().await?;
    let planning =
        ActiveModel { preview: Set(json(&import.preview)), ..Progress::default().at(Stage::Planning) };
    row.save(&txn, planning).await?;
    hand_to_job(store, txn, RunImport { import: row.id, prepares: true }, is_quick).await?;
    let row = Model { stage: Stage::Planning, ..row };
    if is_quick {
        job::try_out(&row, &import).await?;
    }
    Ok(row.id)
}

async fn hand_to_job(store: &Store, txn: DatabaseTransaction, job: RunImport, is_later: bool) -> Result<()> {
    let job = job.to_queue().after(if is_later { OWN_TURN } else { Duration::ZERO });
    jobs::enqueue(&txn, store.now(), [job]).await?;
    txn.commit().await?;
    store.wake_jobs();
    Ok(())
}

/// The newest first.
pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<Upload>> {
    actor.require(WriteLinks)?;
    let rows = theirs(actor).order_by_desc(Column::Id).limit(50).all(store.read()).await?;
    with_changes(store, actor, rows).await
}

async fn with_changes(store: &Store, actor: &Actor, rows: Vec<Model>) -> Result<Vec<Upload>> {
    let mut uploads = Vec::from_iter(rows.into_iter().map(Upload::read));
    let ids = Vec::from_iter(uploads.iter().filter_map(|upload| upload.progress.change));
    let changes = bulk::get_all(store, actor, ids).await?;
    for upload in &mut uploads {
        upload.change = changes.iter().find(|change| Some(change.id) == upload.progress.change).cloned();
    }
    Ok(uploads)
}

async fn row_of(store: &Store, actor: &Actor, id: ImportId) -> Result<Model> {
    actor.require(WriteLinks)?;
    theirs(actor).filter(Column::Id.eq(id)).one(store.read()).await?.ok_or(Error::NotFound)
}

pub async fn get(store: &Store, actor: &Actor, id: ImportId) -> Result<Upload> {
    let row = row_of(store, actor, id).await?;
    with_changes(store, actor, vec![row]).await?.pop().ok_or(Error::NotFound)
}

/// Starts it if its preview shows what these options would do, and otherwise makes one that does. It runs
/// with the actor's rights, and starting it twice does nothing more. Says whether it has started.
pub async fn submit(
    importer: &Arc<Importer>,
    actor: &Actor,
    id: ImportId,
    options: Options,
    wants_to_start: bool,
) -> Result<bool> {
    let store = &importer.store;
    let row = row_of(store, actor, id).await?;
    let shown = Upload::read(row.clone());
    if !matches!(shown.stage, Stage::Planning | Stage::Waiting) {
        return Ok(matches!(shown.stage, Stage::Running | Stage::Ended));
    }
    Reader::new(&options)?;
    Terms::new(&importer.link_store, actor, &shown.preview, &options)?;
    // A new link comes in whatever its tags and its zone are.
    let Options { tags, zone, .. } = if options.updates { &options } else { &shown.options };
    let is_as_shown = Options { tags: tags.clone(), zone: zone.clone(), ..options.clone() } == shown.options;
    let starts = wants_to_start && is_as_shown && shown.preview.question.is_none();
    let stage = if starts { Stage::Running } else { Stage::Planning };
    let next = Model { account_id: actor.account_id, stage, options: json(&options), ..row.clone() };
    let change = ActiveModel {
        account_id: Set(next.account_id),
        options: Set(next.options.clone()),
        ..Progress::default().at(stage)
    };
    let txn = store.begin().await?;
    // Its dry run may have ended meanwhile.
    let waiting = Model { stage: Stage::Waiting, ..row.clone() };
    if !row.save(&txn, change.clone()).await? && !waiting.save(&txn, change).await? {
        return Ok(starts);
    }
    if starts {
        Note::here(actor, format!("Began to import “{}”.", row.name)).record(store, &txn).await?;
    }
    let is_quick = !starts && shown.preview.rows <= FEW_ROWS && pieces::is_one(&txn, id).await?;
    hand_to_job(store, txn, RunImport { import: id, prepares: !starts }, is_quick).await?;
    if is_quick {
        job::plan(importer, &next).await?;
    }
    Ok(starts)
}

/// One that is running is only stopped, so that it can still be undone. Any other is forgotten with its file
/// and its report, and its links stay. Says whether it was that.
pub async fn discard(store: &Store, actor: &Actor, id: ImportId) -> Result<bool> {
    let row = row_of(store, actor, id).await?;
    let Upload { stage, progress, .. } = Upload::read(row.clone());
    if stage == Stage::Running {
        let stopped = Progress { fault: Some(format!("{} stopped it.", actor.email)), ..progress };
        row.save(store.write(), stopped.at(Stage::Ended)).await?;
        return Ok(false);
    }
    forget(store, id).await?;
    Ok(true)
}

async fn forget(store: &Store, id: ImportId) -> Result<()> {
    Entity::delete_by_id(id).exec(store.write()).await?;
    Ok(pieces::delete_orphans(store).await?)
}

#[derive(Clone, Copy)]
pub enum Listing {
    /// Every row, and what became of it.
    Report,
    Refused,
    Strays,
}

/// Of the rows done so far.
pub async fn download(store: &Arc<Store>, actor: &Actor, id: ImportId, listing: Listing) -> Result<Download> {
    row_of(store, actor, id).await?;
    let (name, kind, heading) = match listing {
        Listing::Report => ("import", Kind::Report, csv_heading()),
        Listing::Refused => ("refused-rows", Kind::Refused, Vec::new()),
        Listing::Strays => ("old-addresses", Kind::Strays, Stray::csv_heading()),
    };
    Ok(Download {
        file_name: format!("{name}-{id}.csv"),
        media_type: "text/csv; charset=utf-8",
        chunks: stream::iter([Ok(heading)]).chain(pieces::read(store, id, kind)).boxed(),
    })
}

pub(crate) async fn delete_expired(store: &Store) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lt(store.now().minus(KEPT_FOR)));
    old.filter(Column::Stage.ne(Stage::Running)).exec(store.write()).await?;
    pieces::delete_orphans(store).await
}
