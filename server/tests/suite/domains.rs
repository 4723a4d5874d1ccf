use serde_json::{Value, json};

use crate::rig::{App, Client, Daemon, Reply, TestDatabase, eventually, free_address};

async fn add(client: &Client, host: &str) -> Reply {
    client.api("POST", "/domains", json!({ "host": host })).await
}

async fn link_on(client: &Client, domain: &str, alias: &str, url: &str) -> Reply {
    client.create(json!({ "url": url, "alias": alias, "domain": domain })).await
}

async fn is_certified(app: &App, host: &str) -> bool {
    app.visitor.get(&format!("/api/tls/ask?domain={host}")).await.status == 200
}

#[tokio::test]
async fn the_same_alias_can_be_on_each_domain() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    assert_eq!(add(&admin, "HTTPS://Go.Example/").await.expect(201).json()["verified"], true);
    ana.link("sale", "https://main.example/").await;
    let own = link_on(&admin, "go.example", "sale", "https://own.example/").await.expect(201).json();
    assert_eq!(own["short_url"], format!("{}/sale", app.visitor.base.replace("127.0.0.1", "go.example")));

    let code = format!("/{}", own["code"].as_str().unwrap());
    let link = format!("/links/{}", own["id"].as_str().unwrap());
    for node in [app.visitor.clone(), app.visitor.at(&app.second_node().await)] {
        for (host, path, answer) in [
            ("go.example", "/sale", "https://own.example/"),
            ("GO.example.:8443", "/Sale).", "https://own.example/"),
            ("go.example", &code, "https://own.example/"),
            ("other.example", "/sale", "https://main.example/"),
            ("other.example", &code, "404"),
        ] {
            // On shards, a new node's first lookups have every connection to make, and can run out of time.
            eventually(answer, async || node.with("host", host).follow(path).await).await;
        }
    }
    admin.api("PATCH", &link, json!({ "url": "https://new.example/" })).await.expect(200);
    assert_eq!(app.visitor.with("host", "go.example").follow("/Sale).").await, "https://new.example/");
    eventually(7, async || admin.read(&link).await["clicks"].take()).await;
    assert_eq!(admin.listed(&format!("q={}", own["short_url"].as_str().unwrap())).await, ["sale"]);
    assert_eq!(ana.create(json!({ "url": own["short_url"] })).await.problem(), "422 invalid_url url");
    assert_eq!(
        link_on(&ana, "go.example", "mine", "a.example").await.problem(),
        "422 invalid_request domain"
    );
    admin.create(json!({ "url": "https://new.example/", "reuse": true })).await.expect(201);
}

#[tokio::test]
async fn a_dns_record_proves_a_domain_and_a_mere_claim_keeps_nobody_from_it() {
    let dns = free_address();
    let app = App::with(|it| it.config.dns_server = dns.parse().ok()).await;
    let squatter = app.user("squatter").await;
    let ana = app.user("ana").await;
    for client in [&squatter, &ana] {
        add(client, "go.example").await.expect(201);
    }
    add(&ana, "other.example").await.expect(201);
    link_on(&ana, "go.example", "sale", "a.example").await.expect(422);
    assert!(!is_certified(&app, "go.example").await);

    let record = ana.read("/domains").await["items"][0]["record"].take();
    let _server =
        Daemon::dnsmasq(&dns, record["name"].as_str().unwrap(), record["value"].as_str().unwrap()).await;
    let verify = async |client: &Client, host| {
        client.api("POST", &format!("/domains/{host}/verify"), Value::Null).await
    };
    verify(&ana, "other.example").await.expect(422).says("no TXT record yet");
    verify(&squatter, "go.example").await.expect(422).says("not with that value");
    assert_eq!(verify(&ana, "go.example").await.json()["verified"], true);
    link_on(&ana, "go.example", "sale", "a.example").await.expect(201);
    assert!(is_certified(&app, "GO.example").await);
    add(&squatter, "go.example").await.expect(422).says("Another workspace");
    for host in ["", "localhost", "192.0.2.1", "a.example/path", "*.a.example"] {
        assert_eq!(add(&ana, host).await.problem(), "422 invalid_request host", "{host}");
    }
}

#[tokio::test]
async fn the_dashboard_and_its_cookies_are_only_on_the_main_domain() {
    let app = App::start().await;
    let admin = app.admin().await;
    add(&admin, "go.example").await.expect(201);
    let there = admin.with("host", "go.example");
    for path in ["/", "/app", "/app/", "/app/sign-in", "/api/v1/links", "/api/docs"] {
        there.get(path).await.expect(404).says("no link here");
    }
    assert_eq!(there.sign_in("admin", crate::rig::PASSWORD).await.expect(404).header("set-cookie"), "");
    there.get("/robots.txt").await.expect(200);
}

#[tokio::test]
async fn each_domain_has_its_own_root_and_not_found_destinations() {
    let app = App::start().await;
    let admin = app.admin().await;
    add(&admin, "go.example").await.expect(201);
    let set = async |patch| admin.api("PATCH", "/domains/go.example", patch).await;
    set(json!({ "root_url": "https://own.example/" })).await.expect(200);
    set(json!({ "not_found_url": "https://own.example/lost" })).await.expect(200);
    set(json!({ "not_found_url": "https://go.example/app/lost" })).await.expect(422).says("loop");
    let main = [("root_url", "https://main.example/"), ("not_found_url", "https://main.example/lost")];
    admin.form("/app/admin/short-domains/main", &main).await.expect(303);
    admin.delete(&link_on(&admin, "go.example", "gone", "a.example").await.path()).await;

    let here = &app.visitor;
    let there = app.visitor.with("host", "go.example");
    assert_eq!(
        [here.follow("/").await, here.follow("/none").await],
        ["https://main.example/", "https://main.example/lost"]
    );
    assert_eq!(
        [there.follow("/").await, there.follow("/none").await, there.follow("/gone").await],
        ["https://own.example/", "https://own.example/lost", "410"]
    );
    admin.get("/").await.expect(200).says("Shorten");
    assert_eq!(here.get("/app").await.header("location"), "/app/sign-in");

    // A form changes only the field that was typed in, and an emptied one is cleared.
    let form = admin.open("/app/workspace/domains", "/landings").await;
    form.with("not_found_url", "https://own.example/new").send().await.expect(303);
    assert_eq!(
        [there.follow("/").await, there.follow("/none").await],
        ["https://own.example/", "https://own.example/new"]
    );
    let form = admin.open("/app/admin/short-domains", "/main").await;
    form.with("root_url", "").send().await.expect(303);
    assert_eq!(here.follow("/none").await, "https://main.example/lost");
    assert_ne!(here.get("/").await.header("location"), "https://main.example/");

    assert_eq!(
        set(json!({ "root_url": here.base.replace("127.0.0.1", "go.example") })).await.problem(),
        "422 invalid_request root_url"
    );
    admin.form("/app/admin/domains", &[("domains", "own.example")]).await.expect(303);
    assert_eq!([there.follow("/").await, there.follow("/none").await], ["404", "404"]);
}

#[tokio::test]
async fn a_domain_that_changes_hands_never_gives_its_addresses_to_another() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    add(&ana, "go.example").await.expect(201);
    admin.form("/app/admin/short-domains/1/decide", &[("value", "approve")]).await.expect(303);
    link_on(&ana, "go.example", "sale", "https://hers.example/").await.expect(201);
    admin.link("only-main", "https://main.example/").await;
    ana.api("DELETE", "/domains/go.example", Value::Null).await.expect(422).says("still has links");

    admin.form("/app/admin/short-domains/2/release", &[]).await.expect(303);
    let there = app.visitor.with("host", "go.example");
    assert_eq!(
        [there.follow("/sale").await, there.follow("/only-main").await],
        ["https://hers.example/", "404"]
    );
    assert!(!is_certified(&app, "go.example").await);
    add(&admin, "go.example").await.expect(201);
    assert_eq!(link_on(&admin, "go.example", "sale", "b.example").await.problem(), "409 alias_taken alias");
}

#[tokio::test]
async fn changing_the_base_url_keeps_every_link() {
    let old = App::with(|it| it.links.base_url = "https://old.example".parse().unwrap()).await;
    let admin = old.admin().await;
    add(&admin, "go.example").await.expect(201);
    admin.link("printed", "https://a.example/").await;
    link_on(&admin, "go.example", "own", "https://b.example/").await.expect(201);

    // The new base is even a domain that a workspace has.
    let new = App::on(TestDatabase::at(&old.database.url), |it| {
        it.links.base_url = "https://go.example".parse().unwrap()
    })
    .await;
    let admin = admin.at(&new.visitor.base);
    for (host, path, to) in
        [("old.example", "/printed", "a"), ("go.example", "/printed", "a"), ("go.example", "/own", "b")]
    {
        assert_eq!(
            new.visitor.with("host", host).follow(path).await,
            format!("https://{to}.example/"),
            "{host}{path}"
        );
    }
    admin.with("host", "go.example").get("/").await.expect(200).says("https://go.example/printed");
    assert!(is_certified(&new, "old.example").await);
    add(&admin, "old.example").await.expect(422).says("main links");
}

#[tokio::test]
async fn a_ban_stops_a_teams_landings_and_moved_links_keep_their_certificate() {
    let app = App::start().await;
    let owner = app.team("owner").await;
    let admin = app.admin().await;
    add(&owner, "go.example").await.expect(201);
    admin.form("/app/admin/short-domains/1/decide", &[("value", "approve")]).await.expect(303);
    owner
        .api("PATCH", "/domains/go.example", json!({ "not_found_url": "https://a.example/" }))
        .await
        .expect(200);
    let there = app.visitor.with("host", "go.example");
    for (change, answer) in [("ban", "404"), ("enable", "https://a.example/")] {
        admin.form("/app/admin/users/1", &[("value", change)]).await.expect(303);
        assert_eq!(there.follow("/any").await, answer);
    }

    link_on(&owner, "go.example", "sale", "https://b.example/").await.expect(201);
    owner.sign_in("owner", crate::rig::PASSWORD).await.expect(303);
    owner
        .form(
            "/app/links/bulk",
            &[("verb", "move"), ("confirmed", "on"), ("every", "on"), ("to", "1"), ("workspace", "2")],
        )
        .await
        .expect(303);
    owner.api("DELETE", "/domains/go.example", Value::Null).await.expect(422);
    owner.form("/app/workspace/delete", &[("name", "Print")]).await.expect(303);
    assert_eq!([there.follow("/sale").await, there.follow("/any").await], ["https://b.example/", "404"]);
    assert!(is_certified(&app, "go.example").await);
}

#[tokio::test]
async fn a_workspace_with_a_hundred_domains_gets_no_more_by_claim_or_by_gift() {
    let app = App::start().await;
    // Their own workspace is 1, and the team's is 2.
    let owner = app.team("owner").await;
    let rows = Vec::from_iter((0..100).map(|n| format!("('n{n}.example', 1)"))).join(", ");
    let insert = format!("INSERT INTO domain (host, workspace_id) VALUES ('go.example', 2), {rows}");
    app.database.execute(&insert).await;

    let alone = app.key("owner", service::Scope::Write).await;
    assert_eq!(add(&alone, "more.example").await.problem(), "422 invalid_request host");
    let give = async || owner.form("/app/workspace/domains/go.example/move", &[("to", "1")]).await;
    give().await.expect(422);
    alone.delete("/domains/n0.example").await;
    give().await.expect(303);
    assert_eq!(app.database.count("domain WHERE host = 'go.example' AND workspace_id = 1").await, 1);
}
