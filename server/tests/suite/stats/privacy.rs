//! What is kept, for how long, and erasing it.

use serde_json::json;

use super::{DAY, by, figures, recorded, travel};
use crate::rig::{App, Install, PASSWORD, eventually};

#[tokio::test]
async fn old_visits_go_and_their_totals_and_breakdowns_stay() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    ana.link("sale", "https://a.example/").await;
    for (visits, at) in (1..).zip(["01-10T10:00", "01-10T20:00", "01-12T20:00", "04-01T12:00"]) {
        travel(&app, &format!("2040-{at}Z"));
        app.visitor.with("referer", "https://from.example/").get("/sale").await;
        recorded(&ana, visits).await;
    }
    travel(&app, "2040-05-31T00:00Z");
    app.pass(DAY, "expire_visits").await;
    let left = ["visit_block", "visitor_node", "visitor_salt"];
    for (table, rows) in left.into_iter().zip([1, 0, 0]) {
        eventually(rows, async || {
            app.clock.advance(std::time::Duration::from_mins(1));
            app.database.count(table).await
        })
        .await;
    }

    let read = async |query: &str| ana.read(&format!("/stats?tz=Asia/Kolkata&{query}")).await;
    let exact = read("from=2040-01-13").await;
    assert_eq!((by(&exact, "referrers"), &exact["widened"]), (json!({ "from.example": 2 }), &json!(false)));
    assert_eq!(exact["series"][0]["clicks"], 1);
    assert_eq!(read("from=2040-01-14&to=2040-01-15").await["previous"]["clicks"], 1);

    let widened = read("from=2040-01-11").await;
    assert_eq!((by(&widened, "referrers"), &widened["clicks"]), (json!({ "from.example": 4 }), &json!(4)));
    assert_eq!((&widened["widened"], &widened["from"]), (&json!(true), &json!("2040-01-10T05:30:00+05:30")));

    let filtered = read("from=2040-01-01&referrer=from.example").await;
    assert_eq!(
        (&filtered["clicks"], &filtered["filtered_since"]),
        (&json!(1), &json!("2040-03-03T05:30:00+05:30"))
    );
    let later = read("from=2040-03-01&referrer=from.example").await;
    assert_eq!([&later["filtered_since"], &later["previous"]], [&json!(null); 2]);

    ana.sign_in("ana", PASSWORD).await;
    ana.get("/app/stats?tz=Asia/Kolkata&from=2040-01-11").await.says("the period was widened");
    ana.get("/app/stats?period=all&referrer=from.example").await.says("no longer kept");
}

#[tokio::test]
async fn erasing_a_links_statistics_takes_them_out_of_the_workspaces() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let sale = ana.link("sale", "https://a.example/").await;
    let news = ana.link("news", "https://a.example/").await;
    for at in ["01-30T10:00", "02-01T09:00", "02-01T10:00"] {
        travel(&app, &format!("2040-{at}Z"));
        for alias in ["sale", "news"] {
            app.visitor.get(&format!("/{alias}")).await;
        }
    }
    recorded(&ana, 6).await;

    // This click is still in the journal when the others are erased.
    app.database.execute("ALTER TABLE journal_position RENAME TO hidden").await;
    app.visitor.get("/sale").await;
    travel(&app, "2040-02-01T10:05Z");
    ana.delete(&format!("{sale}/stats")).await;
    assert_eq!((&ana.read(&sale).await["clicks"], app.database.visits().await), (&json!(0), 3));
    app.visitor.get("/sale?qr=1").await;
    app.database.execute("ALTER TABLE hidden RENAME TO journal_position").await;

    eventually(json!([1, 1, 1, 0]), async || figures(&ana.read(&format!("{sale}/stats")).await)).await;
    eventually(json!(1), async || ana.read(&sale).await["clicks"].clone()).await;
    for period in ["period=all", "period=24h", "browser=Firefox"] {
        let news = if period.ends_with("24h") { 2 } else { 3 };
        assert_eq!(
            by(&ana.read(&format!("/stats?{period}")).await, "aliases"),
            json!({ "news": news, "sale": 1 })
        );
    }

    ana.delete(&sale).await;
    ana.delete(&news).await;
    travel(&app, "2040-03-10T00:00Z");
    app.pass(DAY, "tidy").await;
    for table in ["visit_block", "summary"] {
        eventually(0, async || app.database.count(table).await).await;
    }
}

#[tokio::test]
async fn erasing_reaches_summaries_that_have_yet_to_follow_their_link_to_its_workspace() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let sale = ana.link("sale", "https://a.example/").await;
    app.visitor.get("/sale").await;
    recorded(&ana, 1).await;
    app.database.merge().await;
    for table in ["summary", "visit_block"] {
        app.database.execute(&format!("UPDATE {table} SET workspace_id = workspace_id + 1000")).await;
    }
    ana.delete(&format!("{sale}/stats")).await;
    assert_eq!([app.database.count("summary").await, app.database.visits().await], [0, 0]);
}

#[tokio::test]
async fn the_times_of_imported_clicks_go_with_their_link() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let sale = ana.link("sale", "https://a.example/").await;
    ana.import("click_time,shorturl\n2024-01-01,sale", &[]).await;
    assert_eq!(app.database.count("imported_click").await, 1);
    ana.delete(&sale).await;
    travel(&app, "2040-01-01T00:00Z");
    app.pass(DAY, "tidy").await;
    eventually(0, async || app.database.count("imported_click").await).await;
}

#[tokio::test]
async fn no_address_is_left_in_the_data_or_the_log_and_no_cookie_is_set() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let mut server = install.set("PITH_TRUSTED_PROXIES", "127.0.0.1").set("PITH_LOG", "debug").serve().await;
    let visitor =
        server.visitor.with("x-forwarded-for", "203.0.113.77").with("referer", "http://203.0.113.77/");
    assert_eq!(visitor.get("/sale").await.expect(302).header("set-cookie"), "");
    recorded(&server.visitor.with_key(&key), 1).await;
    assert!(server.terminate().await.success());

    // A stop that runs out of time leaves the journal to the next.
    eventually(0, async || {
        install.serve().await.terminate().await;
        install.segments().len()
    })
    .await;
    let mut kept = server.output().into_bytes();
    if crate::rig::postgres_server().is_some() {
        for cell in [
            "columns FROM visit_block",
            "details FROM visit_block",
            "breakdowns FROM summary",
            "hashes FROM visitor_node",
        ] {
            kept.extend(install.database.column::<Vec<u8>>(&format!("SELECT {cell}")).await.concat());
        }
    } else {
        kept.extend(std::fs::read(install.database.data_dir().join("pith.db")).unwrap());
    }
    let has = |part: &[u8]| kept.windows(part.len()).any(|window| window == part);
    assert_eq!(
        [b"Firefox", &b"203.0.113.77"[..], &[203, 0, 113, 77], b"cb00714d"].map(has),
        [true, false, false, false]
    );
}
