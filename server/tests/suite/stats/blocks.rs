//! More visits, and more links, than one block holds.

use serde_json::json;

use super::by;
use crate::rig::App;

const LINKS: usize = 1_100;
const VISITS: usize = 11_000;

#[tokio::test]
async fn filters_lists_and_downloads_reach_across_blocks() {
    let app = App::with(|it| it.config.visit_days = 36_500).await;
    let ana = app.user("ana").await;
    let links = String::from_iter((0..LINKS).map(|n| format!("l{n},https://a.example/\n")));
    ana.import(format!("alias,url\n{links}"), &[]).await;
    // One a second, in no order of link. Most are of the first.
    let link = |n: usize| if n.is_multiple_of(7) { n * 13 % LINKS } else { 0 };
    let time = |n: usize| format!("2024-03-01 {:02}:{:02}:{:02}", n / 3_600, n / 60 % 60, n % 60);
    let row =
        |n| format!("{},l{},{},Mozilla/5.0 Firefox/140.0\n", time(n), link(n), ["SE", "IN", "US"][n % 3]);
    let log = String::from_iter((0..VISITS).map(row));
    ana.import(format!("click_time,shorturl,country_code,user_agent\n{log}"), &[]).await;
    app.database.merge().await;
    assert_eq!(app.database.visits_where("is_folded").await, VISITS as i64);
    assert!(app.database.count("visit_block").await > 2);

    let all = ana.read("/stats?period=all").await;
    assert_eq!(by(&all, "countries"), json!({ "SE": 3_667, "IN": 3_667, "US": 3_666 }));
    for wanted in [0, 91, 1_099] {
        let expected = (0..VISITS).filter(|n| link(*n) == wanted && n % 3 == 1 && *n >= 600).count();
        let stats = ana.read(&format!("/stats?from=2024-03-01T00:10Z&alias=l{wanted}&country=IN")).await;
        assert_eq!(stats["clicks"], expected, "l{wanted}");
    }

    let csv = ana.get("/api/v1/stats/csv?table=visits&period=all").await.text;
    let times = Vec::from_iter(csv.lines().skip(1).map(|line| line[1..20].replace('T', " ")));
    assert_eq!(times, Vec::from_iter((0..VISITS).map(time)));

    let shlink = app.visitor.with("x-api-key", ana.new_key("read").await);
    let page = shlink.get("/rest/v3/visits/non-orphan?itemsPerPage=3&page=3001").await.json();
    let dates = page["visits"]["data"].as_array().unwrap().iter();
    let dates = Vec::from_iter(dates.map(|it| it["date"].as_str().unwrap()[..19].replace('T', " ")));
    assert_eq!(dates, [1_999, 1_998, 1_997].map(time));
}
