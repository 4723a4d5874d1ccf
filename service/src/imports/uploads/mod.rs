//! Imports through the dashboard. The file waits in the database for its preview to be accepted, and then a
//! job brings it in, on any node and across restarts.

mod entity;
mod job;
mod parts;

use std::fs::File;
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
pub(crate) use job::carry_out;

use super::read::refusal;
use super::rows::Terms;
use super::{Import, Line, Options, Preview, Tally};
use crate::access::Permission::WriteLinks;
use crate::audit::Note;
use crate::jobs::{self, Job};
use crate::{Actor, Download, Error, Pith, Result, Time};

pub const MAX_BYTES: usize = 256 << 20;
const MOST_UNFINISHED: u64 = 5;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub struct Upload {
    pub id: i64,
    pub name: String,
    pub stage: Stage,
    pub preview: Preview,
    pub progress: Progress,
    pub created_at: Time,
}

/// Stored as JSON, so a field is never renamed.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// Until it starts, that of a rehearsal of the first batch.
    pub tally: Tally,
    /// That rehearsal's first lines.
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

pub async fn add(pith: &Pith, actor: &Actor, name: &str, file: File) -> Result<i64> {
    actor.require(WriteLinks)?;
    let unfinished = theirs(actor).filter(Column::Stage.ne(Stage::Ended));
    if unfinished.count(pith.store.read()).await? >= MOST_UNFINISHED {
        return Err(refusal(
            "A workspace can have 5 imports waiting or running. Finish or discard one first.",
        ));
    }
    let import = Import::survey(actor, file).await?;
    if import.preview.rows == 0 {
        return Err(refusal("The file has no rows."));
    }
    let sample = import.run(pith, actor, &Options::default(), true)?.next().await?.unwrap_or_default();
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
        created_at: Set(pith.now()),
    };
    let id = row.insert(pith.store.write()).await?.id;
    parts::save_file(pith, id, import.file).await?;
    ActiveModel { id: Set(id), stage: Set(Stage::Waiting), ..Default::default() }
        .update(pith.store.write())
        .await?;
    Ok(id)
}

fn theirs(actor: &Actor) -> sea_orm::Select<Entity> {
    Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id))
}

/// The newest first.
pub async fn list(pith: &Pith, actor: &Actor) -> Result<Vec<Upload>> {
    actor.require(WriteLinks)?;
    let rows = theirs(actor).order_by_desc(Column::Id).limit(50).all(pith.store.read()).await?;
    Ok(rows.into_iter().map(Upload::read).collect())
}

pub async fn get(pith: &Pith, actor: &Actor, id: i64) -> Result<Upload> {
    actor.require(WriteLinks)?;
    theirs(actor)
        .filter(Column::Id.eq(id))
        .one(pith.store.read())
        .await?
        .map(Upload::read)
        .ok_or(Error::NotFound)
}

/// It runs with the actor's rights. Starting it twice does nothing more.
pub async fn start(pith: &Pith, actor: &Actor, id: i64, options: Options) -> Result<()> {
    let upload = get(pith, actor, id).await?;
    Terms::new(pith, actor, &upload.preview, &options)?;
    let started = ActiveModel {
        account_id: Set(actor.account_id),
        stage: Set(Stage::Running),
        options: Set(json!(options).to_string()),
        progress: Set(json!(Progress::default()).to_string()),
        ..Default::default()
    };
    let txn = pith.store.begin().await?;
    let update = Entity::update_many().set(started).filter(Column::Id.eq(id));
    if update.filter(Column::Stage.eq(Stage::Waiting)).exec(&txn).await?.rows_affected == 1 {
        jobs::enqueue(&txn, pith.now(), [Job::import(id)]).await?;
        Note::here(actor, format!("Began to import “{}”.", upload.name)).record(pith, &txn).await?;
    }
    txn.commit().await?;
    pith.jobs_waiting.notify_one();
    Ok(())
}

/// Stops it if it is running, and forgets its file and its report. Its links stay.
pub async fn discard(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    get(pith, actor, id).await?;
    Entity::delete_by_id(id).exec(pith.store.write()).await?;
    Ok(parts::delete_orphans(pith).await?)
}

/// Of the rows done so far.
pub async fn report(pith: &Pith, actor: &Actor, id: i64) -> Result<Download> {
    get(pith, actor, id).await?;
    Ok(Download {
        file_name: format!("import-{id}.csv"),
        media_type: "text/csv; charset=utf-8",
        chunks: parts::report(pith, id),
    })
}

pub(crate) async fn delete_expired(pith: &Pith) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lt(pith.now().minus(KEPT_FOR)));
    old.filter(Column::Stage.ne(Stage::Running)).exec(pith.store.write()).await?;
    parts::delete_orphans(pith).await
}
