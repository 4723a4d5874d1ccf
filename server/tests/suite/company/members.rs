//! Who made a link and who may change it, and members in the API.

use serde_json::{Value, json};

use super::company;
use crate::rig::App;

#[tokio::test]
async fn editors_can_be_kept_to_their_own_links_and_a_leavers_are_handed_on() {
    let app = App::start().await;
    let owner = company(&app).await;
    let (ana, bo) = (app.teammate(&owner, "ana", "editor").await, app.teammate(&owner, "bo", "editor").await);
    let link = ana.link("plan", "https://a.example/").await;
    ana.api("PATCH", &link, json!({ "title": "Plan" })).await.expect(200);
    bo.get("/").await.says("ana@example.com");
    bo.get(&format!("/app{link}")).await.says("by ana@example.com");
    let key = owner.with_key(&owner.new_key("members").await);
    key.api("PATCH", "/workspace", json!({ "editors_change_own": true })).await.expect(200);

    let before = bo.read(&link).await;
    let revision = bo.read(&format!("{link}/history")).await["items"][0]["id"].as_str().unwrap().to_owned();
    for (method, path, body) in [
        ("PATCH", "", json!({ "url": "b.example" })),
        ("DELETE", "", Value::Null),
        ("POST", "/aliases", json!({ "alias": "mine" })),
        ("PATCH", "/qr/style", json!({ "color": "#036" })),
        ("DELETE", "/stats", Value::Null),
        ("POST", &format!("/history/{revision}/revert"), Value::Null),
    ] {
        assert_eq!(bo.api(method, &format!("{link}{path}"), body).await.status, 403, "{method} {path}");
    }
    bo.form("/app/links/bulk", &[("verb", "trash"), ("id", before["id"].as_str().unwrap())])
        .await
        .expect(303);
    bo.create(json!({ "url": "https://a.example/", "alias": "mine", "reuse": true })).await.expect(201);
    assert_eq!(bo.read(&link).await, before);
    ana.create(json!({ "url": "j.example", "alias": "jira", "forward_path": true })).await.expect(201);
    ana.delete(&ana.link("old", "https://old.example/").await).await;
    for alias in ["jira/1", "old"] {
        assert_eq!(bo.create(json!({ "url": "b.example", "alias": alias })).await.status, 409, "{alias}");
    }
    ana.link("jira/1", "https://one.example/").await;
    for allowed in [&ana, &owner] {
        allowed.api("PATCH", &link, json!({ "pinned": true })).await.expect(200);
    }

    key.delete("/members/2").await;
    let from = json!({ "email": "ana@example.com" });
    assert_eq!(key.api("POST", "/members/2/handover", from.clone()).await.status, 422);
    assert_eq!(key.api("POST", "/members/3/handover", from).await.json()["changed"], 4);
    assert_eq!(bo.api("PATCH", &link, json!({ "url": "b.example" })).await.json()["created_by"], "3");
}

#[tokio::test]
async fn a_members_key_runs_its_own_workspace_as_far_as_its_role_allows() {
    let app = App::start().await;
    let owner = company(&app).await;
    let key = owner.with_key(&owner.new_key("members").await);
    let new = json!({ "emails": ["ana@example.com", "bo@example.com"], "role": "viewer" });
    let sent = key.api("POST", "/invitations", new.clone()).await.expect(201).json();
    let ana = app.user("ana").await;
    let token = sent["items"][1]["url"].as_str().unwrap().split_once("token=").unwrap().1;
    ana.get(ana.form("/app/join", &[("token", token)]).await.header("location")).await;
    assert_eq!(key.api("PATCH", "/members/2", json!({ "role": "editor" })).await.json()["role"], "editor");
    assert_eq!(key.api("PATCH", "/members/1", json!({ "role": "editor" })).await.status, 422);
    let bad = json!({ "emails": ["cy@example.com", "di"], "role": "viewer" });
    key.api("POST", "/invitations", bad).await.expect(422).says("Address 2");

    let waiting = format!("/invitations/{}", sent["items"][0]["id"].as_str().unwrap());
    let (editor, other) = (ana.with_key(&ana.new_key("members").await), app.team("other").await);
    let other = other.with_key(&other.new_key("members").await);
    assert_eq!(editor.read("/members").await["items"][1]["email"], "ana@example.com");
    assert_eq!(editor.api("POST", "/invitations", new).await.status, 403);
    for path in [&waiting, "/members/2"] {
        assert_eq!(editor.api("DELETE", path, Value::Null).await.status, 403);
        assert_eq!(other.api("DELETE", path, Value::Null).await.status, 404);
        key.delete(path).await;
    }
    assert_eq!(key.read("/invitations").await["items"], json!([]));
}
