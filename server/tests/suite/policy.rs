//! Who may sign up, and how much they may make. In each test the admin is account 1.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::rig::{App, PASSWORD};

#[tokio::test]
async fn a_stranger_waits_for_approval_and_an_admins_guest_does_not() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.browser();
    let guest = app.browser();
    admin.form("/app/admin/sign-up", &[("mode", "open"), ("needs_approval", "on")]).await.expect(303);
    ana.sign_up("ana@example.com", "").await.expect(303);
    ana.get("/app/account").await.says("yet to approve");
    admin.get("/").await.says("Accounts to approve: 1");
    admin.get("/app/admin/users?status=pending").await.says("Approve: ana@example.com");
    admin.form("/app/admin/users/2", &[("value", "enable")]).await.expect(303);
    ana.get("/").await.expect(200);

    let token = admin.form("/app/admin/invitations", &[("page", "/app/admin/sign-up")]).await.token();
    guest.sign_up("bo@example.com", &token).await.expect(303);
    guest.get("/").await.expect(200);
}

#[tokio::test]
async fn refused_email_domains_bind_sign_up_and_later_changes() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.browser();
    admin
        .form(
            "/app/admin/sign-up",
            &[("mode", "open"), ("refused_domains", "@Temp.example\r\n\r\nmünchen.example")],
        )
        .await
        .expect(303);
    for email in ["a@temp.example", "a@x.TEMP.example", "a@xn--mnchen-3ya.example"] {
        ana.sign_up(email, "").await.expect(422).says("can’t be used on this site");
    }
    ana.sign_up("a@nottemp.example", "").await.expect(303);
    ana.form("/app/account/email", &[("email", "a@temp.example"), ("current_password", PASSWORD)])
        .await
        .expect(422);
}

#[tokio::test]
async fn sign_up_is_throttled_by_network() {
    let app = App::start().await;
    app.admin().await.form("/app/admin/sign-up", &[("mode", "open")]).await.expect(303);
    let from = async |ip: &str, n| {
        app.browser().with("x-forwarded-for", ip).sign_up(&format!("u{n}@example.com"), "").await.status
    };
    for n in 0..10 {
        assert_eq!(from(&format!("192.0.2.{n}"), n).await, 303);
    }
    assert_eq!([from("192.0.2.200", 10).await, from("198.51.100.1", 10).await], [429, 303]);
    app.clock.advance(Duration::from_hours(1));
    assert_eq!(from("192.0.2.200", 11).await, 303);
}

#[tokio::test]
async fn a_quota_is_exact_across_racing_requests_nodes_and_workspaces() {
    let app = App::start().await;
    let admin = app.admin().await;
    let in_team = app.team("ana").await;
    admin.form("/app/admin/quota", &[("total", "10")]).await.expect(303);
    let alone = app.key("ana", service::Scope::Write).await.at(&app.second_node().await);
    let racers = (0..30).map(|n| {
        [&in_team, &alone][n % 2]
            .create(json!({ "url": "a.example", "alias": (n % 3 == 0).then(|| format!("a-{n}")) }))
    });
    let (made, refused): (Vec<_>, Vec<_>) =
        join_all(racers).await.into_iter().partition(|reply| reply.status == 201);
    assert_eq!((made.len(), refused[0].problem()), (10, "403 quota_exceeded".into()));
    admin
        .api("POST", "/links/bulk", json!({ "links": vec![json!({ "url": "a.example" }); 11] }))
        .await
        .expect(200);
    assert_eq!(admin.listed("").await.len(), 11);
}

#[tokio::test]
async fn the_trash_frees_the_total_but_not_the_day_and_a_user_can_be_given_more() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    admin.form("/app/admin/quota", &[("total", "2"), ("daily", "3")]).await.expect(303);
    let first = ana.link("one", "a.example").await;
    let second = ana.link("two", "b.example").await;
    ana.create(json!({ "url": "a.example", "reuse": true })).await.expect(200);
    ana.delete(&first).await;
    let bulk = ana
        .api("POST", "/links/bulk", json!({ "links": [{ "url": "c.example" }, { "url": "d.example" }] }))
        .await
        .json();
    assert_eq!([&bulk["results"][0]["status"], &bulk["results"][1]["status"]], [201, 403]);
    ana.api("POST", &format!("{first}/restore"), Value::Null).await.expect(403).says("quota of 2 links");

    ana.delete(&second).await;
    ana.create(json!({ "url": "e.example" })).await.expect(403).says("in 24 hours");
    app.clock.advance(Duration::from_hours(24));
    ana.link("three", "e.example").await;
    admin.form("/app/admin/users/2/quota", &[("total", "1,000")]).await.expect(303);
    ana.link("four", "f.example").await;
}
