use serde_json::json;

use crate::rig::{App, eventually};

#[tokio::test]
async fn a_shared_page_fills_in_the_form_and_makes_nothing() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let manifest = app.visitor.get("/app/manifest.webmanifest").await.expect(200).json();
    app.visitor.get(manifest["icons"][1]["src"].as_str().unwrap()).await.expect(200);
    for query in ["url=https://a.example/x", "title=News&text=Look%20https://a.example/x%20now&url="] {
        let page = format!("{}?{query}", manifest["share_target"]["action"].as_str().unwrap());
        user.get(&page).await.expect(200).says("value=\"https://a.example/x\"");
        assert!(app.visitor.get(&page).await.header("location").contains("a.example"));
    }
    assert_eq!(user.links().await.len(), 0);
}

#[tokio::test]
async fn the_sharex_configuration_describes_a_request_that_works() {
    let app = App::start().await;
    let uploader = app.user("ada").await.form("/app/account/tools/sharex", &[]).await.expect(200).json();
    let text = |name: &str| uploader.pointer(name).unwrap().as_str().unwrap();
    let sharex = app.browser().at(text("/RequestURL")).with("authorization", text("/Headers/Authorization"));
    let made = sharex
        .send(text("/RequestMethod"), "", text("/Data").replace("{input}", "https://a.example/"))
        .await
        .json();
    let short_url = made[text("/URL").trim_start_matches("{json:").trim_end_matches('}')].as_str().unwrap();
    assert_eq!(app.browser().at(short_url).follow("").await, "https://a.example/");
}

#[tokio::test]
async fn shlinks_pixel_counts_a_click_unless_a_link_has_that_very_address() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let link = user.link("mail", "a.example").await;
    user.import("alias,url\nrace,b.example\nrace/track,c.example", &[]).await;
    assert_eq!(app.visitor.get("/mail/track").await.expect(200).header("content-type"), "image/gif");
    assert_eq!(
        [app.visitor.follow("/race/track").await, app.visitor.follow("/no/track").await],
        ["https://c.example/", "404"]
    );
    eventually(json!(1), async || user.read(&link).await["clicks"].clone()).await;
}
