//! Connections to one database, which may be behind PgBouncer, known to be away, or stood in for.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, ExecResult, IsolationLevel,
    QueryResult, SqliteTransactionMode, Statement, TransactionOptions, TransactionTrait,
};

use super::availability::Availability;

#[derive(Clone)]
pub(crate) struct Pool {
    db: DatabaseConnection,
    /// The driver prepares a statement and runs it in two exchanges, and outside a transaction PgBouncer
    /// can give each to another server connection.
    uses_pgbouncer: bool,
    availability: Option<Availability>,
    /// Answers the queries that this one can't.
    otherwise: Option<Arc<Pool>>,
    renewed: Renewed,
}

/// Connections from before this are closed when their turn comes.
pub(super) type Renewed = Arc<Mutex<Instant>>;

impl Pool {
    pub(super) fn new(db: DatabaseConnection, uses_pgbouncer: bool, renewed: Renewed) -> Self {
        Self { db, uses_pgbouncer, availability: None, otherwise: None, renewed }
    }

    pub(super) fn only_while(self, availability: &Availability) -> Self {
        Self { availability: Some(availability.clone()), ..self }
    }

    pub(super) fn or_else(self, other: &Self) -> Self {
        Self { otherwise: Some(Arc::new(other.clone())), ..self }
    }

    pub fn is_up(&self) -> bool {
        self.availability.as_ref().is_none_or(|availability| availability.0.borrow().is_ok())
    }

    /// On SQLite this takes the write lock at once: a transaction that read first would fail, without
    /// waiting, whenever a command was writing too.
    pub async fn begin(&self) -> Result<DatabaseTransaction, DbErr> {
        let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
        self.while_up(
            self.db.begin_with_options(TransactionOptions { sqlite_transaction_mode, ..Default::default() }),
        )
        .await
    }

    /// A transaction that sees the database as of its first read, and holds up no writer.
    pub async fn snapshot(&self) -> Result<DatabaseTransaction, DbErr> {
        let is_postgres = self.get_database_backend() == DbBackend::Postgres;
        self.db.begin_with_config(is_postgres.then_some(IsolationLevel::RepeatableRead), None).await
    }

    /// The same for a few reads, which are given up when the database goes away.
    pub async fn moment(&self) -> Result<Moment<'_>, DbErr> {
        match (self.while_up(self.snapshot()).await, &self.otherwise) {
            (Err(_), Some(other)) => Ok(Moment { txn: other.snapshot().await?, pool: other }),
            (txn, _) => Ok(Moment { txn: txn?, pool: self }),
        }
    }

    /// A database's settings reach only new connections.
    pub(super) fn renew(&self) {
        *self.renewed.lock() = Instant::now();
    }

    pub(super) async fn close(&self) {
        let _ = self.db.close_by_ref().await;
    }

    async fn while_up<T>(&self, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
        let Some(availability) = &self.availability else { return work.await };
        tokio::select! {
            biased;
            lost = availability.until_lost() => Err(lost),
            outcome = work => outcome,
        }
    }
}

macro_rules! send {
    ($pool:ident.$method:ident($statement:ident)) => {{
        let second_try = $pool.otherwise.as_ref().map(|other| (other, $statement.to_owned()));
        let outcome = $pool.while_up(async {
            if !$pool.uses_pgbouncer {
                return $pool.db.$method($statement).await;
            }
            let txn = $pool.db.begin().await?;
            let answer = txn.$method($statement).await?;
            txn.commit().await.map(|()| answer)
        });
        match (outcome.await, second_try) {
            (Err(_), Some((other, $statement))) => other.$method($statement).await,
            (outcome, _) => outcome,
        }
    }};
}

#[async_trait::async_trait]
impl ConnectionTrait for Pool {
    fn get_database_backend(&self) -> DbBackend {
        self.db.get_database_backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        send!(self.execute_raw(statement))
    }

    /// Its text goes in one exchange.
    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.while_up(self.db.execute_unprepared(sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        send!(self.query_one_raw(statement))
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        send!(self.query_all_raw(statement))
    }
}

/// Reads that all see the database as it was at the first.
pub(crate) struct Moment<'a> {
    txn: DatabaseTransaction,
    pool: &'a Pool,
}

#[async_trait::async_trait]
impl ConnectionTrait for Moment<'_> {
    fn get_database_backend(&self) -> DbBackend {
        self.txn.get_database_backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        self.pool.while_up(self.txn.execute_raw(statement)).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.pool.while_up(self.txn.execute_unprepared(sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        self.pool.while_up(self.txn.query_one_raw(statement)).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        self.pool.while_up(self.txn.query_all_raw(statement)).await
    }
}
