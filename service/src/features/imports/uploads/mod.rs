//! Imports through the dashboard. The file waits in the database for its preview to be accepted, and then a
//! job brings it in, on any node and across restarts.

mod entity;
mod job;
mod parts;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use entity::import::Stage;
use entity::import::{ActiveModel, Column, Entity, Model};
pub(crate) use job::RunImport;

use super::read::refusal;
use super::report::{Line, RowCounts};
use super::rows::Terms;
use super::survey::{Import, Preview};
use super::{Importer, Options};
use crate::access::Note;
use crate::access::Permission::WriteLinks;
use crate::links::LinkStore;
use crate::storage::Store;
use crate::storage::jobs::{self, Job};
use crate::{Actor, Download, Error, ImportId, Result, Time};

pub const MAX_BYTES: usize = 256 << 20;
const MOST_UNFINISHED: u64 = 5;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub struct Upload {
    pub id: ImportId,
    pub name: String,
    pub stage: Stage,
    pub preview: Preview,
    pub progress: Progress,
    pub created_at: Time,
}

/// Stored as JSON, so a field is never renamed.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// Until it starts, that of a dry run of the first batch.
    pub tally: RowCounts,
    /// That dry run's first lines.
    pub sample: Vec<Line>,
    /// Why it stopped.
    pub fault: Option<String>,
}

fn stored<T: DeserializeOwned>(json: &str) -> Result<T, DbErr> {
    serde_json::from_str(json).map_err(|error| DbErr::Json(error.to_string()))
}

impl Upload {
    /// One that can't be read is shown as stopped, and can be discarded.
    fn read(row: Model) -> Self {
        let Model { id, name, stage, created_at, .. } = row;
        let (stage, preview, progress) = match (stored(&row.preview), stored(&row.progress)) {
            (Ok(preview), Ok(progress)) => (stage, preview, progress),
            _ => {
                let fault = Some("Its record is damaged. Discard it, and upload the file again.".into());
                (Stage::Ended, Preview::default(), Progress { fault, ..Progress::default() })
            }
        };
        Self { id, name, stage, created_at, preview, progress }
    }
}

/// Whether a large body is worth receiving.
pub fn is_open_to(actor: &Actor) -> bool {
    actor.require(WriteLinks).is_ok()
}

pub async fn add(importer: &Arc<Importer>, actor: &Actor, name: &str, file: File) -> Result<ImportId> {
    actor.require(WriteLinks)?;
    let unfinished = theirs(actor).filter(Column::Stage.ne(Stage::Ended));
    if unfinished.count(importer.store.read()).await? >= MOST_UNFINISHED {
        return Err(refusal(
            "A workspace can have 5 imports waiting or running. Finish or discard one first.",
        ));
    }
    let import = Import::survey(actor, file).await?;
    if import.preview.rows == 0 {
        return Err(refusal("The file has no rows."));
    }
    let sample = import.run(importer, actor, &Options::default(), true)?.next().await?.unwrap_or_default();
    let mut progress = Progress { sample, ..Progress::default() };
    progress.tally.add(&progress.sample);
    progress.sample.truncate(5);
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(actor.workspace_id),
        account_id: Set(actor.account_id),
        name: Set(
            domain::Title::fitted(name).map_or("Unnamed".into(), |name| format!("{:.100}", name.as_str()))
        ),
        stage: Set(Stage::Arriving),
        preview: Set(json!(import.preview).to_string()),
        options: Set(String::new()),
        progress: Set(json!(progress).to_string()),
        created_at: Set(importer.store.now()),
    };
    let id = row.insert(importer.store.write()).await?.id;
    parts::save_file(&importer.store, id, import.file).await?;
    ActiveModel { id: Set(id), stage: Set(Stage::Waiting), ..Default::default() }
        .update(importer.store.write())
        .await?;
    Ok(id)
}

fn theirs(actor: &Actor) -> sea_orm::Select<Entity> {
    Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id))
}

/// The newest first.
pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<Upload>> {
    actor.require(WriteLinks)?;
    let rows = theirs(actor).order_by_desc(Column::Id).limit(50).all(store.read()).await?;
    Ok(rows.into_iter().map(Upload::read).collect())
}

pub async fn get(store: &Store, actor: &Actor, id: ImportId) -> Result<Upload> {
    actor.require(WriteLinks)?;
    theirs(actor).filter(Column::Id.eq(id)).one(store.read()).await?.map(Upload::read).ok_or(Error::NotFound)
}

/// It runs with the actor's rights. Starting it twice does nothing more.
pub async fn start(link_store: &Arc<LinkStore>, actor: &Actor, id: ImportId, options: Options) -> Result<()> {
    let upload = get(&link_store.store, actor, id).await?;
    Terms::new(link_store, actor, &upload.preview, &options)?;
    let started = ActiveModel {
        account_id: Set(actor.account_id),
        stage: Set(Stage::Running),
        options: Set(json!(options).to_string()),
        progress: Set(json!(Progress::default()).to_string()),
        ..Default::default()
    };
    let txn = link_store.store.begin().await?;
    let update = Entity::update_many().set(started).filter(Column::Id.eq(id));
    if update.filter(Column::Stage.eq(Stage::Waiting)).exec(&txn).await?.rows_affected == 1 {
        jobs::enqueue(&txn, link_store.store.now(), [RunImport { import: id }.to_queue()]).await?;
        Note::here(actor, format!("Began to import “{}”.", upload.name))
            .record(&link_store.store, &txn)
            .await?;
    }
    txn.commit().await?;
    link_store.store.wake_jobs();
    Ok(())
}

/// Stops it if it is running, and forgets its file and its report. Its links stay.
pub async fn discard(store: &Store, actor: &Actor, id: ImportId) -> Result<()> {
    get(store, actor, id).await?;
    Entity::delete_by_id(id).exec(store.write()).await?;
    Ok(parts::delete_orphans(store).await?)
}

/// Of the rows done so far.
pub async fn report(store: &Arc<Store>, actor: &Actor, id: ImportId) -> Result<Download> {
    get(store, actor, id).await?;
    Ok(Download {
        file_name: format!("import-{id}.csv"),
        media_type: "text/csv; charset=utf-8",
        chunks: parts::report(store, id),
    })
}

pub(crate) async fn delete_expired(store: &Store) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lt(store.now().minus(KEPT_FOR)));
    old.filter(Column::Stage.ne(Stage::Running)).exec(store.write()).await?;
    parts::delete_orphans(store).await
}
