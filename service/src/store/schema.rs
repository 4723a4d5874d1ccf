use migrations::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DbErr};

use super::{Database, Store};

/// What a command may do to bring the database to this release's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    /// Nothing: it must be there, and up to date.
    Require,
    /// Create it, if there is none.
    Create,
    /// Create or upgrade it.
    Upgrade,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("DATABASE_URL must look like postgres://user:password@host/database or sqlite://path/to/file")]
    BadUrl,
    #[error("there is no Pith database at {0}; run `pith serve` or `pith migrate` to create one")]
    Missing(String),
    #[error("the database at {0} is from an older release; run `pith migrate` to upgrade it")]
    Older(String),
    #[error("the database at {0} is from a newer release of Pith, so it was left untouched")]
    Newer(String),
    #[error("can't use the database at {0}: {1}")]
    Unreachable(String, String),
    #[error("can't use the data folder {0}: {1}")]
    Folder(String, std::io::Error),
    #[error("another Pith server is using the data folder {0}; give each server its own PITH_DATA_DIR")]
    FolderInUse(String),
}

impl Store {
    pub async fn check_schema(&self, schema: Schema) -> Result<(), OpenError> {
        let place = self.database.to_string();
        if schema != Schema::Require {
            self.database.create().map_err(|error| OpenError::Folder(place.clone(), error))?;
        } else if matches!(&self.database, Database::Sqlite(path) if !path.exists()) {
            return Err(OpenError::Missing(place));
        }
        self.probe().await.map_err(|error| self.unreachable(error))?;

        let pending = match Migrator::get_pending_migrations_read_only(&self.writer).await {
            Ok(pending) => pending.len(),
            // The migrator has no error of its own for an applied migration that it doesn't know.
            Err(DbErr::Custom(message)) if message.contains("is missing") => {
                return Err(OpenError::Newer(place));
            }
            Err(error) => return Err(self.unreachable(error)),
        };
        let is_empty = pending == Migrator::migrations().len();
        match schema {
            _ if pending == 0 => Ok(()),
            Schema::Require if is_empty => Err(OpenError::Missing(place)),
            Schema::Require | Schema::Create if !is_empty => Err(OpenError::Older(place)),
            _ => self.migrate().await.map_err(|error| self.unreachable(error)),
        }
    }

    /// All or nothing, and once, however many processes start together.
    async fn migrate(&self) -> Result<(), DbErr> {
        let txn = self.begin().await?;
        if self.is_postgres() {
            txn.execute_unprepared("SELECT pg_advisory_xact_lock(hashtext('pith migrations'))").await?;
        }
        Migrator::up(&txn, None).await?;
        txn.commit().await
    }

    pub fn unreachable(&self, cause: impl ToString) -> OpenError {
        OpenError::Unreachable(self.database.to_string(), cause.to_string())
    }
}
