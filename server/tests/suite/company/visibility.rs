//! Links for members only.

use serde_json::json;

use super::company;
use crate::rig::{App, Install, Outage, PASSWORD, eventually};

#[tokio::test]
async fn only_a_member_learns_anything_of_the_link() {
    let app = App::start().await;
    let owner = company(&app).await;
    let link = json!({
        "url": "https://secret.example/", "alias": "hr", "title": "Secret pay", "visibility": "members",
        "forward_path": true, "redirect_status": 301, "social": { "title": "Secret card" },
    });
    let link = owner.create(link).await.expect(201).path();
    let (viewer, outsider) = (app.teammate(&owner, "vi", "viewer").await, app.user("out").await);
    let visit = viewer.get("/hr/pay?x=1").await.expect(301);
    assert_eq!(visit.header("location"), "https://secret.example/pay?x=1");
    assert_eq!(visit.header("cache-control"), "private, no-store");
    viewer.get("/hr+").await.says("Secret pay");

    let crawler = app.browser().with("user-agent", "Slackbot-LinkExpanding 1.0");
    let shared = owner.form(&format!("/app{link}/share"), &[("page", "/")]).await.token();
    for stranger in [&app.visitor, &crawler, &outsider] {
        for path in
            ["/hr", "/hr+", "/hr/pay", "/hrr", "/app/suggest?q=h", &format!("/app/shared?token={shared}")]
        {
            let reply = stranger.browse("", path).await;
            assert!(
                !format!("{:?}{}", reply.headers, reply.text).to_lowercase().contains("secret"),
                "{path}"
            );
        }
    }
    outsider.get("/hr").await.expect(403).says("for members only");
    assert!(!owner.get("/api/v1/export?format=nginx").await.expect(200).text.contains("secret"));
    eventually(1, async || owner.read(&link).await["clicks"].take()).await;

    let other = App::start().await;
    other.user("ana").await.import(owner.get("/api/v1/export?format=csv").await.bytes, &[]).await;
    other.visitor.browse("", "/hr").await.says("Sign in");

    let elsewhere = viewer.at(&app.second_node().await);
    elsewhere.get("/hr").await.expect(301);
    owner.form("/app/workspace/members/2/remove", &[]).await.expect(303);
    elsewhere.get("/hr").await.expect(403);
    owner.api("PATCH", &link, json!({ "visibility": null })).await.expect(422);
    owner.api("PATCH", &link, json!({ "visibility": "public" })).await.expect(200);
    app.visitor.get("/hr").await.expect(301);
}

#[tokio::test]
async fn one_sign_in_serves_every_domain() {
    let app = App::start().await;
    let owner = company(&app).await;
    owner.api("POST", "/domains", json!({ "host": "go.example" })).await.expect(201);
    let link = json!({
        "url": "https://a.example/", "alias": "wiki", "domain": "go.example", "visibility": "members",
        "forward_path": true,
    });
    owner.create(link).await.expect(201);
    let browser = app.browser();
    let sign_in = browser.form_in(&browser.browse("go.example", "/wiki/a.b%20c?x=1&y").await, "/sign-in");
    let signed_in = sign_in.with("email", "admin@example.com").with("password", PASSWORD).send().await;
    let arrival = browser.browse("", signed_in.header("location")).await;
    assert_eq!(arrival.header("location"), "https://a.example/a.b%20c?x=1&y");
    assert_eq!(browser.browse("go.example", "/wiki").await.header("location"), "https://a.example/");
}

#[tokio::test]
async fn a_workspace_can_make_it_the_default_at_every_door() {
    let app = App::start().await;
    let owner = company(&app).await;
    owner.open("/app/workspace", "/terms").await.with("links_for_members", "on").send().await.expect(303);
    let again = json!({ "url": "https://a.example/", "reuse": true });
    let first = owner.create(again.clone()).await.expect(201).path();
    assert_eq!(owner.create(again).await.expect(200).path(), first);
    owner.import("url,code\nhttps://b.example/,imported", &[]).await;
    let form = async |url| owner.open("/", "/links").await.with("url", url);
    form("c.example").await.send().await.expect(303);
    form("d.example").await.with("for_members", "").send().await.expect(303);
    owner
        .create(json!({ "url": "https://a.example/", "reuse": true, "visibility": "public" }))
        .await
        .expect(201);
    let all = Vec::from_iter(owner.links().await.into_iter().map(|mut link| link["visibility"].take()));
    assert_eq!(all, ["members", "members", "members", "public", "public"]);
}

#[tokio::test]
async fn unsharded_it_stays_shut_in_an_outage() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let outage = Outage::possible_for(&mut install).await;
    let mut server = install.serve().await;
    let link = json!({ "url": "https://a.example/", "alias": "hr", "visibility": "members" });
    server.visitor.with_key(&key).create(link).await.expect(201);
    let member = server.admin(&key).await;
    assert_eq!(member.follow("/hr").await, "https://a.example/");
    server.has_snapshot(&key).await;
    server.terminate().await;
    outage.begin();
    let server = install.serve().await;
    let member = member.at(&server.visitor.base);
    assert_eq!([member.follow("/hr").await, member.follow("/sale").await], ["503", "https://a.example/sale"]);
}
