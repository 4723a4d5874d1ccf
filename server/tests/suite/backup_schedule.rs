//! The backups that Pith makes by itself, and restoring over a database.

use service::features::certificates::OwnCertificate;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::rig::{App, Install, TestDatabase, eventually, in_checkout, metric, postgres_server};

const DAY: Duration = Duration::from_hours(24);

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths =
        Vec::from_iter(fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

#[tokio::test]
async fn one_is_made_each_day_and_only_the_newest_are_kept() {
    let app = App::with(|it| {
        it.config.backups.every = DAY;
        it.config.backups.keep = 2;
    })
    .await;
    let folder = app.database.data_dir().join("backups");
    app.pass(DAY, "back_up").await;
    assert_eq!(files_in(&folder).len(), 0, "there is nothing to keep yet");

    let admin = app.admin().await;
    fs::create_dir(&folder).and(fs::write(folder.join("pith-mine.backup"), "")).unwrap();
    let mut made = Vec::new();
    for day in 0..3 {
        admin.link(&format!("day{day}"), "https://a.example/").await;
        app.pass(DAY, "back_up").await;
        made.push(files_in(&folder).into_iter().nth_back(1).unwrap());
    }
    app.pass(DAY / 2, "back_up").await;
    assert_eq!(files_in(&folder), [made[1].clone(), made[2].clone(), folder.join("pith-mine.backup")]);
    assert_eq!(made[2].metadata().unwrap().permissions().mode() & 0o777, 0o600);
    admin.get("/app/admin/machines").await.says("3 links and 1 account").says(made[2].to_str().unwrap());
    assert!((43_200.0..43_300.0).contains(&metric(&admin, "pith_backup_age_seconds").await));
    let restored = Install::empty().await.run(&format!("restore {}", made[2].display())).await.unwrap();
    assert!(restored.ends_with("Links: 3. Accounts: 1."));
}

#[tokio::test]
async fn by_default_sqlite_has_one_soon_after_the_start_and_doctor_tells_its_age() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let admin = install.serve().await;
    let interval = metric(&admin.visitor.with_key(&key), "pith_backup_interval_seconds").await;
    let doctor = async || String::from_utf8(install.output("doctor").await.stdout).unwrap();
    if postgres_server().is_some() {
        return assert_eq!((interval, doctor().await.contains("makes none by itself")), (0.0, true));
    }
    eventually(true, async || doctor().await.contains("0.0 hours old, and has 2 links")).await;
    admin.kill().await;
    install
        .database
        .execute("UPDATE setting SET value = json_set(value, '$.at', 0) WHERE name = 'last_backup'")
        .await;
    assert!(doctor().await.contains("FAULT    The last good one"));
}

#[tokio::test]
async fn sqlite_is_backed_up_as_it_was_before_an_upgrade() {
    let old = fs::File::open(in_checkout("server/tests/released/0.1.0/sqlite.db.gz")).unwrap();
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(old).read_to_end(&mut bytes).unwrap();
    let mut install = Install::on(TestDatabase::sqlite());
    let data = install.database.data_dir();
    fs::create_dir(&data).and(fs::write(data.join("pith.db"), bytes)).unwrap();
    let links = install.database.count("url").await;

    install.set("PITH_BACKUP_DIR", data.join("pith.db/none").display());
    assert!(install.run("migrate").await.unwrap_err().contains("nothing was upgraded"));
    assert_eq!(install.database.count("seaql_migrations").await, 7);
    install.unset("PITH_BACKUP_DIR");
    install.serve().await.kill().await;
    install.run("migrate").await.unwrap();

    let mut saved = files_in(&data.join("backups"));
    saved.retain(|path| path.to_str().unwrap().contains("before-upgrade-"));
    assert_eq!(saved.len(), 1);
    let mut text = String::new();
    flate2::read::GzDecoder::new(&fs::read(&saved[0]).unwrap()[14..]).read_to_string(&mut text).unwrap();
    assert!(text.contains(r#""m07_exchange"]"#), "the old release can restore it");
    let restored = Install::empty().await.run(&format!("restore {}", saved[0].display())).await.unwrap();
    assert!(restored.contains(&format!("Links: {links}.")));
}

#[tokio::test]
async fn replacing_a_database_keeps_the_old_one() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let file = install.database.data_dir().with_file_name("pith.backup").display().to_string();
    install.run(&format!("backup {file}")).await.unwrap();
    let server = install.serve().await;
    server.has_snapshot(&key).await;
    server.visitor.with_key(&key).link("later", "https://a.example/later").await;
    let replace = format!("restore {file} --replace");
    assert!(install.run(&replace).await.unwrap_err().contains("stop it first"));
    if postgres_server().is_some() {
        eventually(1, async || install.database.count("node").await).await;
        assert!(install.another_node("other").run(&replace).await.unwrap_err().contains("stop every server"));
    }
    server.kill().await;
    let damaged = install.file("damaged", &fs::read(&file).unwrap()[..200]);
    assert!(install.run(&format!("restore {damaged} --replace")).await.unwrap_err().contains("cut short"));

    let told = install.run(&replace).await.unwrap();
    let kept = told.split_once("kept as ").unwrap().1.split_once(".\n").unwrap().0;
    let server = install.serve().await;
    assert_eq!(
        [server.visitor.follow("/sale").await, server.visitor.follow("/later").await],
        ["https://a.example/sale", "404"]
    );
    match postgres_server() {
        Some(_) => assert!(
            Install::empty().await.run(&format!("restore {kept}")).await.unwrap().contains("Links: 3.")
        ),
        None => assert_eq!(TestDatabase::at(&format!("sqlite://{kept}")).count("url").await, 3),
    }
}

#[tokio::test]
async fn sqlite_that_is_past_reading_can_be_replaced() {
    let install = Install::on(TestDatabase::sqlite());
    install.populate().await;
    let file = install.database.data_dir().with_file_name("pith.backup").display().to_string();
    install.run(&format!("backup {file}")).await.unwrap();
    fs::write(install.database.data_dir().join("pith.db"), "ruined").unwrap();
    install.run(&format!("restore {file} --replace")).await.unwrap();
    assert_eq!(install.database.count("url").await, 2);
}

#[tokio::test]
async fn every_metric_that_an_alert_names_is_given() {
    let authority = crate::rig::Authority::new();
    let own = OwnCertificate::open(authority.file("server.pem"), authority.file("server.key")).ok();
    let app = App::with(|it| (it.config.backups.every, it.config.certificates.own) = (DAY, own)).await;
    let metrics = app.admin().await.get("/api/metrics").await.expect(200).text;
    let rules = fs::read_to_string(in_checkout("deploy/alerts.yml")).unwrap();
    let words = rules.split(|c: char| !c.is_ascii_lowercase() && c != '_');
    let names = Vec::from_iter(words.filter(|word| word.starts_with("pith_")));
    assert!(names.len() > 10);
    for name in names {
        assert!(metrics.lines().any(|line| line.split([' ', '{']).next() == Some(name)), "{name}");
    }
}
