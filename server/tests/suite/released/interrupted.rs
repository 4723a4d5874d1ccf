//! An upgrade from the first release that is killed half way.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use sea_orm::{ConnectionTrait, TransactionTrait};
use tokio::process::Child;

use super::fixtures::{add_journal, is_whole, opened, schema_of};
use crate::rig::{Install, eventually, postgres_server};

const RELEASE: &str = "server/tests/released/0.1.0";
const ITS_MIGRATIONS: i64 = 7;

fn start(install: &Install) -> Child {
    install.command(&[]).arg("serve").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn bytes_in(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// The upgrade waits to record the migration, since a transaction of ours has that name.
async fn kill_on_postgres(install: &Install, migration: &str) {
    let database = &install.database;
    let connection = database.connect().await;
    let obstacle = connection.begin().await.unwrap();
    let record = format!("INSERT INTO seaql_migrations VALUES ('{migration}', 0)");
    obstacle.execute_unprepared(&record).await.unwrap();

    let mut server = start(install);
    let backends = "pg_stat_activity WHERE datname = current_database() AND application_name = 'pith'";
    let waiting = format!("{backends} AND wait_event = 'transactionid'");
    eventually(1, async || database.count(&waiting).await).await;
    server.kill().await.unwrap();
    obstacle.rollback().await.unwrap();
    eventually(0, async || database.count(backends).await).await;
}

/// Recording the migration writes more than SQLite's cache holds, and then never ends. So the log shows that
/// the upgrade has come that far, and is left with pages that weren't committed.
async fn kill_on_sqlite(install: &Install, migration: &str) {
    let database = &install.database;
    let obstacle = format!(
        "CREATE TABLE ballast (bytes BLOB);
         CREATE TRIGGER stall AFTER INSERT ON seaql_migrations WHEN new.version = '{migration}' BEGIN
            INSERT INTO ballast VALUES (zeroblob(24000000));
            SELECT count(*) FROM (
                WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT n FROM endless
            );
         END;
         PRAGMA wal_checkpoint(TRUNCATE)"
    );
    database.execute(&obstacle).await;
    let log = database.data_dir().join("pith.db-wal");
    assert_eq!(bytes_in(&log), 0);

    let mut server = start(install);
    eventually(true, async || bytes_in(&log) > 4_000_000).await;
    server.kill().await.unwrap();
    database.execute("DROP TRIGGER stall; DROP TABLE ballast").await;
}

#[tokio::test]
async fn an_upgrade_that_is_killed_changes_nothing_and_the_next_is_whole() {
    let release = super::in_checkout(RELEASE);
    let install = opened(&release).await;
    add_journal(&install, &release);
    let before = schema_of(&install.database).await;
    // The first, one that renames tables, and one that drops some.
    for migration in ["m08_safe_defaults", "m10_blocks", "m18_imports"] {
        match postgres_server() {
            Some(_) => kill_on_postgres(&install, migration).await,
            None => kill_on_sqlite(&install, migration).await,
        }
        assert_eq!(install.database.count("seaql_migrations").await, ITS_MIGRATIONS, "{migration}");
        assert_eq!(schema_of(&install.database).await, before, "{migration}");
    }
    is_whole(install, &release).await;
}

fn backups(install: &Install, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(install.database.data_dir().join("backups")).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    named.map(|entry| entry.path()).collect()
}

#[tokio::test]
async fn a_backup_that_is_killed_before_an_upgrade_never_passes_for_one_and_is_made_again() {
    let release = super::in_checkout(RELEASE);
    let mut install = opened(&release).await;
    // It is on by itself only for SQLite.
    install.set("PITH_BACKUP_HOURS", 24);
    add_journal(&install, &release);
    // These make the backup last for far longer than it takes to see that it has begun.
    let ballast = "INSERT INTO region_domain
        WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 150000)
        SELECT 'site' || n || '.example', 'eu' FROM counter";
    install.database.execute(ballast).await;

    let mut server = start(&install);
    let partial = || backups(&install, ".pith-backup-");
    eventually(true, async || partial().iter().any(|path| bytes_in(path) > 0)).await;
    server.kill().await.unwrap();
    assert!(backups(&install, "before-upgrade-").is_empty());
    assert_eq!(install.database.count("seaql_migrations").await, ITS_MIGRATIONS);

    install.database.execute("DELETE FROM region_domain").await;
    // A recent one is left alone, since it could be another node's.
    File::open(&partial()[0]).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    install.run("migrate").await.unwrap();
    assert!(partial().is_empty());
    let saved = backups(&install, "before-upgrade-");
    assert_eq!(saved.len(), 1);
    let restored = Install::empty().await.run(&format!("restore {}", saved[0].display())).await.unwrap();
    assert!(restored.contains(&format!("Links: {}.", install.database.count("url").await)), "{restored}");
    is_whole(install, &release).await;
}
