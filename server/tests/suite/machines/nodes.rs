use axum::Router;
use axum::response::Html;
use futures_util::future::join_all;
use serde_json::json;

use crate::rig::{
    Client, Daemon, Install, Line, Load, PASSWORD, Proxy, Site, counted, eventually, free_address,
};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_nodes_that_start_together_behind_pgbouncer_act_as_one() {
    let site = Site::start("127.0.0.1", Router::new().fallback(async || Html("<title>Menu</title>"))).await;
    let mut install = Install::empty().await;
    let bouncer = Daemon::pgbouncer(&install.database.url).await;
    install.set("DATABASE_URL", &bouncer.url).set("PITH_PGBOUNCER", true);
    install.set("PITH_FETCH_TITLES", true).set("PITH_FETCH_ALLOW", "127.0.0.1");
    let installs = ["a", "b", "c"].map(|name| install.another_node(name));
    let servers = join_all(installs.iter().map(Install::serve)).await;
    assert!(servers.iter().all(|server| !server.output().contains("ERROR")), "{}", servers[0].output());
    install.run("user add admin@example.com --admin").await.unwrap();
    let admin =
        servers[0].admin(&install.run("key add admin@example.com --scope admin").await.unwrap()).await;
    let nodes: Vec<_> = servers.iter().map(|server| admin.at(&server.visitor.base)).collect();
    let everywhere = async |path| join_all(nodes.iter().map(|node| node.follow(path))).await;

    let make = async |n: usize| {
        let alias = format!("n{n}");
        let url = site.url(&format!("/{n}"));
        let link = nodes[n % 3].link(&alias, &url).await;
        assert_eq!(nodes[(n + 1) % 3].follow(&format!("/{alias}")).await, url);
        link
    };
    let mut links = Vec::new();
    for round in 0..4 {
        links.extend(join_all([0, 1, 2].map(|n| make(round * 3 + n))).await);
    }
    eventually(12, async || install.database.count("url WHERE title = 'Menu'").await).await;
    assert_eq!((site.asked().len(), counted(&install, &nodes).await), (12, 12), "each job ran on one node");

    nodes[1].api("PATCH", &links[0], json!({ "url": "mailto:a@b.example" })).await.expect(200);
    eventually(["mailto:a@b.example"; 3], async || everywhere("/n0").await).await;
    nodes[2].api("POST", "/admin/blocked-domains", json!({ "domain": "127.0.0.1" })).await.expect(201);
    eventually(["410"; 3], async || everywhere("/n1").await).await;
    nodes[0].get("/app/admin/machines").await.says("node-a").says("node-b").says("node-c");

    nodes[1].form("/app/account/keys/1/revoke", &[]).await.expect(303);
    eventually(401, async || nodes[2].get("/api/v1/links").await.status).await;
    let session = admin.cookie.lock().unwrap().clone().unwrap();
    nodes[1].form("/app/sign-out", &[]).await.expect(303);
    assert!(!Client::new(&nodes[2].base).with("cookie", session).is_signed_in().await);
    for n in 0..10 {
        assert_ne!(nodes[n % 3].sign_in("admin", "a wrong guess").await.status, 429);
    }
    nodes[2].sign_in("admin", PASSWORD).await.expect(429);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_rolling_restart_behind_haproxy_fails_no_request_and_loses_no_click() {
    let mut install = Install::migrated().await;
    let key = install.set("PITH_STOP_DELAY", 3).set("PITH_DRAIN_TIMEOUT", 60).populate().await;
    let mut installs = ["a", "b", "c"].map(|name| install.another_node(name));
    let addresses = [(); 3].map(|()| free_address());
    installs.iter_mut().zip(&addresses).for_each(|(node, address)| _ = node.set("PITH_LISTEN", address));
    let mut servers = join_all(installs.iter().map(Install::serve)).await;
    let balancer = Daemon::balancer(&addresses).await;

    let load = Load::gently(&Client::new(&balancer.url), "/sale");
    for (server, node) in servers.iter_mut().zip(&installs) {
        load.sees_more(200).await;
        assert!(server.terminate().await.success());
        assert_eq!(node.segments().len(), 0, "a node that stops drains its journal");
        *server = node.serve().await;
    }
    load.sees_more(200).await;
    let (sent, redirected) = load.stop().await;
    let nodes = servers.iter().map(|it| it.visitor.with_key(&key));
    assert_eq!((sent, counted(&install, &nodes.collect::<Vec<_>>()).await), (redirected, redirected));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_dead_nodes_journal_is_rescued_by_a_command() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let proxy = Proxy::before(&install.database.url).await;
    let living = install.serve().await;
    let mut dead = install.another_node("dead");
    let server = dead.set("DATABASE_URL", &proxy.url).serve().await;
    eventually(2, async || install.database.count("node").await).await;
    proxy.set(Line::Cut);
    join_all((0..25).map(|_| server.visitor.get("/sale"))).await;
    assert!(
        dead.set("DATABASE_URL", &install.database.url)
            .run("journal drain")
            .await
            .unwrap_err()
            .contains("another Pith server")
    );
    server.kill().await;

    let admin = living.admin(&key).await;
    install.database.execute("UPDATE node SET seen_at = seen_at - 60000 WHERE name = 'node-dead'").await;
    admin.get("/app/admin/machines").await.says("Forget node-dead").says("pith journal drain");
    let other = Install::empty().await;
    other.run("migrate").await.unwrap();
    let mistaken = dead.run(&format!("journal drain --database-url {}", other.database.url)).await;
    assert!(mistaken.unwrap_err().contains("another database"));
    for says in ["has been counted", "already empty"] {
        assert!(dead.run("journal drain").await.unwrap().contains(says));
    }
    assert_eq!((counted(&install, &[admin]).await, install.database.count("node").await), (25, 1));
}
