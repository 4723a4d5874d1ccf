use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;

use super::blocks::{enter, is_refused};
use crate::rig::{App, Site, eventually};

#[tokio::test]
async fn a_file_blocks_its_hosts_and_prefixes_on_every_node_and_exceptions_beat_it() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let other_node = app.visitor.at(&app.second_node().await);
    ana.link("old", "https://www.n59999.example/").await;
    let hosts: String = (0..60_000).map(|n| format!("0.0.0.0 n{n}.example\r\n")).collect();
    let file = format!("# Today\r\n127.0.0.1 localhost\r\n{hosts}https://docs.example/bad\r\nnot a line\r\n");
    let upload = async |client: &crate::rig::Client, file: &str| {
        client.upload("/app/admin/lists/upload", &[("name", "Feed")], file.as_bytes()).await
    };
    upload(&admin, &file).await.expect(303);
    admin.get("/app/admin/lists").await.says("“Feed” would stop 1 link.");
    assert_eq!(app.visitor.follow("/old").await, "https://www.n59999.example/");
    admin.open("/app/admin/lists", "/apply").await.send().await.expect(303);
    admin.get("/app/admin/lists").await.says("60,001 destinations. 1 line couldn’t be read.");
    eventually("410", async || other_node.follow("/old").await).await;
    assert_eq!(
        [is_refused(&ana, "docs.example/bad/x").await, is_refused(&ana, "docs.example").await],
        [true, false]
    );

    enter(&admin, "/except", "docs.example").await;
    assert!(!is_refused(&ana, "docs.example/bad").await);
    upload(&admin, "").await.expect(422);
    assert_eq!(app.visitor.follow("/old").await, "410");
    upload(&admin, "new.example").await.expect(303);
    eventually("https://www.n59999.example/", async || other_node.follow("/old").await).await;
    assert_eq!(app.database.count("block_list_part").await, 1);
}

#[tokio::test]
async fn a_subscription_is_read_again_and_a_bad_download_keeps_the_old_list() {
    let served = Arc::new(Mutex::new((StatusCode::OK, "first.example")));
    let now = served.clone();
    let site =
        Site::start("127.0.0.1", Router::new().route("/list", get(async move || *now.lock().unwrap()))).await;
    let subscribe = async |app: &App| {
        let admin = app.admin().await;
        (
            admin
                .form(
                    "/app/admin/lists/subscribe",
                    &[("url", &site.url("/list")), ("page", "/app/admin/lists")],
                )
                .await,
            admin,
        )
    };
    subscribe(&App::start().await).await.0.expect(422).says("PITH_FETCH_ALLOW");
    let app = App::with(|it| it.config.fetch_allow = vec!["127.0.0.1/32".parse().unwrap()]).await;
    let (_, admin) = subscribe(&app).await;

    let page = "<html>\n<body>\n<p>Sign in to the wifi</p>\nwifi.example\n</html>";
    for (answer, fault) in [
        ((StatusCode::BAD_GATEWAY, "x.example"), "answered 502"),
        ((StatusCode::OK, ""), "0 lines"),
        ((StatusCode::OK, page), "isn’t a list"),
    ] {
        *served.lock().unwrap() = answer;
        app.pass(Duration::from_hours(6), "refresh_lists").await;
        admin.get("/app/admin/lists").await.says(fault);
        assert!(is_refused(&admin, "first.example").await);
    }
    *served.lock().unwrap() = (StatusCode::OK, "second.example");
    app.pass(Duration::from_hours(6), "refresh_lists").await;
    assert_eq!(
        [is_refused(&admin, "first.example").await, is_refused(&admin, "second.example").await],
        [false, true]
    );
    admin.form("/app/admin/lists/1/remove", &[]).await.expect(303);
    assert!(!is_refused(&admin, "second.example").await);
}
