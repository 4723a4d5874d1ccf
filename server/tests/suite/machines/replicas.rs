use serde_json::json;

use super::{A_WHILE, catch_up, remember_nothing, sees, trace};
use crate::rig::{App, Daemon, Install, Line, Load, Postgres, Proxy, counted, eventually};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_replica_takes_misses_and_statistics_and_is_never_wrongly_believed() {
    let primary = Postgres::start();
    let app = App::on(primary.database(), |_| {}).await;
    let replica = primary.replica();
    let admin = app.admin().await;
    let proxy = Proxy::before(&replica.url).await;
    let edited = admin.link("edited", "https://old.example/").await;
    let deleted = admin.link("deleted", "https://a.example/").await;
    admin.link("steady", "https://a.example/").await;
    let node = app.node(|it| {
        remember_nothing(it);
        it.topology.replicas = vec![proxy.url.parse().unwrap()];
    });
    let node = admin.at(&node.await);
    eventually("https://old.example/ from replica", async || trace(&node, "/edited").await).await;
    eventually(true, async || node.read("/stats").await["clicks"] == admin.read("/stats").await["clicks"])
        .await;

    replica.database().execute("SELECT pg_wal_replay_pause()").await;
    admin.link("new", "https://new.example/").await;
    admin.api("PATCH", &edited, json!({ "url": "https://new.example/" })).await.expect(200);
    admin.delete(&deleted).await;
    catch_up(&node).await;
    for (path, answer) in [
        ("/new", "https://new.example/ from primary"),
        ("/edited", "https://new.example/ from primary"),
        ("/deleted", "410 from primary"),
        ("/steady", "https://a.example/ from replica"),
    ] {
        assert_eq!(trace(&node, path).await, answer);
    }
    let clicks = async |at: &crate::rig::Client| at.read("/stats").await["clicks"].as_i64().unwrap();
    eventually(true, async || clicks(&node).await < clicks(&admin).await).await;
    app.clock.advance(A_WHILE);
    assert_eq!(trace(&node, "/edited").await, "https://new.example/ from primary");
    sees(&node, "Replica", "more than a minute behind").await;

    replica.database().execute("SELECT pg_wal_replay_resume()").await;
    for line in [Line::Frozen, Line::Cut] {
        proxy.set(Line::Open);
        eventually("https://new.example/ from replica", async || trace(&node, "/edited").await).await;
        proxy.set(line);
        assert_eq!(trace(&node, "/steady").await, "https://a.example/ from primary");
        node.read("/stats").await;
        sees(&node, "Replica", "Not in use").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_nodes_follow_a_promotion_and_redirects_never_stop() {
    let first = Postgres::start();
    let second = first.replica();
    let follower = Daemon::to_the_primary(&first, &second).await;
    let mut install = Install::on(second.database());
    let key =
        install.set("DATABASE_URL", &follower.url).set("PITH_REPLICA_URLS", &second.url).populate().await;
    // Each commit then waits for the replica, so the promotion loses none.
    first.database().execute("ALTER SYSTEM SET synchronous_standby_names = '*'").await;
    first.database().execute("SELECT pg_reload_conf()").await;
    let server = install.serve().await;
    let admin = server.visitor.with_key(&key);
    let load = Load::gently(&server.visitor, "/sale");
    eventually(true, async || install.database.count("link_total WHERE clicks > 0").await > 0).await;

    first.control("stop", &["immediate"]);
    load.sees_more(200).await;
    second.control("promote", &[]);
    let after = json!({ "url": "https://after.example/", "alias": "after" });
    eventually(true, async || [200, 201].contains(&admin.create(after.clone()).await.status)).await;
    load.sees_more(200).await;
    let (sent, redirected) = load.stop().await;
    eventually("https://after.example/", async || server.visitor.follow("/after").await).await;
    eventually(redirected + 1, async || admin.read("/stats").await["clicks"].take()).await;
    assert_eq!((sent, counted(&install, &[admin]).await), (redirected, redirected + 1));
}
