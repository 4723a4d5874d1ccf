use std::time::Duration;

use serde_json::{Value, json};

use crate::rig::{App, eventually};

#[tokio::test]
async fn an_absent_field_stays_and_null_clears() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.create(json!({ "url": "a.example", "title": "Old", "tags": ["x"] })).await.path();
    let patch = async |patch| {
        ana.api("PATCH", &link, patch).await.expect(200);
        let link = ana.read(&link).await;
        json!([link["url"], link["title"], link["tags"]])
    };
    assert_eq!(patch(json!({ "url": "b.example" })).await, json!(["https://b.example/", "Old", ["x"]]));
    assert_eq!(
        patch(json!({ "title": "New", "tags": ["z", "y"] })).await,
        json!(["https://b.example/", "New", ["z", "y"]])
    );
    assert_eq!(patch(json!({ "title": null, "tags": null })).await, json!(["https://b.example/", null, []]));
    assert_eq!(ana.api("PATCH", &link, json!({ "url": null })).await.problem(), "422 invalid_request url");
}

#[tokio::test]
async fn a_refused_edit_changes_nothing() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("one", "https://a.example/").await;
    let _ = ana.link("two", "https://b.example/").await;
    let before = ana.read(&link).await;
    ana.api("PATCH", &link, json!({ "url": "c.example", "tags": ["x"], "alias": "two" })).await.expect(409);
    assert_eq!(ana.read(&link).await, before);
}

#[tokio::test]
async fn every_change_shows_on_the_very_next_visit_and_is_recorded() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://a.example/0").await;
    for n in 1..=20 {
        let url = format!("https://a.example/{n}");
        // Visits that race the edit mustn't leave the old destination in the cache.
        tokio::join!(
            app.visitor.get("/sale"),
            ana.api("PATCH", &link, json!({ "url": url })),
            app.visitor.get("/SALE.")
        );
        assert_eq!([app.visitor.follow("/sale").await, app.visitor.follow("/SALE.").await], [&*url; 2]);
    }
    ana.delete(&link).await;
    assert_eq!(app.visitor.follow("/sale").await, "410");
    ana.api("PATCH", &link, json!({ "title": "x" })).await.expect(422).says("Restore it first");
    ana.api("POST", &format!("{link}/restore"), Value::Null).await.expect(200);
    assert_eq!(app.visitor.follow("/sale").await, "https://a.example/20");

    assert_eq!(app.database.count("event WHERE link_id IS NOT NULL AND account_id = 1").await, 23);
    assert_eq!(
        app.database.count("event WHERE before LIKE '%example/19%' AND after LIKE '%example/20%'").await,
        1
    );
}

#[tokio::test]
async fn the_trash_is_emptied_after_thirty_days_and_the_address_stays_gone() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let old = ana.link("old", "https://a.example/").await;
    let recent = ana.link("recent", "https://a.example/").await;
    ana.delete(&old).await;
    app.pass(Duration::from_hours(2 * 24), "tidy").await;
    ana.delete(&recent).await;
    app.pass(Duration::from_hours(29 * 24), "tidy").await;

    eventually(404, async || ana.api("GET", &old, Value::Null).await.status).await;
    assert_eq!(ana.read(&recent).await["status"], "deleted");
    assert_eq!(app.visitor.follow("/old").await, "410");
}
