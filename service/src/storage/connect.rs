use std::fmt;
use std::fs::{DirBuilder, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use sea_orm::sqlx::pool::PoolOptions;
use sea_orm::sqlx::postgres::PgConnectOptions;
use sea_orm::sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sea_orm::sqlx::{self, ConnectOptions, Connection};
use sea_orm::{SqlxPostgresConnector, SqlxSqliteConnector};

use super::open_error::OpenError;
use super::pool::{Pool, Renewed};

/// How long to wait for a connection, and on SQLite for another process's lock.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Where the data lives. It prints without its password.
#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Database {
    pub fn in_folder(data_dir: &Path) -> Self {
        Self::Sqlite(data_dir.join("pith.db"))
    }

    /// Makes an empty SQLite file that only its owner can read. PostgreSQL's operator makes its database.
    pub(super) fn create(&self) -> std::io::Result<()> {
        if let Self::Sqlite(path) = self
            && !path.exists()
        {
            DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(Path::new("")))?;
            OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
        }
        Ok(())
    }
}

impl FromStr for Database {
    type Err = OpenError;

    fn from_str(url: &str) -> Result<Self, OpenError> {
        let database = match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => {
                url.parse().ok().map(|options| Self::Postgres(Box::new(options)))
            }
            Some(("sqlite", _)) if !url.contains(":memory:") => url
                .parse()
                .ok()
                .map(|options: SqliteConnectOptions| Self::Sqlite(options.get_filename().into())),
            _ => None,
        };
        database.ok_or(OpenError::BadUrl)
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => std::path::absolute(path).as_ref().unwrap_or(path).display().fmt(f),
            Self::Postgres(at) => {
                write!(
                    f,
                    "postgres://{}:{}/{}",
                    at.get_host(),
                    at.get_port(),
                    at.get_database().unwrap_or_default()
                )
            }
        }
    }
}

impl Database {
    /// Connects on first use, so that a server can start while its database is away.
    pub(super) fn pool(&self, size: u32, uses_pgbouncer: bool) -> Pool {
        let renewed = Renewed::new(Instant::now().into());
        let db = match self {
            Self::Sqlite(path) => {
                let options = sqlite(path).pragma("query_only", "ON");
                SqlxSqliteConnector::from_sqlx_sqlite_pool(pool(size, &renewed).connect_lazy_with(options))
            }
            Self::Postgres(options) => {
                // sqlx waits for ever on a connection whose query was abandoned, and so would lose its place.
                let pool = pool(size, &renewed).after_release(|connection, _| Box::pin(is_alive(connection)));
                let options = postgres(options);
                let options = if uses_pgbouncer { options.statement_cache_capacity(0) } else { options };
                SqlxPostgresConnector::from_sqlx_postgres_pool(pool.connect_lazy_with(options))
            }
        };
        Pool::new(db, uses_pgbouncer, renewed)
    }

    pub(crate) fn writer(&self, uses_pgbouncer: bool) -> Pool {
        let Self::Sqlite(path) = self else { return self.pool(6, uses_pgbouncer) };
        // Each link touches a page of several indexes. Room for 16 MB of them, in memory and in the log
        // between checkpoints, saves reading and copying the same ones over and over.
        let options = sqlite(path)
            .pragma("cache_size", "-16000")
            .pragma("wal_autocheckpoint", "4000")
            // The log grows while a backup or an import runs, and would otherwise stay that large.
            .pragma("journal_size_limit", "67108864")
            .pragma("temp_store", "MEMORY");
        let renewed = Renewed::new(Instant::now().into());
        Pool::new(
            SqlxSqliteConnector::from_sqlx_sqlite_pool(pool(1, &renewed).connect_lazy_with(options)),
            false,
            renewed,
        )
    }

    /// Why it can't be reached. A pool only says that it gave up waiting.
    pub(super) async fn probe(&self) -> Result<(), sqlx::Error> {
        match self {
            Self::Postgres(options) => in_time(postgres(options).connect()).await?.close().await,
            Self::Sqlite(path) => {
                // Of two processes that put a new file in WAL mode at once, SQLite refuses one without
                // waiting.
                for _ in 0..5 {
                    match sqlite(path).connect().await {
                        Ok(connection) => return connection.close().await,
                        Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                    }
                }
                Ok(())
            }
        }
    }
}

fn sqlite(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(LONGEST_WAIT)
        .disable_statement_logging()
}

/// PgBouncer refuses a connection that sets the digits of floats, and we store none.
fn postgres(options: &PgConnectOptions) -> PgConnectOptions {
    options.clone().application_name("pith").extra_float_digits(None).disable_statement_logging()
}

fn pool<D: sqlx::Database>(size: u32, renewed: &Renewed) -> PoolOptions<D> {
    let renewed = renewed.clone();
    let pool = PoolOptions::<D>::new()
        .max_connections(size)
        .acquire_timeout(LONGEST_WAIT)
        .test_before_acquire(false);
    // A connection in steady use needs no round trip to prove that it is alive.
    pool.before_acquire(move |connection, seen| {
        let is_current = seen.age <= renewed.lock().elapsed();
        Box::pin(async move {
            Ok(is_current && (seen.idle_for < Duration::from_secs(1) || is_alive(connection).await?))
        })
    })
}

/// An error makes the pool drop the connection without waiting to say goodbye.
async fn is_alive(connection: &mut impl Connection) -> Result<bool, sqlx::Error> {
    in_time(connection.ping()).await.map(|()| true)
}

async fn in_time<T>(work: impl Future<Output = Result<T, sqlx::Error>>) -> Result<T, sqlx::Error> {
    tokio::time::timeout(LONGEST_WAIT, work).await.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))?
}
