use std::time::Duration;

use domain::code::Strategy;
use futures_util::future::join_all;
use serde_json::{Value, json};
use service::Time;
use service::storage::Idling;

use crate::rig::{App, Client, Install, eventually};

const DAY: Duration = Duration::from_hours(24);
const THE_JOB: &str = "job WHERE task LIKE '%expire_idle%'";

/// Puts the clock forward, and waits for the job that falls due.
async fn pass(app: &App, time: Duration) {
    app.pass(time, "expire_idle").await;
}

async fn make(owner: &Client, more: Value) -> (String, String) {
    let mut link = json!({ "url": "https://a.example/" });
    link.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let reply = owner.create(link).await.expect(201);
    (reply.path(), format!("/{}", reply.json()["code"].as_str().unwrap()))
}

async fn listed(owner: &Client, status: &str) -> usize {
    owner.read(&format!("/links?status={status}")).await["items"].as_array().unwrap().len()
}

#[tokio::test]
async fn an_idle_link_is_warned_of_expires_and_can_be_revived() {
    let app = App::with(|it| it.links.idling = Idling::new(Some(10), None)).await;
    let ana = app.user("ana").await;
    let (idle, code) = make(&ana, json!({})).await;
    let (clicked, clicked_code) = make(&ana, json!({})).await;
    let start = app.clock.now().plus(DAY * 15).to_string();
    for kept in [json!({ "pinned": true }), json!({ "alias": "sale" }), json!({ "starts_at": start })] {
        make(&ana, kept).await;
    }
    pass(&app, DAY * 4).await;
    assert!(!ana.get("/").await.text.contains("soon expire"));

    pass(&app, DAY * 4).await;
    ana.get("/").await.says("soon expire").says("Expires within 2 days");
    assert_eq!(listed(&ana, "expiring").await, 2);
    app.visitor.get(&clicked_code).await.expect(302);
    app.visitor.with("user-agent", "Googlebot/2.1").get(&code).await.expect(302);
    pass(&app, DAY * 3).await;
    app.visitor.get(&code).await.expect(410).says("expired");
    assert_eq!(
        (listed(&ana, "expired").await, ana.read(&clicked).await["status"].take()),
        (1, json!("active"))
    );
    // It isn't live, so it isn't the one to reuse.
    assert_ne!(ana.create(json!({ "url": "https://a.example/", "reuse": true })).await.path(), idle);

    ana.get(&format!("/app{idle}")).await.says("Revive");
    ana.form(&format!("/app{idle}/revive"), &[]).await.expect(303);
    app.visitor.send("HEAD", &code, "").await.expect(302);
    pass(&app, DAY * 9).await;
    assert_eq!(ana.read(&idle).await["status"], "active");
    assert_eq!(ana.api("PATCH", &clicked, json!({ "pinned": true })).await.json()["status"], "active");
}

#[tokio::test]
async fn a_link_that_is_reused_or_restored_gets_its_full_term() {
    let app = App::with(|it| it.links.idling = Idling::new(Some(4), Some(4))).await;
    let ana = app.user("ana").await;
    let reuse =
        async |url, pinned| ana.create(json!({ "url": url, "reuse": true, "pinned": pinned })).await.path();
    let links =
        [reuse("a.example", false).await, reuse("b.example", false).await, reuse("c.example", false).await];
    let statuses =
        async || join_all(links.iter().map(async |link| ana.read(link).await["status"].take())).await;
    pass(&app, DAY * 3).await;
    assert_eq!([reuse("a.example", false).await, reuse("b.example", true).await], links[..2]);
    pass(&app, DAY * 2).await;
    assert_eq!(statuses().await, ["active", "active", "expired"]);

    ana.delete(&links[2]).await;
    pass(&app, DAY * 5).await;
    ana.api("POST", &format!("{}/restore", links[2]), Value::Null).await.expect(200);
    pass(&app, DAY).await;
    assert_eq!(statuses().await, ["expired", "active", "expired"]);
}

#[tokio::test]
async fn turning_it_on_expires_nothing_at_once() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let code = install.run("shorten https://a.example/old --user admin@example.com").await.unwrap();
    install.database.execute("UPDATE url SET created_at = 1, updated_at = 1").await;
    let mut deadlines = Vec::new();
    for days in [30, 30, 1] {
        install.database.execute("UPDATE job SET run_at = 0").await;
        let mut server = install.set("PITH_IDLE_DAYS", days).serve().await;
        eventually(1, async || {
            install.database.count(&format!("{THE_JOB} AND run_at > 0 AND attempts = 0")).await
        })
        .await;
        server.visitor.send("HEAD", &code[code.rfind('/').unwrap()..], "").await.expect(302);
        let links = server.visitor.with_key(&key).read("/links?q=old").await;
        deadlines.push(Time::parse("", links["items"][0]["idle_expires_at"].as_str().unwrap()).unwrap());
        server.terminate().await;
    }
    assert_eq!(
        (deadlines[0], deadlines[0].since(deadlines[2]).as_secs().div_ceil(86_400)),
        (deadlines[1], 29)
    );
    assert_eq!(install.database.count("node").await, 0, "a clean stop leaves nothing to wait for");
}

#[tokio::test]
async fn clicks_still_in_a_journal_count() {
    let app = App::with(|it| it.links.idling = Idling::new(Some(2), None)).await;
    let ana = app.user("ana").await;
    let (link, _) = make(&ana, json!({})).await;
    // Another node stopped counting a day in, and may hold a click.
    let stalled = app.clock.now().plus(DAY).0;
    app.database
        .execute(&format!(
            "INSERT INTO node VALUES ('other', '', NULL, '', {stalled}, {stalled}, 1, 1, 1, NULL)"
        ))
        .await;
    pass(&app, DAY * 5).await;
    assert_eq!(ana.read(&link).await["status"], "active");
    app.database.execute("DELETE FROM node WHERE id = 'other'").await;
    pass(&app, DAY).await;
    assert_eq!(ana.read(&link).await["status"], "expired");

    // A click that crossed the expiry is counted after it.
    app.database
        .execute(&format!("UPDATE link_total SET last_click_at = {}", app.clock.now().0 - 1_000))
        .await;
    pass(&app, Duration::from_mins(2)).await;
    assert_eq!(ana.read(&link).await["status"], "active");
}

#[tokio::test]
async fn unsharded_a_freed_code_brings_no_clicks_and_no_old_destination() {
    let app = App::with(|it| {
        it.links.idling = Idling::new(Some(2), Some(3));
        it.links.codes = domain::code::Recipe::usual(Strategy::Hash);
    })
    .await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    let second = app.visitor.at(&app.second_node().await);
    let (old, code) = make(&ana, json!({})).await;
    ana.api("PATCH", &old, json!({ "url": "https://old.example/" })).await.expect(200);
    app.visitor.get(&code).await.expect(302);
    eventually(1, async || ana.read(&old).await["clicks"].take()).await;

    pass(&app, DAY * 3).await;
    eventually(410, async || second.send("HEAD", &code, "").await.status).await;
    pass(&app, DAY * 2).await;
    ana.get(&format!("/app{old}")).await.says("another link may get its code");
    pass(&app, DAY * 2).await;
    ana.api("GET", &old, Value::Null).await.expect(404);
    eventually("404", async || second.follow(&code).await).await;

    let (new, same_code) = make(&bo, json!({})).await;
    assert_eq!(
        (&same_code, second.send("HEAD", &code, "").await.header("location")),
        (&code, "https://a.example/")
    );
    assert_eq!(
        (
            bo.read(&new).await["clicks"].take(),
            bo.read(&format!("{new}/stats?period=all")).await["clicks"].take()
        ),
        (json!(0), json!(0))
    );
}

#[tokio::test]
async fn a_link_in_print_never_expires() {
    let app = App::with(|it| it.links.idling = service::storage::Idling::new(Some(2), None)).await;
    let ana = app.user("ana").await;
    let mut links = Vec::new();
    for in_print in [json!(null), json!(null), json!(true)] {
        links.push(ana.create(json!({ "url": "a.example", "in_print": in_print })).await.expect(201).path());
    }
    ana.get(&format!("/api/v1{}/qr", links[1])).await.expect(200);
    let statuses =
        async || Vec::from_iter(ana.links().await.into_iter().map(|mut link| link["status"].take()));
    eventually(["expired", "active", "active"], async || {
        app.pass(Duration::from_hours(24), "expire_idle").await;
        statuses().await
    })
    .await;
}
