use futures_util::future::join_all;
use serde_json::json;

use super::{SECRET, hides_the_destination, sale, unasked_visits};
use crate::rig::eventually;

#[tokio::test(flavor = "multi_thread")]
async fn of_two_hundred_racing_visitors_at_two_nodes_ten_get_through() {
    let (app, owner, link) = sale(json!({ "max_clicks": 10 })).await;
    let nodes = [app.visitor.clone(), app.visitor.at(&app.second_node().await)];
    for node in &nodes {
        node.get("/sale+").await.expect(200);
    }
    let race = async || {
        let answers = join_all((0..200).map(|n| nodes[n % 2].follow("/sale"))).await;
        [SECRET, "410"].map(|expected| answers.iter().filter(|answer| *answer == expected).count())
    };
    assert_eq!(race().await, [10, 190]);
    eventually(10, async || owner.read(&link).await["clicks"].take()).await;
    app.visitor.get("/sale").await.says("used up");

    assert_eq!(owner.api("PATCH", &link, json!({ "max_clicks": 13 })).await.json()["clicks_left"], 3);
    eventually(200, async || nodes[1].send("HEAD", "/sale", "").await.status).await;
    assert_eq!(race().await, [3, 197]);
}

#[tokio::test]
async fn what_nobody_asked_for_gets_no_destination_and_uses_nothing() {
    for controls in [json!({ "max_clicks": 1 }), json!({ "max_clicks": 1, "password": "pw" })] {
        let (app, owner, link) = sale(controls).await;
        app.database.execute("UPDATE url SET title = 'From secret.example', title_source = 'page'").await;
        for reply in unasked_visits(&app.visitor).await.into_iter().chain([app.visitor.get("/sale+").await]) {
            assert!([200, 403].contains(&hides_the_destination(reply).status));
        }
        eventually(4, async || owner.read(&link).await["bot_clicks"].take()).await;
        assert_eq!(owner.read(&link).await["clicks_left"], 1);

        let token =
            owner.form(&format!("/app{link}/share"), &[("page", &format!("/app{link}"))]).await.token();
        hides_the_destination(app.visitor.get(&format!("/app/shared?token={token}")).await).expect(200);
        owner.api("PATCH", &link, json!({ "title": "For members" })).await.expect(200);
        hides_the_destination(app.visitor.get("/sale+").await).says("For members");
    }
}

#[tokio::test]
async fn neither_a_preflight_nor_a_visit_before_the_start_uses_the_limit() {
    let (app, owner, link) =
        sale(json!({ "starts_at": "2999-01-01T00:00:00Z", "fallback_url": "b.example" })).await;
    app.visitor.get("/sale").await.expect(302);
    eventually(1, async || owner.read(&link).await["clicks"].take()).await;
    owner
        .api(
            "PATCH",
            &link,
            json!({ "starts_at": null, "max_clicks": 1, "confirm": false, "redirect_status": 307 }),
        )
        .await
        .expect(200);
    hides_the_destination(app.visitor.send("OPTIONS", "/sale", "").await);
    assert_eq!(app.visitor.get("/sale").await.header("location"), SECRET);
}

#[tokio::test]
async fn a_new_limit_counts_the_clicks_so_far_and_erasing_statistics_gives_none_back() {
    let (app, owner, link) = sale(json!({})).await;
    for _ in 0..2 {
        app.visitor.get("/sale").await.expect(302);
    }
    eventually(2, async || owner.read(&link).await["clicks"].take()).await;
    assert_eq!(owner.api("PATCH", &link, json!({ "max_clicks": 3 })).await.json()["clicks_left"], 1);
    owner.delete(&format!("{link}/stats")).await;
    assert_eq!([app.visitor.follow("/sale").await, app.visitor.follow("/sale").await], [SECRET, "410"]);
    owner.api("PATCH", &link, json!({ "max_clicks": null })).await.expect(200);
    assert_eq!(app.visitor.follow("/sale").await, SECRET);
}

#[tokio::test]
async fn visits_to_the_fallback_use_none_of_a_limit_that_is_set_later() {
    let (app, owner, link) =
        sale(json!({ "starts_at": "2999-01-01T00:00:00Z", "fallback_url": "b.example" })).await;
    for _ in 0..5 {
        assert_eq!(app.visitor.follow("/sale").await, "https://b.example/");
    }
    eventually(5, async || owner.read(&link).await["clicks"].take()).await;
    owner.api("PATCH", &link, json!({ "starts_at": null })).await.expect(200);
    assert_eq!(owner.api("PATCH", &link, json!({ "max_clicks": 5 })).await.json()["clicks_left"], 5);
}
