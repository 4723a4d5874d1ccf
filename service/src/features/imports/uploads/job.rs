use std::sync::Arc;

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::entity::import::{ActiveModel, Column, Entity, Model, Stage};
use super::{Progress, parts, stored};
use crate::features::imports::Importer;
use crate::features::imports::survey::Import;
use crate::identity::accounts;
use crate::storage::jobs::{Job, Outcome, Priority};
use crate::{Code, ImportId, Result};

/// After a crash it goes on from the last batch that it reported. The one after may then be "already here".
pub(crate) async fn carry_out(importer: &Arc<Importer>, id: ImportId) -> Result<()> {
    let running = Entity::find_by_id(id).filter(Column::Stage.eq(Stage::Running));
    let Some(row) = running.one(importer.store.read()).await? else { return Ok(()) };
    let mut progress: Progress = stored(&row.progress)?;
    match bring_in(importer, &row, &mut progress).await {
        Err(outage) if outage.code() == Code::Unavailable => return Err(outage),
        Err(failure) if failure.is_failure() => {
            tracing::error!(import = id.0, cause = crate::in_one_line(&failure), "an import failed");
            progress.fault = Some(failure.to_string());
        }
        outcome => progress.fault = outcome.err().map(|fault| fault.to_string()),
    }
    save(importer.store.write(), id, Stage::Ended, &progress).await?;
    Ok(parts::delete_orphans(&importer.store).await?)
}

async fn bring_in(importer: &Arc<Importer>, row: &Model, progress: &mut Progress) -> Result<()> {
    let actor = || accounts::actor_for_job(&importer.link_store.identity, row.account_id, row.workspace_id);
    // The row keeps only the preview. The addresses that new codes must avoid come from reading the file
    // again.
    let import = Import::survey(&actor().await?, parts::load_file(&importer.store, row.id).await?).await?;
    let mut run =
        import.run_from(progress.tally.rows(), importer, &actor().await?, &stored(&row.options)?, false)?;
    while let Some(lines) = run.next().await? {
        progress.tally.add(&lines);
        let txn = importer.store.begin().await?;
        if !save(&txn, row.id, Stage::Running, progress).await? {
            break;
        }
        parts::add_to_report(&txn, row.id, &lines).await?;
        txn.commit().await?;
        run.actor = actor().await?;
    }
    Ok(())
}

/// False if the import has been discarded.
async fn save(
    db: &impl ConnectionTrait,
    id: ImportId,
    stage: Stage,
    progress: &Progress,
) -> Result<bool, DbErr> {
    let row = ActiveModel {
        stage: Set(stage),
        progress: Set(serde_json::json!(progress).to_string()),
        ..Default::default()
    };
    Ok(Entity::update_many().set(row).filter(Column::Id.eq(id)).exec(db).await?.rows_affected == 1)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RunImport {
    pub import: ImportId,
}

impl Job for RunImport {
    const NAME: &str = "import";
    const ABOUT: &str = "Importing a file";
    const LANE: &str = "imports";
    const PRIORITY: Priority = Priority::Normal;

    type Context = Importer;

    async fn run(self, importer: &Arc<Importer>, _: i16) -> Result<Outcome> {
        carry_out(importer, self.import).await?;
        Ok(Outcome::Done)
    }
}
