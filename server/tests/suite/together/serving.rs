//! The snapshot and a base path, against moderation, imports, other nodes, outages and backups.

use serde_json::json;

use crate::rig::{App, Install, Outage, Server, eventually};

/// A 404 under a path waits until the node has followed every event, and put that on its disk.
async fn kill_once_caught_up(server: Server) {
    eventually("404", async || server.visitor.follow("/not/there").await).await;
    server.kill().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_another_node_imported_and_moderated_holds_under_a_base_path_after_a_restart_in_an_outage() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    install.run("user add bo@example.com").await.unwrap();
    install.run("shorten https://a.example/his --user bo@example.com --alias banned").await.unwrap();
    install.shard_if_possible().await;
    let outage = Outage::possible_for(&mut install).await;
    let server = install.set("PITH_BASE_URL", "http://pith.example/s").serve().await;
    server.has_snapshot(&key).await;
    let other_node = install.another_node("other");
    let other = other_node.serve().await;
    let admin = other.admin(&key).await;
    let file = "alias,url\nfine,https://fine.example/\ntaken,https://taken.example/\n\
        blocked,https://blocked.example/";
    admin.import(file, &[]).await;
    admin.form("/s/app/admin/links/takedowns", &[("host", "taken.example")]).await.expect(303);
    admin.api("POST", "/admin/blocked-domains", json!({ "domain": "blocked.example" })).await.expect(201);
    admin.form("/s/app/admin/users/2", &[("value", "ban")]).await.expect(303);
    other.kill().await;
    kill_once_caught_up(server).await;

    outage.begin();
    let server = install.serve().await;
    for (path, answer) in [
        ("/s/sale", "https://a.example/sale"),
        ("/sale", "https://a.example/sale"),
        ("/s/fine", "https://fine.example/"),
        ("/s/taken", "410"),
        ("/s/blocked", "410"),
        ("/s/banned", "410"),
        ("/s/unknown", "503"),
    ] {
        assert_eq!(server.visitor.follow(path).await, answer, "{path}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_snapshot_that_is_newer_than_a_restored_database_is_made_again() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let outage = Outage::possible_for(&mut install).await;
    let backup = install.database.data_dir().with_file_name("pith.backup").display().to_string();
    install.run(&format!("backup {backup}")).await.unwrap();
    // A restore deletes the snapshot of its own data folder, and can't reach this one.
    let node = install.another_node("other");
    let server = node.serve().await;
    server.has_snapshot(&key).await;
    let admin = server.visitor.with_key(&key);
    admin.change(json!({ "filter": {}, "action": { "set": { "url": "https://later.example/" } } })).await;
    admin.link("later", "https://later.example/").await;
    kill_once_caught_up(server).await;
    // As if it had been silent for long enough.
    install.database.execute("DELETE FROM node").await;
    install.run(&format!("restore {backup} --replace")).await.unwrap();

    let server = node.serve().await;
    eventually("404", async || server.visitor.follow("/later").await).await;
    assert_eq!(server.visitor.follow("/sale").await, "https://a.example/sale");
    server.has_snapshot(&key).await;
    server.kill().await;

    outage.begin();
    let server = node.serve().await;
    assert_eq!(server.visitor.follow("/sale").await, "https://a.example/sale");
    assert_eq!(server.visitor.follow("/later").await, "503");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edit_that_a_visitor_has_seen_before_its_event_came_outlasts_a_crash() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let outage = Outage::possible_for(&mut install).await;
    let server = install.serve().await;
    server.has_snapshot(&key).await;
    // No event tells of it, and a spelling that is new to the node is read from the database.
    install.database.execute("UPDATE url SET destination = 'https://a.example/edited'").await;
    assert_eq!(server.visitor.follow("/SALE").await, "https://a.example/edited");
    server.kill().await;

    outage.begin();
    let server = install.serve().await;
    for path in ["/SALE", "/sale"] {
        assert_eq!(server.visitor.follow(path).await, "https://a.example/edited", "{path}");
    }
}

#[tokio::test]
async fn short_links_under_a_base_path_are_imported_and_exported_without_it() {
    let app = App::with(|it| it.links.base_url = "https://example.com/s".parse().unwrap()).await;
    let ana = app.user("ana").await;
    let file = "short_url,url\n\
        https://example.com/s/sale,https://a.example/sale\n\
        https://example.com/shoes,https://a.example/shoes\n\
        https://other.example/s/far,https://a.example/far";
    ana.import(file, &[]).await;
    ana.link("s/typed", "https://a.example/typed").await;

    let export = ana.get("/s/api/v1/export?format=json").await.expect(200).bytes;
    let again = App::with(|it| it.links.base_url = "https://example.com/s".parse().unwrap()).await;
    again.user("ana").await.import(&export, &[]).await;
    for (path, page) in
        [("/s/sale", "sale"), ("/shoes", "shoes"), ("/s/s/far", "far"), ("/s/s/typed", "typed")]
    {
        for visitor in [&app.visitor, &again.visitor] {
            assert_eq!(visitor.follow(path).await, format!("https://a.example/{page}"), "{path}");
        }
    }
}
