use serde_json::json;

use super::outcomes;
use crate::rig::App;

const FIREFOX: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

#[tokio::test]
async fn a_click_log_gives_dates_to_an_imported_total_once() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.import("keyword,url,clicks\nsale,a.example/,10\nSale,b.example/,1", &[]).await;
    let path = format!("/links/{}", user.links().await[0]["id"].as_str().unwrap());
    let stats = async || user.read(&format!("{path}/stats?from=2024-03-01&to=2024-03-03&interval=day")).await;
    assert_eq!(stats().await["clicks"], 0);
    user.get(&format!("/app{path}")).await.says("10 before import");

    let click = |id, day, keyword, agent| {
        format!("{id},2024-03-0{day} 10:00:00,{keyword},https://news.example/x,\"{agent}\",192.0.2.1,SE\n")
    };
    let mut log = "click_id,click_time,shorturl,referrer,user_agent,ip_address,country_code\n".to_owned();
    log.extend(
        [
            (1, 1, "sale", FIREFOX),
            (2, 1, "sale", FIREFOX),
            (3, 2, "sale", "Googlebot/2.1"),
            (4, 2, "gone", FIREFOX),
        ]
        .map(|it| click(it.0, it.1, it.2, it.3)),
    );
    assert_eq!(outcomes(&user.import(&log, &[]).await), ["imported", "imported", "imported", "refused"]);
    log.extend([click(5, 2, "sale", FIREFOX), click(6, 2, "Sale", FIREFOX), click(7, 2, "Sale", FIREFOX)]);
    assert_eq!(outcomes(&user.import(&log, &[]).await)[2..5], ["already here", "refused", "imported"]);
    assert_eq!(outcomes(&app.user("bob").await.import(&log, &[]).await), ["refused"; 7]);

    let stats = stats().await;
    assert_eq!(
        json!([
            stats["series"][0]["clicks"],
            stats["series"][1]["clicks"],
            stats["visitors"],
            stats["bot_clicks"]
        ]),
        json!([2, 1, 2, 1])
    );
    assert_eq!(
        json!([stats["countries"], stats["referrers"]]),
        json!([[{ "name": "SE", "clicks": 3 }], [{ "name": "news.example", "clicks": 3 }]])
    );
    let totals = user.links().await.into_iter().map(|link| json!([link["clicks"], link["imported_clicks"]]));
    assert_eq!(Vec::from_iter(totals), [json!([10, 7]), json!([2, 0])]);
}

#[tokio::test]
async fn an_alias_that_was_given_up_reaches_no_link() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.delete(&format!("{}/aliases/old", user.link("old", "a.example").await)).await;
    assert_eq!(outcomes(&user.import("click_time,shorturl\n2024-01-01,old", &[]).await), ["refused"]);
}
