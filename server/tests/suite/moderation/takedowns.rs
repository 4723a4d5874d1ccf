use std::time::Duration;

use serde_json::json;

use crate::rig::{App, Client, Reply, eventually};

async fn take_down(admin: &Client, filter: &[(&str, &str)]) -> Reply {
    admin.form("/app/admin/links/takedowns", filter).await
}

async fn working(app: &App, aliases: &str) -> String {
    let mut found = Vec::new();
    for alias in aliases.split(' ') {
        found.extend((app.visitor.get(&format!("/{alias}")).await.status == 302).then_some(alias));
    }
    found.join(" ")
}

#[tokio::test]
async fn all_links_can_be_filtered_by_host_owner_account_age_and_time() {
    let app = App::start().await;
    let admin = app.admin().await;
    let veteran = app.user("veteran").await;
    veteran.link("old", "https://www.bank.example/").await;
    app.clock.advance(Duration::from_hours(10 * 24));
    let since = app.clock.now().to_string();
    let newcomer = app.user("newcomer").await;
    veteran.link("mention", "https://notbank.example/?to=bank.example").await;
    newcomer.create(json!({ "url": "a.example", "fallback_url": "bank.example" })).await.expect(201);
    newcomer.delete(&newcomer.link("trashed", "bank.example").await).await;
    for (filter, found) in [
        ("host=BANK.example", "3 links by 2 users"),
        ("owner=veteran@example.com", "2 links by 1 user"),
        ("host=bank.example&account_days=7", "2 links by 1 user"),
        (&format!("from={since}"), "3 links by 2 users"),
        (&format!("host=bank.example&until={since}"), "1 link by 1 user"),
        ("host=not+a+host&owner=kept@example.com", "value=\"kept@example.com\""),
    ] {
        admin.get(&format!("/app/admin/links?{filter}")).await.expect(200).says(found);
    }
    take_down(&admin, &[("q", " ")]).await.expect(422).says("Filter the links first");
}

#[tokio::test]
async fn a_wave_is_stopped_in_one_action_and_undoing_it_frees_only_what_it_stopped() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    ana.api("POST", "/links/bulk", json!({ "links": vec![json!({ "url": "bank.example" }); 600] }))
        .await
        .expect(200);
    let by_hand = ana.link("by-hand", "bank.example").await;
    ana.link("other", "a.example").await;
    bo.link("his", "bank.example/login").await;
    admin.link("admins", "bank.example").await;
    admin.link("innocent", "a.example").await;
    admin.form(&format!("/app/admin{by_hand}/disable"), &[]).await.expect(303);
    admin.form("/app/admin/users/3", &[("value", "disable")]).await.expect(303);
    let all = "by-hand other his admins innocent";
    let is_settled = async || app.database.count("takedown WHERE NOT is_settled").await == 0;

    take_down(&admin, &[("host", "bank.example"), ("ban", "on")]).await.expect(303);
    eventually(true, is_settled).await;
    assert_eq!(working(&app, all).await, "innocent");
    assert!(admin.is_signed_in().await && !ana.is_signed_in().await);

    take_down(&admin, &[("q", "login")]).await.expect(303);
    admin.form("/app/admin/takedowns/1/undo", &[]).await.expect(303);
    eventually(true, is_settled).await;
    assert_eq!(working(&app, all).await, "other admins innocent");
    assert_eq!(
        app.database.column::<String>("SELECT status FROM account ORDER BY id").await,
        ["active", "active", "disabled"]
    );
    admin.form("/app/admin/takedowns/2/undo", &[]).await.expect(303);
    assert_eq!(app.database.count("url WHERE disabled_by IS NOT NULL").await, 1);
}

#[tokio::test]
async fn two_takedowns_that_ban_one_user_must_both_be_undone() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    for name in ["one", "two"] {
        ana.link(name, &format!("{name}.example")).await;
    }
    for host in ["one.example", "two.example"] {
        take_down(&admin, &[("host", host), ("ban", "on")]).await.expect(303);
    }
    for (id, left) in [(1, ""), (2, "one two")] {
        admin.form(&format!("/app/admin/takedowns/{id}/undo"), &[]).await.expect(303);
        assert_eq!(working(&app, "one two").await, left);
    }
}

#[tokio::test]
async fn undoing_leaves_alone_what_an_admin_has_since_decided() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let link = admin.link("fine", "bank.example").await;
    ana.link("bad", "bank.example").await;
    take_down(&admin, &[("status", "active")]).await.expect(422);
    take_down(&admin, &[("host", "bank.example"), ("ban", "on")]).await.expect(303);
    admin.form("/app/admin/users/2", &[("value", "ban")]).await.expect(303);
    admin.form(&format!("/app/admin{link}/enable"), &[]).await.expect(303);
    take_down(&admin, &[("q", "fine")]).await.expect(303);
    for id in [2, 1] {
        admin.form(&format!("/app/admin/takedowns/{id}/undo"), &[]).await.expect(303);
        assert_eq!(working(&app, "fine bad").await, "fine");
    }
}

#[tokio::test]
async fn enabling_says_what_still_stops_a_link() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    ana.link("taken", "bank.example").await;
    let blocked = ana.link("blocked", "spam.example").await;
    take_down(&admin, &[("host", "bank.example"), ("ban", "on")]).await.expect(303);
    super::blocks::enter(&admin, "", "spam.example").await;
    admin.form("/app/admin/users/2", &[("value", "enable")]).await.expect(303);
    admin.get("/").await.says("Still stopped: 1 link by a takedown, 1 link by a block.");
    admin.form(&format!("/app/admin{blocked}/enable"), &[]).await.expect(303);
    admin.get("/").await.says("A block on its destination still stops it.");
}
