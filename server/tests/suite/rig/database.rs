use std::path::PathBuf;

use sea_orm::{ConnectionTrait, Database, DatabaseConnection, Statement};
use tempfile::TempDir;

pub fn postgres_server() -> Option<String> {
    std::env::var("PITH_TEST_POSTGRES").ok()
}

/// An empty database, and a data folder to go with it.
pub struct TestDatabase {
    pub url: String,
    folder: TempDir,
}

impl TestDatabase {
    pub async fn new() -> Self {
        let Some(server) = postgres_server() else { return Self::sqlite() };
        let name = format!("test_{:x}", rand::random::<u64>());
        Database::connect(&server)
            .await
            .unwrap()
            .execute_unprepared(&format!("CREATE DATABASE {name}"))
            .await
            .unwrap();
        Self::at(&format!("{}/{name}", server.rsplit_once('/').unwrap().0))
    }

    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { url: format!("sqlite://{}/data/pith.db", folder.path().display()), folder }
    }

    /// One that exists.
    pub fn at(url: &str) -> Self {
        Self { url: url.into(), folder: tempfile::tempdir().unwrap() }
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
        let db = self.connect().await;
        let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), sql)).await.unwrap();
        rows.iter().map(|row| row.try_get_by_index(0).unwrap()).collect()
    }

    pub async fn count(&self, from: &str) -> i64 {
        self.column(&format!("SELECT count(*) FROM {from}")).await[0]
    }
}
