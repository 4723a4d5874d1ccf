//! What admins do to accounts. In each test the admin is account 1.

use std::time::Duration;

use serde_json::json;

use crate::rig::{App, Client, PASSWORD, Reply, eventually};

async fn change(admin: &Client, id: u32, change: &str) -> Reply {
    admin
        .form(
            &format!("/app/admin/users/{id}"),
            &[("value", change), ("confirmed", "on"), ("page", "/app/admin/users")],
        )
        .await
}

#[tokio::test]
async fn disabling_stops_sign_in_and_keys_but_not_links() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    ana.link("sale", "https://a.example/").await;
    change(&admin, 2, "disable").await.expect(303);
    assert!(!ana.is_signed_in().await);
    ana.get("/api/v1/links").await.expect(401);
    ana.sign_in("ana", "wrong").await.expect(401);
    ana.sign_in("ana", PASSWORD).await.expect(403).says("disabled");
    assert_eq!(app.visitor.follow("/sale").await, "https://a.example/");

    change(&admin, 2, "enable").await.expect(303);
    ana.read("/links").await;
}

#[tokio::test]
async fn lifting_a_ban_brings_back_only_the_links_that_it_stopped() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    ana.link("good", "https://a.example/").await;
    let bad = ana.link("bad", "https://b.example/").await;
    admin.form(&format!("/app/admin{bad}/disable"), &[]).await.expect(303);

    change(&admin, 2, "ban").await.expect(303);
    assert_eq!(app.visitor.follow("/good").await, "410");
    change(&admin, 2, "enable").await.expect(303);
    assert_eq!(
        [app.visitor.follow("/good").await, app.visitor.follow("/bad").await],
        ["https://a.example/", "410"]
    );
}

#[tokio::test]
async fn a_ban_reaches_more_links_than_one_request_takes_on() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    for _ in 0..3 {
        ana.api("POST", "/links/bulk", json!({ "links": vec![json!({ "url": "a.example" }); 700] }))
            .await
            .expect(200);
    }
    change(&admin, 2, "ban").await.expect(303);
    eventually(2_100, async || app.database.count("url WHERE disabled_by = 'ban'").await).await;
}

#[tokio::test]
async fn the_last_admin_cannot_be_removed_even_by_two_at_once() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    for removal in ["demote", "disable", "ban"] {
        change(&admin, 1, removal).await.expect(422).says("last admin");
    }
    admin.form("/app/account/delete", &[("current_password", PASSWORD)]).await.expect(422).says("last admin");

    change(&admin, 2, "promote").await.expect(303);
    tokio::join!(change(&admin, 2, "demote"), change(&ana, 1, "demote"));
    assert_eq!(app.database.count("account WHERE is_admin").await, 1);
}

#[tokio::test]
async fn a_former_admins_key_and_reset_links_lose_their_power() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    change(&admin, 2, "promote").await;
    let token = admin.form("/app/admin/users/2/reset-link", &[("page", "/app/admin/users")]).await.token();
    change(&ana, 1, "demote").await.expect(303);
    app.visitor.get(&format!("/app/reset?token={token}")).await.expect(403);
    assert_eq!(admin.get("/api/v1/admin/words").await.problem(), "403 forbidden");
}

#[tokio::test]
async fn a_reset_link_works_once_for_a_day_and_comes_from_the_base_url() {
    let app = App::with(|it| it.links.base_url = "http://go.example".parse().unwrap()).await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let issue = async || {
        let reply = admin.form("/app/admin/users/2/reset-link", &[("page", "/app/admin/users")]).await;
        reply.says("<code>http://go.example/app/reset?token=").token()
    };
    let reset = async |token: &str, password| {
        app.browser().form("/app/reset", &[("token", token), ("password", password)]).await
    };

    let replaced = issue().await;
    let token = issue().await;
    reset(&replaced, "quiet harbour maple drum").await.expect(403);
    reset(&token, "weak").await.expect(422);
    reset(&token, "quiet harbour maple drum").await.expect(303);
    reset(&token, "amber violin tunnel fox").await.expect(403);
    assert!(!ana.is_signed_in().await);
    ana.sign_in("ana", "quiet harbour maple drum").await.expect(303);

    let late = issue().await;
    app.clock.advance(Duration::from_hours(24));
    reset(&late, "amber violin tunnel fox").await.expect(403);
}

#[tokio::test]
async fn admins_are_warned_of_a_proxy_that_is_not_trusted() {
    let app = App::with(|it| it.http.trusted_proxies.clear()).await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let is_warned = async |client: &Client| client.get("/").await.text.contains("PITH_TRUSTED_PROXIES");
    assert!(!is_warned(&admin).await);
    app.visitor.with("x-forwarded-for", "192.0.2.1").get("/anything").await;
    assert!(is_warned(&admin).await && !is_warned(&ana).await);
    admin.form("/app/admin/dismiss-warnings", &[]).await.expect(303);
    assert!(!is_warned(&admin).await);
}
