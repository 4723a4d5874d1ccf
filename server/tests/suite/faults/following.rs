//! Changes that another process makes.

use futures_util::future::join_all;
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use crate::rig::{App, Install, eventually, metric};

#[tokio::test]
async fn a_link_made_by_a_command_resolves_on_the_very_next_request() {
    let install = Install::migrated().await;
    install.populate().await;
    let server = install.serve().await;
    for n in 0..10 {
        let path = format!("/Fresh{n}");
        assert_eq!(server.visitor.follow(&path).await, "404");
        install.shorten(&format!("fresh{n}")).await;
        assert_eq!(server.visitor.follow(&path).await, format!("https://a.example/fresh{n}"));
    }
}

#[tokio::test]
async fn an_edit_a_block_and_a_delete_by_another_process_reach_the_cache() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let first = install.serve().await;
    let other_folder = install.database.data_dir().with_file_name("other");
    let second = install.set("PITH_DATA_DIR", other_folder.display()).serve().await;
    let admin = second.visitor.with_key(&key);
    let link = admin.link("offer", "https://old.example/").await;
    let sees = async |expected| {
        eventually([expected; 2], async || {
            [first.visitor.follow("/offer").await, first.visitor.follow("/OFFER.").await]
        })
        .await;
    };
    sees("https://old.example/").await;

    admin.api("PATCH", &link, json!({ "url": "https://new.example/" })).await.expect(200);
    sees("https://new.example/").await;
    admin.api("POST", "/admin/blocked-domains", json!({ "domain": "new.example" })).await.expect(201);
    sees("410").await;
    admin.delete("/admin/blocked-domains/1").await;
    sees("https://new.example/").await;
    admin.delete(&link).await;
    sees("410").await;
}

#[tokio::test]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_events_are_followed_though_they_commit_out_of_order() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    ana.link("slow", "https://old.example/").await;
    assert_eq!(app.visitor.follow("/slow").await, "https://old.example/");

    let db = app.database.connect().await;
    let slow = db.begin().await.unwrap();
    let edit = "UPDATE url SET destination = 'https://new.example/'; \
        INSERT INTO event (at, kind, link_id) SELECT 0, 'link_changed', id FROM url";
    slow.execute_unprepared(edit).await.unwrap();
    ana.link("quick", "https://a.example/").await;
    // A refusal waits for a round of following, so the later event has now been read.
    assert_eq!(app.visitor.follow("/unknown").await, "404");
    slow.commit().await.unwrap();
    eventually("https://new.example/", async || app.visitor.follow("/slow").await).await;
}

#[tokio::test]
async fn known_links_and_scans_cost_no_lookups_and_concurrent_misses_share_one() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.set("PITH_API_RATE", 0).serve().await;
    let admin = server.visitor.with_key(&key);
    let lookups_for = async |paths: Vec<String>| {
        let before = metric(&admin, "pith_cache_lookups_total").await;
        join_all(paths.iter().map(|path| server.visitor.get(path))).await;
        metric(&admin, "pith_cache_lookups_total").await - before
    };
    assert_eq!(lookups_for(vec!["/sale".into(), "/news".into()]).await, 0.0);
    assert_eq!(lookups_for(vec!["/SALE.".into(); 50]).await, 1.0);
    eventually(0.0, async || lookups_for((0..50).map(|n| format!("/guess{n}")).collect()).await).await;
}

#[tokio::test]
async fn links_that_do_not_fit_the_cache_still_resolve() {
    let app = App::with(|it| it.config.cache_bytes = 64 << 10).await;
    let admin = app.admin().await;
    let url = |n| format!("https://a.example/{n}/{}", "x".repeat(500));
    let links: Vec<_> = (0..200).map(|n| json!({ "url": url(n), "alias": format!("n{n}") })).collect();
    admin.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200);
    for n in 0..200 {
        assert_eq!(app.visitor.follow(&format!("/n{n}")).await, url(n));
    }
    assert!((1.0..=65_536.0).contains(&metric(&admin, "pith_cache_bytes").await));
}

#[tokio::test]
async fn a_database_that_goes_back_in_time_under_a_running_node_is_loaded_again() {
    let app = App::start().await;
    app.user("ana").await.link("sale", "https://new.example/").await;
    assert_eq!(
        [app.visitor.follow("/unknown").await, app.visitor.follow("/sale").await],
        ["404", "https://new.example/"]
    );
    app.database.execute("UPDATE url SET destination = 'https://old.example/'; DELETE FROM event").await;
    eventually("https://old.example/", async || app.visitor.follow("/sale").await).await;
}
