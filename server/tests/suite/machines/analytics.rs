use std::time::Duration;

use serde_json::json;

use super::sees;
use crate::rig::{App, Client, Install, Line, Load, Proxy, TestDatabase, eventually, metric};

const DAY: Duration = Duration::from_hours(24);

async fn has_clicks(admin: &Client, clicks: u64) {
    eventually(clicks, async || admin.get("/api/v1/stats?period=all").await.json()["clicks"].take()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_statistics_move_under_load_and_no_click_is_lost_or_counted_twice() {
    let mut install = Install::migrated().await;
    let analytics = TestDatabase::new().await;
    let key = install.populate().await;
    let mut old = install.serve().await;
    let load = Load::gently(&old.visitor, "/sale");
    eventually(true, async || install.database.visits().await > 0).await;

    let itself = format!("analytics move --analytics-database-url {}", install.database.url);
    assert!(install.run(&itself).await.unwrap_err().contains("empty database"));
    let second = install.set("PITH_ANALYTICS_DATABASE_URL", &analytics.url).another_node("early");
    let early = second.serve().await;
    let admin = early.admin(&key).await;
    sees(&admin, "Statistics", "pith analytics move").await;
    early.visitor.get("/news").await.expect(302);
    for says in ["Moved the statistics", "already been moved"] {
        assert!(install.run("analytics move").await.unwrap().contains(says));
    }

    let mut astray = install.another_node("astray");
    let astray = astray.set("PITH_ANALYTICS_DATABASE_URL", TestDatabase::new().await.url).serve().await;
    sees(&admin.at(&astray.visitor.base), "Statistics", "check its URL").await;

    // This node still lacks the setting, and keeps its clicks until it has it.
    load.sees_more(100).await;
    let (_, redirected) = load.stop().await;
    eventually(true, async || old.output().contains("set PITH_ANALYTICS_DATABASE_URL")).await;
    old.terminate().await;
    let _restarted = install.serve().await;
    has_clicks(&admin, redirected + 1).await;
    assert_eq!(admin.read("/stats").await["visitors"], 2);
    assert_eq!((analytics.visits().await, install.database.visits().await), (redirected as i64 + 1, 0));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_an_analytics_outage_touches_only_the_statistics() {
    let analytics = TestDatabase::new().await;
    let proxy = Proxy::before(&analytics.url).await;
    proxy.set(Line::Cut);
    let app = App::with(|it| it.config.topology.analytics = proxy.url.parse().ok()).await;
    let admin = app.admin().await;
    let link = admin.link("sale", "https://a.example/").await;
    for (round, line) in (1..).zip([Line::Cut, Line::Frozen]) {
        proxy.set(line);
        let url = format!("https://a.example/{round}");
        admin.form(&format!("/app{link}/edit"), &[("url", &url)]).await.expect(303);
        assert_eq!(app.visitor.follow("/sale").await, url);
        eventually(round, async || admin.read(&link).await["clicks"].take()).await;
        assert!(!admin.get("/").await.expect(200).text.contains("banner bad"));
        admin.get(&format!("/app{link}")).await.expect(200).says("can’t be shown right now").says("Settings");
        assert_eq!(admin.get("/api/v1/stats").await.problem(), "503 unavailable");
        proxy.set(Line::Open);
        has_clicks(&admin, round).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_visits_in_their_own_database_are_merged_expire_and_can_be_erased() {
    let analytics = TestDatabase::new().await;
    let app = App::with(|it| {
        it.config.topology.analytics = analytics.url.parse().ok();
        it.config.visit_days = 3;
    })
    .await;
    let admin = app.admin().await;
    let link = admin.link("sale", "https://a.example/").await;
    admin.link("news", "https://a.example/").await;
    for day in 1..=3 {
        app.clock.advance(DAY);
        for path in ["/sale", "/news"] {
            app.visitor.get(path).await.expect(302);
        }
        has_clicks(&admin, day * 2).await;
    }
    app.database.merge().await;
    assert_eq!(analytics.count("visit_block WHERE is_folded").await, 3);
    app.pass(DAY * 3, "expire_visits").await;
    eventually(1, async || analytics.count("visit_block").await).await;
    has_clicks(&admin, 6).await;

    admin.delete(&format!("{link}/stats")).await;
    let left = json!([admin.read(&link).await["clicks"], admin.read("/stats?period=all").await["clicks"]]);
    assert_eq!((left, analytics.visits().await), (json!([0, 3]), 1));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_click_log_counts_once_though_only_the_main_database_committed() {
    let analytics = TestDatabase::new().await;
    let app = App::with(|it| it.config.topology.analytics = analytics.url.parse().ok()).await;
    let admin = app.admin().await;
    let link = admin.link("sale", "https://a.example/").await;
    let fail_at_commit = "
        CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''crash''; END';
        CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON imported_click INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION fail()";
    has_clicks(&admin, 0).await;
    analytics.execute(fail_at_commit).await;
    let log = "click_id,click_time,shorturl,user_agent\n1,2024-03-01 10:00:00,sale,Mozilla/5.0 Firefox/140.0";
    admin.upload("/app/imports", &[], log.as_bytes()).await.expect(303);
    admin.form("/app/imports/1/start", &[]).await.expect(303);
    eventually(1, async || {
        app.database.count("job WHERE lane = 'imports' AND attempts = 1 AND node IS NULL").await
    })
    .await;
    assert_eq!(admin.read(&link).await["clicks"], 1);
    analytics.execute("DROP FUNCTION fail CASCADE").await;
    app.clock.advance(Duration::from_mins(5));
    has_clicks(&admin, 1).await;
    assert_eq!(admin.read(&link).await["clicks"], 1);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_kills_on_two_nodes_count_each_click_and_visitor_once() {
    let mut install = Install::migrated().await;
    let analytics = TestDatabase::new().await;
    let key = install.populate().await;
    let other = install.set("PITH_ANALYTICS_DATABASE_URL", &analytics.url).another_node("other");
    let installs = [&install, &other];
    let mut nodes = vec![install.serve().await, other.serve().await];
    for round in 0..6 {
        let loads = [0, 1].map(|at| Load::gently(&nodes[at].visitor, ["/sale", "/news"][round / 3]));
        install.database.hurry("merge_visits").await;
        tokio::time::sleep(Duration::from_millis(600 + 130 * round as u64)).await;
        nodes.remove(round % 2).kill().await;
        for load in loads {
            load.stop().await;
        }
        nodes.insert(round % 2, installs[round % 2].serve().await);
    }
    let admins = [0, 1].map(|at| nodes[at].visitor.with_key(&key));
    for admin in &admins {
        eventually(0.0, async || metric(admin, "pith_journal_backlog_bytes").await).await;
    }
    let clicks: i64 = install.database.column::<i64>("SELECT clicks FROM link_total").await.iter().sum();
    assert_eq!(analytics.visits().await, clicks);
    for query in ["period=all", "browser=Firefox"] {
        let stats = admins[0].read(&format!("/stats?{query}")).await;
        assert_eq!([&stats["clicks"], &stats["visitors"]], [clicks, 2], "{query}");
    }
}
