use super::Install;
use std::path::PathBuf;

use sea_orm::{ConnectionTrait, Database, DatabaseConnection, Statement};
use tempfile::TempDir;
use tokio::sync::OnceCell;

pub fn postgres_server() -> Option<String> {
    std::env::var("PITH_TEST_POSTGRES").ok()
}

static TEMPLATE: OnceCell<Template> = OnceCell::const_new();

enum Template {
    Sqlite(Vec<u8>),
    Postgres { server: String, name: String },
}

impl Template {
    async fn make() -> Self {
        let install = Install::empty().await;
        install.run("migrate").await.unwrap();
        let database = &install.database;
        match postgres_server() {
            Some(server) => Self::Postgres { server, name: database.url.rsplit('/').next().unwrap().into() },
            None => {
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)").await;
                Self::Sqlite(std::fs::read(database.data_dir().join("pith.db")).unwrap())
            }
        }
    }
}

/// A database, and a data folder to go with it.
pub struct TestDatabase {
    pub url: String,
    folder: TempDir,
    /// Tests ask again and again while they wait, and PostgreSQL starts a process for each connection.
    reader: OnceCell<DatabaseConnection>,
}

impl TestDatabase {
    pub async fn new() -> Self {
        match postgres_server() {
            Some(server) => Self::postgres(&server, "template1").await,
            None => Self::sqlite(),
        }
    }

    /// One that has the schema already. Copying that is quicker than running the migrations.
    pub async fn migrated() -> Self {
        let template = TEMPLATE.get_or_init(Template::make).await;
        match template {
            Template::Postgres { server, name } => Self::postgres(server, name).await,
            Template::Sqlite(bytes) => {
                let database = Self::sqlite();
                std::fs::create_dir(database.data_dir()).unwrap();
                std::fs::write(database.data_dir().join("pith.db"), bytes).unwrap();
                database
            }
        }
    }

    async fn postgres(server: &str, template: &str) -> Self {
        let name = format!("test_{:x}", rand::random::<u64>());
        Database::connect(server)
            .await
            .unwrap()
            .execute_unprepared(&format!("CREATE DATABASE {name} TEMPLATE {template}"))
            .await
            .unwrap();
        Self::at(&format!("{}/{name}", server.rsplit_once('/').unwrap().0))
    }

    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            url: format!("sqlite://{}/data/pith.db", folder.path().display()),
            folder,
            reader: OnceCell::new(),
        }
    }

    /// One that exists.
    pub fn at(url: &str) -> Self {
        Self { url: url.into(), folder: tempfile::tempdir().unwrap(), reader: OnceCell::new() }
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub async fn connect(&self) -> DatabaseConnection {
        Database::connect(&self.url).await.unwrap()
    }

    pub async fn execute(&self, sql: &str) {
        self.connect().await.execute_unprepared(sql).await.unwrap();
    }

    pub async fn column<T: sea_orm::TryGetable>(&self, sql: &str) -> Vec<T> {
        // SQLite's file may have been replaced since the last time.
        let db = match self.url.starts_with("sqlite") {
            true => &self.connect().await,
            false => self.reader.get_or_init(|| self.connect()).await,
        };
        let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), sql)).await.unwrap();
        rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    /// The single visits in the blocks that meet a condition.
    pub async fn visits_where(&self, which: &str) -> i64 {
        let sum = format!("SELECT CAST(coalesce(sum(visits), 0) AS BIGINT) FROM visit_block WHERE {which}");
        self.column(&sum).await[0]
    }

    pub async fn visits(&self) -> i64 {
        self.visits_where("true").await
    }

    /// Makes a job due, which a running server takes up within a second.
    pub async fn hurry(&self, task: &str) {
        self.execute(&format!("UPDATE job SET run_at = 0 WHERE task LIKE '%{task}%' AND node IS NULL")).await;
    }

    /// Has a server fold every visit into the summaries.
    pub async fn merge(&self) {
        let busy = "job WHERE task LIKE '%merge_visits%' AND (run_at = 0 OR node IS NOT NULL)";
        // A run that is under way may have missed the latest.
        super::eventually(0, async || self.count(busy).await).await;
        self.hurry("merge_visits").await;
        super::eventually(0, async || self.count(busy).await).await;
    }

    pub async fn count(&self, from: &str) -> i64 {
        self.column(&format!("SELECT count(*) FROM {from}")).await[0]
    }
}
