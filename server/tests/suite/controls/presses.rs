//! Only a person uses up a click.

use std::time::Duration;

use axum::Router;
use serde_json::json;

use super::{SECRET, hides_the_destination, sale};
use crate::rig::{App, Site, eventually};

#[tokio::test]
async fn a_scanner_that_looks_like_a_browser_leaves_a_single_click_to_the_person() {
    let (app, owner, link) = sale(json!({ "max_clicks": 1 })).await;
    for _ in 0..3 {
        hides_the_destination(app.visitor.get("/sale").await).expect(200).says("opens once");
    }
    assert_eq!(owner.read(&link).await["clicks_left"], 1);
    assert_eq!(app.visitor.press("/sale").await.header("location"), SECRET);
    app.visitor.get("/sale").await.expect(410);
    eventually(1, async || owner.read(&link).await["clicks"].take()).await;
}

#[tokio::test]
async fn any_link_can_ask_for_a_press_or_do_without() {
    for (controls, status) in [
        (json!({ "confirm": true }), 200),
        (json!({ "max_clicks": 2 }), 302),
        (json!({ "max_clicks": 1, "confirm": false }), 302),
    ] {
        let (app, ..) = sale(controls).await;
        app.visitor.get("/sale").await.expect(status);
    }
}

#[tokio::test]
async fn pressing_again_while_the_destination_loads_is_the_same_click_on_any_node() {
    let (app, owner, link) = sale(json!({ "max_clicks": 1, "password": "pw" })).await;
    let page = async || app.visitor.get("/sale").await.between(r#"name="pith_press" value=""#, "\"");
    let first = page().await;
    let second = page().await;
    let other_node = app.visitor.at(&app.second_node().await);
    for node in [&app.visitor, &app.visitor, &other_node] {
        assert_eq!(
            node.form("/sale", &[("pith_press", &first), ("password", "pw")]).await.header("location"),
            SECRET
        );
    }
    app.visitor.form("/sale", &[("pith_press", &first), ("password", "guess")]).await.expect(403);
    app.visitor.form("/sale", &[("pith_press", &second), ("password", "pw")]).await.expect(410);
    eventually(1, async || owner.read(&link).await["clicks"].take()).await;
    app.clock.advance(Duration::from_mins(6));
    app.visitor.form("/sale", &[("pith_press", &first), ("password", "pw")]).await.expect(410);
}

#[tokio::test]
async fn a_text_messages_preview_gets_the_card_and_uses_nothing() {
    let (app, owner, link) = sale(json!({ "max_clicks": 2, "social": { "title": "Half price" } })).await;
    let agent =
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/56.0 Safari/537.36 GoogleMessages/20.1";
    hides_the_destination(app.visitor.with("user-agent", agent).get("/sale").await).says("Half price");
    hides_the_destination(app.visitor.without("user-agent").get("/sale").await);
    eventually(2, async || owner.read(&link).await["bot_clicks"].take()).await;
    assert_eq!(owner.read(&link).await["clicks_left"], 2);
}

#[tokio::test]
async fn a_limited_links_destination_is_not_fetched() {
    let site = Site::start("127.0.0.1", Router::new()).await;
    let app = App::with(|it| {
        it.links.fetch_titles = true;
        it.config.fetch_allow = vec!["127.0.0.1/32".parse().unwrap()];
    });
    let app = app.await;
    let ana = app.user("ana").await;
    ana.create(json!({ "url": site.url("/limited"), "max_clicks": 3 })).await.expect(201);
    ana.create(json!({ "url": site.url("/pressed"), "confirm": true })).await.expect(201);
    ana.link("plain", &site.url("/plain")).await;
    eventually(["/plain"], async || site.asked()).await;
}

#[tokio::test]
async fn a_form_for_the_destination_is_not_taken_for_a_press() {
    let (app, ..) = sale(json!({ "redirect_status": 307 })).await;
    app.visitor.form("/sale", &[("page", "2")]).await.expect(307);
}
