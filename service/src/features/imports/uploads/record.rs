//! What is stored of an import.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter, Select,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::entity::import::{ActiveModel, Column, Entity, Model, Stage};
use super::fetching::{Fetched, Source};
use crate::features::imports::read::refusal;
use crate::features::imports::{Line, OldServer, Options, Preview, ProofCounts, RowCounts};
use crate::links::bulk::BulkChange;
use crate::storage::Store;
use crate::storage::events::json;
use crate::{Actor, BulkChangeId, ImportId, Result, Time};

const MOST_UNFINISHED: u64 = 5;

pub struct Upload {
    pub id: ImportId,
    pub name: String,
    pub stage: Stage,
    pub preview: Preview,
    pub options: Options,
    pub progress: Progress,
    /// What it did to the links, from its start until it is too old to undo.
    pub change: Option<BulkChange>,
    /// If it is straight from an old server.
    pub source: Option<(OldServer, Fetched)>,
    pub created_at: Time,
    /// It changes whenever the rest does, but for `change`.
    pub version: String,
}

/// Stored as JSON, so a field is never renamed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Until it starts, that of its dry run.
    pub tally: RowCounts,
    /// That dry run's first lines.
    pub sample: Vec<Line>,
    /// Why it stopped.
    pub fault: Option<String>,
    /// By this it is undone.
    pub change: Option<BulkChangeId>,
    pub proof: Option<ProofCounts>,
    /// It has no downloads here.
    pub is_by_command: bool,
}

pub(super) fn stored<T: DeserializeOwned>(json: &str) -> Result<T, DbErr> {
    serde_json::from_str(json).map_err(|error| DbErr::Json(error.to_string()))
}

impl Upload {
    pub fn is_undone(&self) -> bool {
        self.change.as_ref().is_some_and(|change| change.progress.undone_by.is_some())
    }

    /// One that can't be read is shown as stopped, and can be discarded.
    pub(super) fn read(row: Model) -> Self {
        let whole = (row.stage as u8, &row.options, &row.progress, &row.source);
        let version = format!("{:08x}", crc32fast::hash(json(&whole).as_bytes()));
        let source = row.source.as_deref().and_then(|json| stored::<Source>(json).ok());
        let (stage, preview, options, progress) =
            match (stored(&row.preview), stored(&row.options), stored(&row.progress)) {
                (Ok(preview), Ok(options), Ok(progress)) => (row.stage, preview, options, progress),
                _ => {
                    let fault = Some("Its record is damaged. Discard it, and upload the file again.".into());
                    (
                        Stage::Ended,
                        Preview::default(),
                        Options::default(),
                        Progress { fault, ..Progress::default() },
                    )
                }
            };
        let source = source.map(|source| (source.server.clone(), source.fetched()));
        let Model { id, name, created_at, .. } = row;
        Self { id, name, stage, preview, options, progress, change: None, source, created_at, version }
    }
}

pub(super) fn theirs(actor: &Actor) -> Select<Entity> {
    Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id))
}

pub(super) async fn require_room(db: &impl ConnectionTrait, actor: &Actor) -> Result<()> {
    match theirs(actor).filter(Column::Stage.ne(Stage::Ended)).count(db).await? < MOST_UNFINISHED {
        true => Ok(()),
        false => {
            Err(refusal("A workspace can have 5 imports waiting or running. Finish or discard one first."))
        }
    }
}

pub(super) async fn insert(
    store: &Store,
    db: &impl ConnectionTrait,
    actor: &Actor,
    name: &str,
    options: &Options,
    source: Option<&Source>,
) -> Result<Model, DbErr> {
    let name = domain::Title::fitted(name).map_or("Unnamed".into(), |name| format!("{:.100}", name.as_str()));
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(actor.workspace_id),
        account_id: Set(actor.account_id),
        name: Set(name),
        stage: Set(if source.is_some() { Stage::Fetching } else { Stage::Arriving }),
        preview: Set(json(&Preview::default())),
        options: Set(json(options)),
        progress: Set(json(&Progress::default())),
        created_at: Set(store.now()),
        source: Set(source.map(json)),
    };
    row.insert(db).await
}

impl Model {
    /// False if it has been discarded, or has gone on to another stage, other options or another page.
    pub(super) async fn save(&self, db: &impl ConnectionTrait, change: ActiveModel) -> Result<bool, DbErr> {
        let source = self.source.as_ref().map_or(Column::Source.is_null(), |it| Column::Source.eq(it));
        let update = Entity::update_many().set(change).filter(Column::Id.eq(self.id)).filter(source);
        let update = update.filter(Column::Stage.eq(self.stage)).filter(Column::Options.eq(&self.options));
        Ok(update.exec(db).await?.rows_affected == 1)
    }
}

impl Progress {
    pub(super) fn at(&self, stage: Stage) -> ActiveModel {
        ActiveModel { stage: Set(stage), progress: Set(json(self)), ..Default::default() }
    }
}
