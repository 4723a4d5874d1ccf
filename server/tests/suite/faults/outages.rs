use std::process::Command;

use sea_orm::ConnectionTrait;
use serde_json::json;

use crate::rig::{Install, Line, Load, Postgres, Proxy, counted, eventually, metric};

fn on_its_own_server() -> (Postgres, Install) {
    let postgres = Postgres::start();
    let install = Install::on(postgres.database());
    (postgres, install)
}

/// Breaks the database under load, checks what everyone sees, mends it, and checks the count.
async fn ride_out(install: &Install, set_broken: impl Fn(bool)) {
    let key = install.populate().await;
    let server = install.serve().await;
    let admin = server.admin(&key).await;
    let visitor = &server.visitor;
    assert_eq!(metric(&admin, "pith_database_up").await, 1.0);
    for (alias, control, value) in
        [("limited", "max_clicks", json!(9)), ("protected", "password", json!("pw"))]
    {
        admin.create(json!({ "url": "a.example", "alias": alias, control: value })).await.expect(201);
        visitor.get(&format!("/{alias}+")).await.expect(200);
    }
    let load = Load::start(visitor, 16, |_| "/sale".into());
    load.sees_more(500).await;

    set_broken(true);
    let unknown = visitor.get("/unknown").await.expect(503).says("Try again");
    assert_eq!((unknown.header("retry-after"), unknown.header("cache-control")), ("5", "private, no-store"));
    eventually(false, async || visitor.get("/api/health").await.json()["database"].take()).await;
    // Nobody has visited this one since the start.
    assert_eq!(visitor.follow("/news").await, "https://a.example/news");
    visitor.get("/sale+").await.expect(200);
    visitor.get("/limited").await.expect(503);
    visitor.form("/protected", &[("password", "pw")]).await.expect(303);
    visitor.get("/api/ready").await.expect(200);
    admin.get("/").await.expect(503).says("The database is away");
    assert_eq!(admin.create(json!({ "url": "b.example" })).await.problem(), "503 unavailable");
    load.sees_more(500).await;
    assert_eq!(metric(&admin, "pith_database_up").await, 0.0);
    assert!(metric(&admin, "pith_journal_backlog_bytes").await > 0.0);

    set_broken(false);
    eventually("404", async || visitor.follow("/unknown").await).await;
    let (sent, redirected) = load.stop().await;
    assert_eq!((sent, counted(install, [&admin]).await), (redirected, redirected + 2));
    admin.get("/").await.expect(200);
}

#[tokio::test]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_redirects_and_counts_through_a_stop() {
    let (postgres, install) = on_its_own_server();
    ride_out(&install, |broken| {
        drop(if broken { postgres.control("stop", &["immediate"]) } else { postgres.control("start", &[]) })
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_redirects_and_counts_through_a_freeze() {
    let mut install = Install::migrated().await;
    let proxy = Proxy::before(&install.database.url).await;
    ride_out(install.set("DATABASE_URL", &proxy.url), |broken| {
        proxy.set(if broken { Line::Frozen } else { Line::Open })
    })
    .await;
}

#[tokio::test]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_can_be_away_when_the_server_starts() {
    let (postgres, install) = on_its_own_server();
    install.populate().await;
    postgres.control("stop", &[]);
    let server = install.launch().await;
    for (path, status) in [("/api/health", 200), ("/api/ready", 503), ("/sale", 503), ("/", 503)] {
        server.visitor.get(path).await.expect(status);
    }
    postgres.control("start", &[]);
    eventually("https://a.example/sale", async || server.visitor.follow("/sale").await).await;
    assert!(server.output().contains("trying again"));
}

#[tokio::test]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_restored_from_an_older_copy_makes_the_node_load_everything_again() {
    let (postgres, install) = on_its_own_server();
    install.populate().await;
    let cluster = postgres.folder.path().join("cluster");
    let copy = postgres.folder.path().join("copy");
    postgres.control("stop", &[]);
    assert!(Command::new("cp").arg("-a").args([&cluster, &copy]).status().unwrap().success());
    postgres.control("start", &[]);
    let server = install.serve().await;
    install.shorten("later").await;
    assert_eq!(server.visitor.follow("/later").await, "https://a.example/later");

    postgres.control("stop", &[]);
    std::fs::remove_dir_all(&cluster).and_then(|()| std::fs::rename(copy, cluster)).unwrap();
    postgres.control("start", &[]);
    eventually("404", async || server.visitor.follow("/later").await).await;
    install.shorten("since").await;
    assert_eq!(server.visitor.follow("/since").await, "https://a.example/since");
}

/// A lock keeps out writers only, so an unknown address still gets its true answer.
#[tokio::test]
async fn sqlite_redirects_and_counts_while_another_process_holds_it_locked() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.serve().await;
    let admin = server.admin(&key).await;
    let load = Load::start(&server.visitor, 16, |_| "/sale".into());
    let holder = install.database.connect().await;
    holder.execute_unprepared("BEGIN EXCLUSIVE").await.unwrap();

    assert_eq!(admin.create(json!({ "url": "b.example" })).await.problem(), "503 unavailable");
    eventually(true, async || admin.get("/").await.text.contains("The database is locked or full")).await;
    assert_eq!(server.visitor.follow("/unknown").await, "404");
    load.sees_more(500).await;

    holder.close().await.unwrap();
    let (sent, redirected) = load.stop().await;
    assert_eq!((sent, counted(&install, [&admin]).await), (redirected, redirected));
    eventually(false, async || admin.get("/").await.text.contains("locked or full")).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_can_stop_the_moment_after_an_edit() {
    let mut install = Install::migrated().await;
    let proxy = Proxy::before(&install.database.url).await;
    let key = install.set("DATABASE_URL", &proxy.url).populate().await;
    let server = install.serve().await;
    let admin = server.visitor.with_key(&key);
    let link = admin.link("offer", "https://a.example/offer").await;
    for round in 0..3 {
        eventually(200, async || {
            admin.api("PATCH", &link, json!({ "title": round.to_string() })).await.status
        })
        .await;
        proxy.set(Line::Cut);
        assert_eq!(server.visitor.follow("/offer").await, "https://a.example/offer");
        proxy.set(Line::Open);
    }
}
