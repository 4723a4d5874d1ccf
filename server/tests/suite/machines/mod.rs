//! More than one machine, against the real servers.

mod analytics;
mod nodes;
mod regions;
mod replicas;
mod shards;
mod valkey;

use std::time::Duration;

use crate::rig::{App, Client, Install, eventually, metric};

/// Longer than an edit is remembered.
const A_WHILE: Duration = Duration::from_mins(12);

/// Every visit to such a node is looked up in another server.
fn remember_nothing(config: &mut service::Config) {
    config.cache_bytes = 1;
    config.keeps_snapshot = false;
}

/// Where a visit leads, and who had the link: `https://a.example/ from replica`.
async fn trace(admin: &Client, path: &str) -> String {
    const SOURCES: [&str; 4] = ["region", "valkey", "replica", "primary"];
    let fills =
        async |source| metric(admin, &format!(r#"pith_cache_fills_total{{source="{source}"}}"#)).await;
    let before = futures_util::future::join_all(SOURCES.map(fills)).await;
    let mut answer = admin.follow(path).await;
    for (source, before) in SOURCES.into_iter().zip(before) {
        if fills(source).await > before {
            answer += &format!(" from {source}");
        }
    }
    answer
}

/// Waits until the admins' page says this of a server.
async fn sees(admin: &Client, role: &str, state: &str) {
    eventually(true, async || {
        let page = admin.get("/app/admin/machines").await.text;
        page.split("<li>")
            .any(|part| part.contains(role) && part.split("</li>").next().unwrap().contains(state))
    })
    .await;
}

/// A refusal by the filter waits for a round of following, so the node has then read every event.
async fn catch_up(admin: &Client) {
    eventually(0.0, async || {
        let before = metric(admin, "pith_cache_lookups_total").await;
        admin.get("/no-such-link").await.expect(404);
        metric(admin, "pith_cache_lookups_total").await - before
    })
    .await;
}

#[tokio::test]
async fn a_setting_that_needs_postgres_says_so_on_sqlite() {
    let mut install = Install::empty().await;
    install.unset("DATABASE_URL");
    install.run("migrate").await.unwrap();
    for (arguments, name) in [
        ("serve --replica-urls postgres://127.0.0.1/none", "PITH_REPLICA_URLS needs"),
        ("serve --valkey-url redis://127.0.0.1", "PITH_VALKEY_URL needs"),
        ("serve --analytics-database-url postgres://127.0.0.1/none", "PITH_ANALYTICS_DATABASE_URL needs"),
        ("serve --region eu", "PITH_REGION needs"),
        ("serve --pgbouncer", "PITH_PGBOUNCER needs"),
        ("shard add one postgres://127.0.0.1/none", "shards need"),
        ("shard move a --to one", "shards need"),
        ("shard list", "shards need"),
    ] {
        let refusal = install.run(arguments).await.unwrap_err();
        assert!(refusal.contains(&format!("{name} PostgreSQL")), "{refusal}");
    }
}

#[tokio::test]
async fn an_alias_that_a_new_link_takes_over_resolves_on_another_node_at_once() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let second = app.visitor.at(&app.second_node().await);
    for n in 0..5 {
        let url = format!("https://a.example/{n}");
        let link = ana.link("sale", &url).await;
        assert_eq!(second.follow("/sale").await, url);
        ana.delete(&link).await;
        eventually("410", async || second.follow("/sale").await).await;
    }
}
