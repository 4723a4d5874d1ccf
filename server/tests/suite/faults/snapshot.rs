//! Servers that start without their database.

use std::fs;

use serde_json::json;

use crate::rig::{Install, Outage, Server, counted, eventually, metric};

async fn with_snapshot() -> (Install, Outage, String, Server) {
    let mut install = Install::migrated().await;
    let outage = Outage::possible_for(&mut install).await;
    let key = install.populate().await;
    let server = install.set("PITH_CACHE_MB", 1).set("PITH_API_RATE", 0).serve().await;
    server.has_snapshot(&key).await;
    (install, outage, key, server)
}

#[tokio::test(flavor = "multi_thread")]
async fn every_link_works_as_it_did_and_its_clicks_are_counted_later() {
    let (install, outage, key, server) = with_snapshot().await;
    let admin = server.admin(&key).await;
    let long = |n| format!("https://a.example/{n}/{}", "x".repeat(8_000));
    let links = Vec::from_iter((0..200).map(|n| json!({ "url": long(n), "alias": format!("n{n}") })));
    for half in links.chunks(100) {
        admin.api("POST", "/links/bulk", json!({ "links": half })).await.expect(200);
    }
    for link in [
        json!({ "alias": "ruled", "rules": [{ "url": "https://b.example/", "query": "b" }] }),
        json!({
            "alias": "local", "visitor_query_wins": true,
            "rules": [{ "url": "https://b.example/?ref=web", "ip_addresses": ["127.0.0.0/8"] }],
        }),
        json!({ "alias": "shut", "password": "sesame" }),
        json!({ "alias": "early", "starts_at": "2900-01-01T00:00:00Z" }),
        json!({ "alias": "few", "max_clicks": 5 }),
    ] {
        let mut link = link;
        link["url"] = json!("https://a.example/");
        admin.create(link).await.expect(201);
    }
    admin.link("blocked", "https://blocked.example/").await;
    admin.link("listed", "https://listed.example/").await;
    admin.api("POST", "/domains", json!({ "host": "go.example" })).await.expect(201);
    admin.form("/app/admin/short-domains/1/decide", &[("value", "approve")]).await;
    let own = json!({ "url": "https://own.example/", "alias": "sale", "domain": "go.example" });
    admin.create(own).await.expect(201);
    admin.upload("/app/admin/lists/upload", &[("name", "Bad")], b"listed.example").await;
    admin.open("/app/admin/lists", "/apply").await.send().await;
    admin.api("POST", "/admin/blocked-domains", json!({ "domain": "blocked.example" })).await.expect(201);
    server.kill().await;

    outage.begin();
    let server = install.serve().await;
    let visitor = &server.visitor;
    assert_eq!(visitor.get("/api/health").await.json()["database"], false);
    for n in 0..200 {
        assert_eq!(visitor.follow(&format!("/n{n}")).await, long(n));
    }
    for (path, answer) in [
        ("/sale", "https://a.example/sale"),
        ("/SALE).", "https://a.example/sale"),
        ("/ruled", "https://a.example/"),
        ("/ruled?b", "https://b.example/?b"),
        ("/local?ref=poster", "https://b.example/?ref=poster"),
        ("/shut", "200"),
        ("/early", "404"),
        ("/few", "503"),
        ("/blocked", "410"),
        ("/listed", "410"),
        ("/unknown", "503"),
    ] {
        assert_eq!(visitor.follow(path).await, answer, "{path}");
    }
    assert_eq!(visitor.with("host", "go.example").follow("/sale").await, "https://own.example/");
    visitor.form("/shut", &[("password", "wrong")]).await.expect(403);
    visitor.form("/shut", &[("password", "sesame")]).await.expect(303);
    server.kill().await;

    outage.end();
    let server = install.serve().await;
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, 207);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_link_never_comes_back_as_it_was() {
    let (install, outage, key, server) = with_snapshot().await;
    let other = install.another_node("other").serve().await;
    let admin = server.admin(&key).await;
    let mut paths = Vec::new();
    for alias in ["edited", "deleted", "disabled", "elsewhere", "meanwhile"] {
        paths.push(admin.link(alias, "https://old.example/").await);
    }
    let new = json!({ "url": "https://new.example/" });
    let elsewhere = other.visitor.with_key(&key);
    elsewhere.api("PATCH", &paths[3], new.clone()).await.expect(200);
    eventually("https://new.example/", async || server.visitor.follow("/elsewhere").await).await;
    admin.form(&format!("/app/admin{}/disable", paths[2]), &[]).await.expect(303);
    admin.delete(&paths[1]).await;
    admin.api("PATCH", &paths[0], new.clone()).await.expect(200);
    server.kill().await;
    elsewhere.api("PATCH", &paths[4], new).await.expect(200);
    other.kill().await;

    let sees = async |server: &Server, last: &str| {
        for (path, answer) in [
            ("/edited", "https://new.example/"),
            ("/deleted", "410"),
            ("/disabled", "410"),
            ("/elsewhere", "https://new.example/"),
        ] {
            assert_eq!(server.visitor.follow(path).await, answer, "{path}");
        }
        eventually(last, async || server.visitor.follow("/meanwhile").await).await;
    };
    outage.begin();
    let server = install.serve().await;
    sees(&server, "https://old.example/").await;
    // It goes on from where it stood, and so hears of what it missed.
    outage.end();
    sees(&server, "https://new.example/").await;
    server.kill().await;
    outage.begin();
    sees(&install.serve().await, "https://new.example/").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_torn_damaged_or_foreign_snapshot_is_not_believed_and_is_made_again() {
    let (theirs, _outage, _, server) = with_snapshot().await;
    server.kill().await;
    let foreign = fs::read(theirs.database.data_dir().join("snapshot/links")).unwrap();
    let (install, outage, key, mut server) = with_snapshot().await;
    let garble_sale = |bytes: &mut Vec<u8>| {
        let place = bytes.windows(14).position(|text| text == b"a.example/sale").unwrap();
        let last = bytes.windows(14).rposition(|text| text == b"a.example/sale").unwrap();
        bytes[place] = b'b';
        bytes[last] = b'b';
    };
    type Damage<'a> = &'a dyn Fn(&mut Vec<u8>);
    let cases: [(&str, Damage); 5] = [
        ("links", &|bytes| bytes.truncate(400)),
        ("links", &garble_sale),
        ("links", &|bytes| *bytes = foreign.clone()),
        ("blocks", &|bytes| bytes[20] ^= 1),
        ("domains", &Vec::clear),
    ];
    for (name, damage) in cases {
        server.kill().await;
        let path = install.database.data_dir().join("snapshot").join(name);
        let mut bytes = fs::read(&path).unwrap();
        damage(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        outage.begin();
        server = install.launch().await;
        assert_eq!(server.visitor.follow("/sale").await, "503", "{name}");
        outage.end();
        eventually(200, async || server.visitor.with_key(&key).get("/api/v1/links").await.status).await;
        eventually(true, async || fs::read(&path).is_ok_and(|now| now != bytes)).await;
        server.has_snapshot(&key).await;
    }
    server.kill().await;
    outage.begin();
    assert_eq!(install.serve().await.visitor.follow("/sale").await, "https://a.example/sale");
}

#[tokio::test(flavor = "multi_thread")]
async fn links_that_do_not_fit_in_memory_are_answered_from_the_disk() {
    let (_install, _outage, key, server) = with_snapshot().await;
    let admin = server.visitor.with_key(&key);
    let long = |n| format!("https://a.example/{n}/{}", "x".repeat(8_000));
    let links = Vec::from_iter((0..100).map(|n| json!({ "url": long(n), "alias": format!("n{n}") })));
    admin.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200);
    for n in 0..100 {
        assert_eq!(server.visitor.follow(&format!("/n{n}")).await, long(n));
    }
    assert!(metric(&admin, r#"pith_cache_fills_total{source="disk"}"#).await > 0.0);
    assert_eq!(metric(&admin, "pith_cache_lookups_total").await, 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn turning_it_off_deletes_it() {
    let (mut install, _outage, _, server) = with_snapshot().await;
    server.kill().await;
    let server = install.set("PITH_SNAPSHOT", false).serve().await;
    assert_eq!(server.visitor.follow("/sale").await, "https://a.example/sale");
    assert!(!install.database.data_dir().join("snapshot").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alias_that_was_freed_while_a_node_was_stopped_is_gone_there_though_its_link_was_purged() {
    let (install, _outage, key, server) = with_snapshot().await;
    server.kill().await;
    let other = install.another_node("other").serve().await;
    let admin = other.admin(&key).await;
    install.run("user add bo@example.com").await.unwrap();
    let reserve = [("words", "sale"), ("reserved_for", "bo@example.com")];
    admin.form("/app/admin/words/reserve", &reserve).await;
    admin
        .open("/app/admin/words/conflicts", "/hand-over")
        .await
        .with("confirmed", "on")
        .send()
        .await
        .expect(303);
    assert_eq!(other.visitor.follow("/sale").await, "404");
    install
        .database
        .execute("UPDATE url SET deleted_at = 1; UPDATE job SET run_at = (SELECT max(at) FROM event)")
        .await;
    eventually(0, async || install.database.count("url").await).await;

    let server = install.serve().await;
    eventually("404", async || server.visitor.follow("/sale").await).await;
}
