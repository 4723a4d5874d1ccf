use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::rig::{Install, Load, counted, eventually, postgres_server};

#[tokio::test]
async fn twenty_kills_under_load_lose_no_answered_click_and_count_none_twice() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let mut random = StdRng::seed_from_u64(1);
    let mut before = 0;
    let mut server = install.serve().await;
    for round in 0..20 {
        let load = Load::start(&server.visitor, 64, |n| ["/sale", "/news"][n % 2].into());
        load.sees_more(64).await;
        tokio::time::sleep(Duration::from_millis(random.random_range(0..700))).await;
        server.kill().await;
        let (sent, redirected) = load.stop().await;

        // So that kills fall in merges too.
        install.database.hurry("merge_visits").await;
        // A request in flight at the kill may have been journalled and not answered.
        server = install.serve().await;
        let total = counted(&install, [&server.visitor.with_key(&key)]).await;
        assert!(
            (redirected..=sent).contains(&(total - before)),
            "round {round}: {redirected} ≤ {} ≤ {sent}",
            total - before
        );
        before = total;
    }
}

#[tokio::test]
async fn a_crash_between_the_transactions_of_one_batch_counts_each_click_once() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.set("PITH_API_RATE", 0).serve().await;
    let admin = server.visitor.with_key(&key);
    let mut codes = Vec::new();
    for _ in 0..3 {
        let made = admin
            .api("POST", "/links/bulk", json!({ "links": vec![json!({ "url": "a.example" }); 700] }))
            .await
            .json();
        codes.extend(
            made["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("/{}", it["link"]["code"].as_str().unwrap())),
        );
    }
    // The last link is clicked first and its row is refused, so only a batch's first transaction commits.
    let last = "NEW.link_id = (SELECT max(id) FROM url)";
    let refuse = |when: &str| match postgres_server() {
        None => format!(
            "DROP TRIGGER IF EXISTS refuse; \
             CREATE TRIGGER refuse BEFORE UPDATE ON link_total WHEN {when} \
             BEGIN SELECT RAISE(ABORT, 'no'); END"
        ),
        Some(_) => format!(
            "CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ \
             BEGIN IF {when} THEN RAISE 'no'; END IF; RETURN NEW; END $$;
             CREATE OR REPLACE TRIGGER refuse BEFORE UPDATE ON link_total \
             FOR EACH ROW EXECUTE FUNCTION refuse()"
        ),
    };
    install.database.execute(&refuse(last)).await;
    for code in codes.iter().rev() {
        server.visitor.get(code).await.expect(302);
    }
    eventually(2_000, async || install.database.count("link_total WHERE clicks = 1").await).await;
    server.visitor.get(&codes[0]).await.expect(302);
    server.kill().await;

    install.database.execute(&refuse("false")).await;
    let server = install.serve().await;
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, 2_101);
    assert_eq!(install.database.count("link_total WHERE clicks = 1").await, 2_099);
}

#[tokio::test]
async fn a_stop_under_load_counts_exactly_what_it_answered() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let mut server = install.serve().await;
    let load = Load::start(&server.visitor, 64, |_| "/sale".into());
    load.sees_more(1_000).await;
    assert!(server.terminate().await.success());
    let (_, redirected) = load.stop().await;
    let server = install.serve().await;
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, redirected);
}

#[tokio::test]
async fn a_merge_that_fails_at_any_write_changes_no_figure() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let mut server = install.serve().await;
    let writes = ["DELETE ON visit_block", "INSERT ON summary", "UPDATE ON summary", "UPDATE ON visit_block"];
    for (round, write) in (1..).zip(writes) {
        for (clicks, path) in [(round * 2 - 1, "/sale"), (round * 2, "/news")] {
            server.visitor.get(path).await.expect(302);
            eventually(clicks, async || install.database.visits().await).await;
        }
        let table = write.rsplit(' ').next().unwrap();
        let (refuse, allow) = match postgres_server() {
            None => (
                format!("CREATE TRIGGER refuse BEFORE {write} BEGIN SELECT RAISE(ABORT, 'no'); END"),
                "DROP TRIGGER refuse".into(),
            ),
            Some(_) => (
                format!(
                    "CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
                     AS $$ BEGIN RAISE 'no'; END $$;
                     CREATE TRIGGER refuse BEFORE {write} FOR EACH ROW EXECUTE FUNCTION refuse()"
                ),
                format!("DROP TRIGGER refuse ON {table}"),
            ),
        };
        install.database.execute(&refuse).await;
        install.database.merge().await;
        assert_eq!(install.database.visits_where("NOT is_folded").await, 2, "{write}");
        server.kill().await;
        install.database.execute(&allow).await;
        server = install.serve().await;
        let admin = server.visitor.with_key(&key);
        assert_eq!(counted(&install, [&admin]).await, round as u64 * 2, "{write}");
        install.database.merge().await;
        assert_eq!(counted(&install, [&admin]).await, round as u64 * 2, "{write}");
        assert_eq!(install.database.count("visit_block").await, 1, "{write}");
    }
}
