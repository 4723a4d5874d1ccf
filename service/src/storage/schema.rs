use migrations::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};

use super::connect::Database;
use super::open_error::OpenError;
use super::secondary::TAKE_TURNS;
use super::{Store, shards};
use crate::error;

/// What a command may do to bring the database to this release's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    /// Nothing: it must be there, and up to date.
    Require,
    /// Create it, if there is none.
    Create,
    /// Create or upgrade it.
    Upgrade,
    /// The same, and visit every shard even if the main database is up to date.
    UpgradeEverywhere,
}

impl Store {
    pub(crate) async fn check_schema(&self, schema: Schema) -> Result<(), OpenError> {
        let place = self.database.to_string();
        if schema != Schema::Require {
            self.database.create().map_err(|error| OpenError::Folder(place.clone(), error))?;
        } else if matches!(&self.database, Database::Sqlite(path) if !path.exists()) {
            return Err(OpenError::Missing(place));
        }
        self.probe().await?;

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
            _ if pending == 0 && !(schema == Schema::UpgradeEverywhere && self.is_postgres()) => Ok(()),
            Schema::Require if is_empty => Err(OpenError::Missing(place)),
            Schema::Require | Schema::Create if !is_empty => Err(OpenError::Older(place)),
            _ => self.migrate().await.map_err(|error| OpenError::Unreachable(place, error.to_string())),
        }
    }

    /// Begins a transaction in a database that may not exist yet, and in which nobody else migrates.
    pub(crate) async fn begin_afresh(&self) -> Result<DatabaseTransaction, OpenError> {
        self.database.create().map_err(|error| OpenError::Folder(self.database.to_string(), error))?;
        self.probe().await?;
        self.begin_migrating().await.map_err(|error| self.unreachable(error))
    }

    async fn begin_migrating(&self) -> Result<DatabaseTransaction, DbErr> {
        let txn = self.begin().await?;
        if self.is_postgres() {
            txn.execute_unprepared(TAKE_TURNS).await?;
        }
        Ok(txn)
    }

    pub(crate) fn name(&self) -> String {
        self.database.to_string()
    }

    /// All or nothing, and once, however many processes start together.
    async fn migrate(&self) -> Result<(), shards::ShardError> {
        let txn = self.begin_migrating().await?;
        if self.is_postgres() {
            shards::migrate(&txn).await?;
        } else {
            Migrator::up(&txn, None).await?;
        }
        Ok(txn.commit().await?)
    }

    async fn probe(&self) -> Result<(), OpenError> {
        self.database.probe().await.map_err(|error| OpenError::Unreachable(self.name(), error.to_string()))
    }

    pub(crate) fn unreachable(&self, cause: DbErr) -> OpenError {
        OpenError::Unreachable(self.database.to_string(), error::reason(&cause))
    }
}
