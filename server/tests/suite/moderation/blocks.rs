use serde_json::json;

use crate::rig::{App, Client};

pub async fn enter(admin: &Client, kind: &str, places: &str) {
    admin.form(&format!("/app/admin/domains{kind}"), &[("domains", places)]).await.expect(303);
}

pub async fn is_refused(client: &Client, url: &str) -> bool {
    let reply = client.create(json!({ "url": url })).await;
    reply.status != 201 && reply.problem() == "422 domain_blocked url"
}

#[tokio::test]
async fn a_prefix_covers_what_lies_under_it_in_any_spelling_and_nothing_beside_it() {
    let app = App::start().await;
    let admin = app.admin().await;
    enter(&admin, "", "https://docs.example/forms/bad\ndocs.example/view?id=1").await;
    for path in [
        "/forms/bad",
        "/forms/bad/",
        "/forms/bad/x?y",
        "//forms/%62ad#top",
        "/x/../forms/bad",
        "/view?a&id=1&b",
    ] {
        assert!(is_refused(&admin, &format!("http://WWW.docs.example:8080{path}")).await, "{path}");
    }
    for path in ["/", "/forms", "/forms/badge", "/other/forms/bad", "/view?id=12"] {
        assert!(!is_refused(&admin, &format!("https://docs.example{path}")).await, "{path}");
    }
}

#[tokio::test]
async fn a_visitors_query_cannot_complete_a_blocked_address_and_a_comma_does_not_split_one() {
    let app = App::start().await;
    let admin = app.admin().await;
    admin.link("view", "https://docs.example/view").await;
    enter(&admin, "", "docs.example/view?id=1, https://t.example/r?u=1,innocent.example").await;
    assert_eq!(
        [app.visitor.follow("/view?x&id=1").await, app.visitor.follow("/view?id=2").await],
        ["410", "https://docs.example/view?id=2"]
    );
    assert_eq!(
        [
            is_refused(&admin, "innocent.example").await,
            is_refused(&admin, "t.example/r?u=1,innocent.example").await
        ],
        [false, true]
    );
}

#[tokio::test]
async fn a_block_shows_first_how_many_links_it_stops() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    ana.link("direct", "https://docs.example/bad/1").await;
    ana.link("beside", "https://docs.example/good").await;
    let routed = json!({
        "url": "a.example", "alias": "routed",
        "rules": [{ "url": "docs.example/bad/2", "systems": ["iOS"] }],
    });
    ana.create(routed).await.expect(201);
    for (list, says) in [
        ("docs.example/bad", "This block would stop 2 links."),
        ("docs.example, none.example", "These 2 blocks would stop 3 links."),
    ] {
        admin.form("/app/admin/domains/preview", &[("domains", list)]).await.expect(200).says(says);
    }
    assert_eq!(app.visitor.follow("/direct").await, "https://docs.example/bad/1");

    enter(&admin, "", "docs.example/bad").await;
    assert_eq!([app.visitor.follow("/direct").await, app.visitor.follow("/routed").await], ["410", "410"]);
    assert_eq!(
        [ana.listed("status=blocked").await, ana.listed("status=active&limit=1").await],
        [vec!["routed", "direct"], vec!["beside"]]
    );
}

#[tokio::test]
async fn between_a_block_and_an_exception_the_narrower_wins() {
    let app = App::start().await;
    let admin = app.admin().await;
    enter(&admin, "", "host.example, host.example/ok/not, bad.pages.example, same.example").await;
    enter(&admin, "/except", "host.example/ok, pages.example, same.example").await;
    for (url, expected) in [
        ("host.example/x", true),
        ("host.example/ok", false),
        ("host.example/ok/not", true),
        ("bad.pages.example", true),
        ("same.example", false),
    ] {
        assert_eq!(is_refused(&admin, url).await, expected, "{url}");
    }
}

#[tokio::test]
async fn the_allowlist_binds_only_new_destinations() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let printed = ana.link("printed", "https://other.example/").await;
    enter(&admin, "/allow", "ours.example").await;
    assert_eq!(
        [is_refused(&ana, "www.ours.example/x").await, is_refused(&ana, "notours.example").await],
        [false, true]
    );
    let fallback = ana.api("PATCH", &printed, json!({ "fallback_url": "other.example/x" })).await;
    assert_eq!(fallback.problem(), "422 domain_blocked fallback_url");
    ana.api("PATCH", &printed, json!({ "title": "Still ours" })).await.expect(200);
    assert_eq!(app.visitor.follow("/printed").await, "https://other.example/");
}
