use axum::Router;
use axum::response::Html;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{A_WHILE, catch_up, remember_nothing, sees, trace};
use crate::rig::{App, Client, Daemon, Line, Proxy, Site, eventually, host_of};

async fn command(valkey: &Daemon, line: &str) -> String {
    let mut stream = TcpStream::connect(host_of(&valkey.url)).await.unwrap();
    let mut answer = String::new();
    stream.write_all(format!("{line}\r\nQUIT\r\n").as_bytes()).await.unwrap();
    stream.read_to_string(&mut answer).await.map(|_| answer).unwrap()
}

async fn node(app: &App, admin: &Client, url: &str) -> Client {
    let node = app.node(|it| {
        remember_nothing(it);
        it.topology.valkey = url.parse().ok();
    });
    let node = admin.at(&node.await);
    sees(&node, "Valkey", "In use").await;
    node
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_valkey_never_serves_what_an_edit_replaced() {
    let app = App::start().await;
    let valkey = Daemon::valkey().await;
    let admin = app.admin().await;
    let first = node(&app, &admin, &valkey.url).await;
    let second = node(&app, &admin, &valkey.url).await;
    let link = admin.link("sale", "https://old.example/").await;
    admin.create(json!({ "url": "a.example", "alias": "locked", "password": "pw" })).await.expect(201);
    first.get("/locked").await.expect(200);
    assert_eq!(trace(&first, "/sale").await, "https://old.example/ from primary");
    eventually(true, async || command(&valkey, "KEYS *").await.contains("address:sale")).await;
    assert_eq!(trace(&second, "/sale").await, "https://old.example/ from valkey");
    let key = command(&valkey, "KEYS *").await.lines().nth(2).unwrap().to_owned();
    let old = command(&valkey, &format!("GET {key}")).await.lines().nth(1).unwrap().to_owned();
    assert!(command(&valkey, "DBSIZE").await.starts_with(":1\r"), "only the plain link is there");

    // The old entry is put back each time, as a Valkey that had frozen would put it.
    let sees_the_edit = async |node: &Client| {
        command(&valkey, &format!("SET {key} '{old}'")).await;
        assert_eq!(trace(node, "/sale").await, "https://new.example/ from primary");
    };
    first.api("PATCH", &link, json!({ "url": "https://new.example/" })).await.expect(200);
    sees_the_edit(&first).await;
    catch_up(&second).await;
    sees_the_edit(&second).await;
    sees_the_edit(&node(&app, &admin, &valkey.url).await).await;
    catch_up(&first).await;
    app.clock.advance(A_WHILE);
    sees_the_edit(&second).await;
    eventually("https://new.example/ from valkey", async || trace(&first, "/sale").await).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_losing_flushing_or_freezing_valkey_costs_only_speed() {
    let app = App::start().await;
    let valkey = Daemon::valkey().await;
    let admin = app.admin().await;
    let proxy = Proxy::before(&valkey.url).await;
    let link = admin.link("sale", "https://a.example/").await;
    let node = node(&app, &admin, &proxy.url).await;
    for line in [Line::Open, Line::Frozen, Line::Cut] {
        proxy.set(Line::Open);
        eventually("https://a.example/ from valkey", async || trace(&node, "/sale").await).await;
        command(&valkey, "FLUSHALL").await;
        proxy.set(line);
        assert_eq!(trace(&node, "/sale").await, "https://a.example/ from primary");
        assert_eq!(node.create(json!({ "url": "a.example", "reuse": true })).await.expect(200).path(), link);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_valkey_answers_a_miss_while_the_primary_is_away() {
    let app = App::start().await;
    let valkey = Daemon::valkey().await;
    let admin = app.admin().await;
    let proxy = Proxy::before(&app.database.url).await;
    admin.link("sale", "https://a.example/").await;
    let node = app.node(|it| {
        it.database = proxy.url.parse().unwrap();
        remember_nothing(it);
        it.topology.valkey = valkey.url.parse().ok();
    });
    let node = admin.at(&node.await);
    eventually("https://a.example/ from valkey", async || trace(&node, "/sale").await).await;
    proxy.set(Line::Cut);
    eventually(false, async || node.get("/api/health").await.json()["database"].take()).await;
    assert_eq!([node.follow("/sale").await, node.follow("/unknown").await], ["https://a.example/", "503"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_valkey_shares_titles_and_hints_at_links_to_reuse() {
    let site = Site::start("127.0.0.1", Router::new().fallback(async || Html("<title>Menu</title>"))).await;
    let valkey = Daemon::valkey().await;
    let app = App::with(|it| {
        it.links.fetch_titles = true;
        it.config.fetch_allow = vec!["127.0.0.1/32".parse().unwrap()];
        it.config.topology.valkey = valkey.url.parse().ok();
    })
    .await;
    let admin = app.admin().await;
    sees(&admin, "Valkey", "In use").await;
    let reuse = async |owner: &Client| owner.create(json!({ "url": site.url("/menu"), "reuse": true })).await;
    let link = reuse(&admin).await.expect(201).path();
    eventually(true, async || command(&valkey, "DBSIZE").await.starts_with(":2\r")).await;

    // Another node's fetch of another page.
    let title = command(&valkey, "KEYS *title:*").await.lines().nth(2).unwrap().to_owned();
    let digest = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(site.url("/other")));
    command(&valkey, &format!("COPY {title} {}{digest}", &title[..title.len() - 64])).await;
    let other = admin.create(json!({ "url": site.url("/other") })).await.path();
    eventually("Menu", async || admin.read(&other).await["title"].take()).await;
    assert_eq!(site.asked(), ["/menu"]);

    // With the hint, it needs no turn at the workspace.
    let db = app.database.connect().await;
    let lock = sea_orm::TransactionTrait::begin(&db).await.unwrap();
    sea_orm::ConnectionTrait::execute_unprepared(&lock, "SELECT 1 FROM workspace FOR UPDATE").await.unwrap();
    assert_eq!(reuse(&admin).await.expect(200).path(), link);
    lock.rollback().await.unwrap();
    admin.api("PATCH", &link, json!({ "url": "mailto:a@b.example" })).await.expect(200);
    reuse(&admin).await.expect(201);
}
