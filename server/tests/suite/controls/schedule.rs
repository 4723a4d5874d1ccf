use std::time::Duration;

use serde_json::json;

use super::{SECRET, hides_the_destination, sale};
use crate::rig::{Client, eventually};

const HOUR: Duration = Duration::from_hours(1);

/// The link's own status, once the list's filters are seen to agree with it.
async fn status(owner: &Client, link: &str) -> String {
    let status = owner.read(link).await["status"].as_str().unwrap().to_owned();
    for filter in ["active", "scheduled", "expired", "blocked"] {
        let found = owner.read(&format!("/links?status={filter}")).await["items"].as_array().unwrap().len();
        assert_eq!(found, usize::from(filter == status), "{filter} while {status}");
    }
    status
}

#[tokio::test]
async fn a_link_works_between_its_start_and_its_end() {
    let (app, owner, link) = sale(json!({})).await;
    let [start, end] = [1, 2].map(|hours| app.clock.now().plus(HOUR * hours).to_string());
    owner.api("PATCH", &link, json!({ "starts_at": start, "expires_at": end })).await.expect(200);
    app.database.execute("UPDATE url SET title = 'From secret.example', title_source = 'page'").await;

    app.visitor.get("/sale").await.expect(404).says("isn’t open yet");
    hides_the_destination(app.visitor.get("/sale+").await).expect(200).says("isn’t open yet");
    owner.get(&format!("/api/v1{link}/qr")).await.expect(200);
    assert_eq!(status(&owner, &link).await, "scheduled");
    owner.get("/").await.says(">Scheduled</span>");

    app.clock.advance(HOUR);
    assert_eq!(
        (app.visitor.follow("/sale").await, status(&owner, &link).await),
        (SECRET.into(), "active".into())
    );
    app.visitor.get("/sale+").await.says("From secret.example");

    app.clock.advance(HOUR);
    let over = app.visitor.get("/sale").await.expect(410).says("expired");
    assert_eq!(
        (over.header("cache-control"), &*status(&owner, &link).await),
        ("private, no-store", "expired")
    );
    hides_the_destination(app.visitor.get("/sale+").await).expect(410);
    eventually(1, async || owner.read(&link).await["clicks"].take()).await;
}

#[tokio::test]
async fn outside_its_times_or_past_its_limit_a_link_leads_to_its_fallback() {
    let (app, owner, link) = sale(json!({
        "fallback_url": "b.example/soon", "redirect_status": 301, "max_clicks": 1, "confirm": false,
    }))
    .await;
    let [start, end] = [1, 2].map(|hours| app.clock.now().plus(HOUR * hours).to_string());
    owner.api("PATCH", &link, json!({ "starts_at": start, "expires_at": end })).await.expect(200);
    let visit = async || {
        let reply = app.visitor.get("/sale?a=1").await;
        assert_eq!(reply.header("cache-control"), "private, no-store");
        format!("{} {}", reply.status, reply.header("location"))
    };
    assert_eq!(visit().await, "302 https://b.example/soon?a=1");
    app.clock.advance(HOUR);
    assert_eq!(
        [visit().await, visit().await],
        ["301 https://secret.example/?a=1", "302 https://b.example/soon?a=1"]
    );
    assert_eq!(status(&owner, &link).await, "expired");
    app.clock.advance(HOUR);
    assert_eq!(visit().await, "302 https://b.example/soon?a=1");
    hides_the_destination(app.visitor.get("/sale+").await).expect(200);

    let id = link.rsplit('/').next().unwrap();
    owner.form(&format!("/app/admin/links/{id}/disable"), &[]).await.expect(303);
    assert_eq!(visit().await, "410 ");
}

#[tokio::test]
async fn blocking_any_of_a_links_destinations_stops_it_until_that_one_is_changed() {
    let to = "https://www.spam.example/";
    for (field, value) in [
        ("fallback_url", json!(to)),
        ("rules", json!([{ "url": to, "query": "x" }])),
        ("split", json!([{ "url": to, "percent": 1 }])),
    ] {
        let (app, owner, link) = sale(json!({ field: value })).await;
        assert_eq!(owner.read("/links?q=spam").await["items"].as_array().unwrap().len(), 1);
        owner.api("POST", "/admin/blocked-domains", json!({ "domain": "spam.example" })).await.expect(201);
        assert_eq!(
            [app.visitor.follow("/sale?x").await, status(&owner, &link).await],
            ["410", "blocked"],
            "{field}"
        );
        owner.api("PATCH", &link, json!({ "max_clicks": 9 })).await.expect(200);
        owner.api("PATCH", &link, json!({ field: null })).await.expect(200);
        assert_eq!(app.visitor.follow("/sale").await, SECRET);
    }
}
