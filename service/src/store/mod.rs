//! The one place that knows which databases there are, and how each is opened and upgraded.

mod connect;
mod lists;
mod schema;

use sea_orm::{DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, SqliteTransactionMode};
use sea_orm::{TransactionOptions, TransactionTrait};

pub use connect::Database;
pub(crate) use lists::{among, delete_in_turns, with_rows};
pub use schema::{OpenError, Schema};

pub(crate) struct Store {
    database: Database,
    writer: DatabaseConnection,
    reader: DatabaseConnection,
    resolver: DatabaseConnection,
    statistics: DatabaseConnection,
}

impl Store {
    pub fn read(&self) -> &DatabaseConnection {
        &self.reader
    }

    /// For the reads that redirects depend on, which mustn't wait behind a slow list.
    pub fn resolving(&self) -> &DatabaseConnection {
        &self.resolver
    }

    /// For reading statistics, which can take long enough to keep a list waiting.
    pub fn statistics(&self) -> &DatabaseConnection {
        &self.statistics
    }

    /// For a write that is a single statement.
    pub fn write(&self) -> &DatabaseConnection {
        &self.writer
    }

    /// On SQLite this takes the write lock at once: a transaction that read first would fail, without
    /// waiting, whenever a command was writing too.
    pub async fn begin(&self) -> Result<DatabaseTransaction, DbErr> {
        let mode = Some(SqliteTransactionMode::Immediate);
        self.writer
            .begin_with_options(TransactionOptions { sqlite_transaction_mode: mode, ..Default::default() })
            .await
    }

    pub fn backend(&self) -> DbBackend {
        self.writer.get_database_backend()
    }

    pub fn is_postgres(&self) -> bool {
        self.backend() == DbBackend::Postgres
    }

    /// Lets SQLite fold its write-ahead log into the database file.
    pub async fn close(&self) {
        for pool in [&self.statistics, &self.resolver, &self.reader, &self.writer] {
            let _ = pool.close_by_ref().await;
        }
    }
}
