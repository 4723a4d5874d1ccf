//! Aliases with slashes, and links that forward what follows them.

use serde_json::{Value, json};

use crate::rig::{App, Client, Daemon, Install, Outage, Reply, eventually};

async fn forwarding(owner: &Client, alias: &str, url: &str) -> Reply {
    owner.create(json!({ "url": url, "alias": alias, "forward_path": true })).await
}

async fn furnish(owner: &Client) {
    forwarding(owner, "wiki", "https://a.example/w?from=go#top").await.expect(201);
    forwarding(owner, "wiki/hr", "https://hr.example/").await.expect(201);
    forwarding(owner, "gh", "https://b.example/{1}/issues/{2}0?price=$5").await.expect(201);
    owner.link("wiki/Home", "https://home.example/{1}").await;
}

/// What every server that has those links answers.
const ANSWERS: [(&str, &str); 11] = [
    ("/wiki", "https://a.example/w?from=go#top"),
    ("/wiki/", "https://a.example/w?from=go#top"),
    ("/WIKI/Team/Plans.md", "https://a.example/w/Team/Plans.md?from=go#top"),
    ("/wiki/HR/pay", "https://hr.example/pay"),
    ("/wiki/hrs", "https://a.example/w/hrs?from=go#top"),
    ("/wiki/home", "https://home.example/%7B1%7D"),
    ("/wiki/Home/old", "https://a.example/w/Home/old?from=go#top"),
    ("/gh", "https://b.example/?price=$5"),
    ("/gh/pith", "https://b.example/pith/issues/?price=$5"),
    ("/gh/pith/7", "https://b.example/pith/issues/70?price=$5"),
    ("/gh/pith/7/more", "https://b.example/pith/issues/70?price=$5"),
];

async fn answers_all(visitor: &Client) {
    for (path, destination) in ANSWERS {
        assert_eq!(visitor.follow(path).await, destination, "{path}");
    }
}

#[tokio::test]
async fn an_alias_with_slashes_is_like_any_other() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("Spring/Sale", "https://a.example/").await;
    for path in ["/Spring/Sale", "/spring/SALE", "/spring/sale/", "/spring/sale)."] {
        assert_eq!(app.visitor.follow(path).await, "https://a.example/", "{path}");
    }
    for path in ["/spring", "/spring/sale/more", "/spring/sales"] {
        assert_eq!(app.visitor.follow(path).await, "404", "{path}");
    }
    app.visitor.get("/spring/sale+").await.says(r#"href="/Spring/Sale""#);
    assert_eq!(ana.create(json!({ "url": "b.example", "alias": "spring/sale" })).await.status, 409);
    ana.delete(&format!("{link}/aliases/Spring%2FSale")).await;
    assert_eq!(app.visitor.follow("/spring/sale").await, "410");
}

#[tokio::test]
async fn the_most_specific_address_wins_and_each_visit_counts() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    furnish(&ana).await;
    answers_all(&app.visitor).await;
    assert_eq!(app.visitor.follow("/wiki/C++?x=1").await, "https://a.example/w/C++?from=go&x=1#top");
    assert_eq!(app.visitor.follow("/wiki/!/x").await, "https://a.example/w/!/x?from=go#top");
    app.visitor.get("/wiki+").await.expect(200).says("a.example/w");
    for path in ["/wiki/..%2fsecret", "/wiki/%252e%252e/x", "/wiki/a%0d%0ab", "/wiki/..;/x"] {
        assert_eq!(app.visitor.follow(path).await, "404", "{path}");
    }
    eventually(ANSWERS.len() + 2, async || ana.read("/stats").await["clicks"].take()).await;

    // Another node has a new link at once, and a change soon.
    let other = Client::new(&app.second_node().await);
    let link = forwarding(&ana, "new", "https://c.example/").await.path();
    assert_eq!(other.follow("/new/x").await, "https://c.example/x");
    ana.api("PATCH", &link, json!({ "forward_path": false })).await.expect(200);
    eventually("404", async || other.follow("/new/x").await).await;

    // A deleted link's paths don't fall to the link above it.
    let inner = forwarding(&ana, "wiki/old", "https://c.example/").await.path();
    ana.delete(&inner).await;
    assert_eq!(app.visitor.follow("/wiki/old/x").await, "410");
    eventually("410", async || other.follow("/wiki/old/x").await).await;
}

#[tokio::test]
async fn controls_and_blocks_see_the_final_address() {
    let app = App::start().await;
    let admin = app.admin().await;
    let rules = json!([{ "url": "https://b.example/?q={path}", "query": "b" }]);
    let link = json!({
        "url": "https://a.example/", "alias": "docs", "forward_path": true, "confirm": true, "rules": rules,
    });
    let link = admin.create(link).await.expect(201).path();
    assert_eq!(app.visitor.press("/docs/x/y").await.header("location"), "https://a.example/x/y");
    assert_eq!(app.visitor.press("/docs/x/y?b").await.header("location"), "https://b.example/?q=x%2Fy&b");
    let tried = async |path: &str| admin.read(&format!("{link}/route?path={path}")).await;
    assert_eq!(tried("x/y").await["destinations"][0]["url"], "https://a.example/x/y");

    admin.api("POST", "/admin/blocked-domains", json!({ "domain": "a.example/bad" })).await.expect(201);
    for (path, status) in [("/docs/bad/x", 410), ("/docs/%62ad", 410), ("/docs/good", 200)] {
        app.visitor.get(path).await.expect(status);
    }
    assert_eq!(tried("bad").await["status"], "blocked");
    let in_host = admin.api("PATCH", &link, json!({ "url": "https://{1}.a.example/" })).await;
    assert_eq!(in_host.says("choose the site").problem(), "422 invalid_request url");
    forwarding(&admin, "mail", "mailto:a@a.example").await.expect(422);
}

#[tokio::test]
async fn what_is_under_a_forwarding_link_or_a_clients_word_is_theirs() {
    let app = App::start().await;
    let (admin, ana, bo) = (app.admin().await, app.user("ana").await, app.user("bo").await);
    let make =
        async |who: &Client, alias: &str| who.create(json!({ "url": "b.example", "alias": alias })).await;
    let jira = forwarding(&ana, "jira", "https://a.example/").await;
    let under_code = format!("{}/1", jira.json()["code"].as_str().unwrap().to_uppercase());
    for alias in ["JIRA/1", "jira/a/b", &under_code] {
        assert_eq!(make(&bo, alias).await.says("forwards every path").problem(), "409 alias_taken alias");
    }
    assert!(
        bo.import("alias,url\njira/2,b.example", &[]).await.concat().concat().contains("forwards every path")
    );
    make(&ana, "jira/1").await.expect(201);
    ana.api("PATCH", &jira.path(), json!({ "forward_path": false })).await.expect(200);
    make(&bo, "jira/3").await.expect(201);
    ana.api("PATCH", &jira.path(), json!({ "forward_path": true })).await.expect(409).says("/jira/3");

    let word =
        |word: &str, kind: &str, client: Value| json!({ "word": word, "kind": kind, "reserved_for": client });
    for word in [word("acme", "reserved", json!("ana@example.com")), word("scam", "blocked", json!(null))] {
        admin.api("POST", "/admin/words", word).await.expect(201);
    }
    assert_eq!(make(&bo, "Acme/sale").await.problem(), "422 alias_reserved alias");
    assert_eq!(make(&ana, "acme/scam").await.problem(), "422 alias_blocked alias");
    make(&ana, "acme/sale").await.expect(201);
}

#[tokio::test]
async fn forwarding_survives_an_export_and_works_with_no_pith() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    furnish(&ana).await;
    let export = async |format: &str| ana.get(&format!("/api/v1/export?format={format}")).await.expect(200);
    for server in
        [Daemon::nginx(&export("nginx").await.bytes).await, Daemon::caddy(&export("caddy").await.bytes).await]
    {
        let visitor = Client::new(&server.url);
        answers_all(&visitor).await;
        for path in ["/wiki/a%0d%0ab", "/wiki/a%3Fb", "/wiki/%252e%252e/x", "/none/x"] {
            assert!(!visitor.follow(path).await.starts_with("http"), "{path}");
        }
    }
    export("redirects")
        .await
        .says("/wiki/* https://a.example/w/:splat?from=go#top 302")
        .says("/gh/:part1/:part2 ");

    let other = App::start().await;
    other.user("ana").await.import(export("csv").await.bytes, &[]).await;
    answers_all(&other.visitor).await;
}

#[tokio::test]
async fn unsharded_a_server_that_starts_in_an_outage_forwards_from_its_snapshot() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let outage = Outage::possible_for(&mut install).await;
    let mut server = install.serve().await;
    furnish(&server.visitor.with_key(&key)).await;
    server.has_snapshot(&key).await;
    server.terminate().await;
    outage.begin();
    let server = install.serve().await;
    answers_all(&server.visitor).await;
    assert_eq!(server.visitor.follow("/none/x").await, "503");
}
