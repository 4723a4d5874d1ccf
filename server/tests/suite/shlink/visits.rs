use serde_json::{Value, json};

use super::{call, make, problem, read, start};
use crate::rig::{Client, eventually};

pub async fn total(client: &Client, path: &str) -> i64 {
    read(client, path).await["visits"]["pagination"]["totalItems"].as_i64().unwrap()
}

#[tokio::test]
async fn visits_are_listed_counted_and_erased() {
    let (app, ann) = start().await;
    let cherry = make(&ann, "cherry", json!({ "tags": ["red"] })).await;
    make(&ann, "plum", json!({})).await;
    app.visitor.with("referer", "https://news.example/story").get("/cherry").await.expect(302);
    app.visitor.with("user-agent", "Googlebot/2.1").get("/cherry").await.expect(302);
    app.visitor.get("/plum").await.expect(302);
    eventually(3, async || total(&ann, "/visits/non-orphan").await).await;
    let summary = json!({ "total": 3, "nonBots": 2, "bots": 1 });
    eventually(summary, async || read(&ann, "/visits").await["visits"]["nonOrphanVisits"].clone()).await;

    for (path, expected) in [
        ("/short-urls/cherry/visits", 2),
        ("/tags/red/visits?excludeBots=true", 1),
        ("/domains/DEFAULT/visits?startDate=2001-01-01", 3),
        ("/visits/non-orphan?endDate=2001-01-01", 0),
        ("/visits/orphan", 0),
    ] {
        assert_eq!(total(&ann, path).await, expected, "{path}");
    }
    let second = read(&ann, "/visits/non-orphan?itemsPerPage=2&page=2").await;
    assert_eq!(second["visits"]["data"].as_array().unwrap().len(), 1);
    let people = read(&ann, "/short-urls/cherry/visits?excludeBots=true").await;
    assert_eq!(people["visits"]["data"][0]["referer"], "https://news.example/");
    assert_eq!(people["visits"]["data"][0]["visitedUrl"], cherry["shortUrl"]);
    assert_eq!(problem(ann.get("/rest/v3/tags/blue/visits").await), "404 tag-not-found");
    assert_eq!(problem(ann.get("/rest/v3/domains/no.example/visits").await), "404 domain-not-found");

    let erased = call(&ann, "DELETE", "/short-urls/cherry/visits", Value::Null).await.expect(200).json();
    assert_eq!(erased["deletedVisits"], 2);
    assert_eq!(total(&ann, "/visits/non-orphan").await, 1);
}
