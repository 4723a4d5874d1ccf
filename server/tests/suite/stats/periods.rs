use serde_json::{Value, json};

use super::{figures, recorded, travel};
use crate::rig::App;

fn clicked_points(stats: &Value) -> Vec<&str> {
    let series = stats["series"].as_array().unwrap().iter();
    series.filter(|point| point["clicks"] != 0).map(|point| point["start"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_click_lands_on_the_viewers_day() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    ana.link("sale", "https://a.example/").await;
    travel(&app, "2040-03-24T23:30:00Z");
    app.visitor.get("/sale").await;
    travel(&app, "2040-03-27T12:00:00Z");
    recorded(&ana, 1).await;

    for (zone, day) in [
        ("UTC", "2040-03-24T00:00:00Z"),
        ("asia/kolkata", "2040-03-25T00:00:00+05:30"),
        ("Europe/Berlin", "2040-03-25T00:00:00+01:00"),
    ] {
        let stats = ana.read(&format!("/stats?tz={zone}")).await;
        assert_eq!((clicked_points(&stats), stats["series"].as_array().unwrap().len()), (vec![day], 30));
    }
    for (from, to) in [
        ("2040-03-25", "2040-03-26"),
        ("2040/03/25", "2040.03.26"),
        ("2040-03-25T00:00:00+01:00", "2040-03-25%2022:00Z"),
    ] {
        let short_day = ana.read(&format!("/stats?tz=Europe/Berlin&interval=hour&from={from}&to={to}")).await;
        assert_eq!(
            (&short_day["clicks"], short_day["series"].as_array().unwrap().len()),
            (&json!(1), 23),
            "{from}"
        );
    }
}

#[tokio::test]
async fn a_morning_is_compared_with_the_morning_before() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    ana.link("sale", "https://a.example/").await;
    for at in ["01T08:00", "01T20:00", "02T08:00", "02T09:00"] {
        travel(&app, &format!("2040-05-{at}Z"));
        app.visitor.get("/sale").await;
    }
    recorded(&ana, 4).await;
    let today = ana.read("/stats?period=today").await;
    assert_eq!([figures(&today), figures(&today["previous"])], [json!([2, 1, 0, 0]), json!([1, 1, 0, 0])]);
}

#[tokio::test]
async fn a_bad_period_is_refused_by_name_and_a_long_one_gets_coarser() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    for (query, field) in [
        ("tz=Mars/Olympus", "tz"),
        ("tz=../../etc/passwd", "tz"),
        ("from=2030-02-01&to=2030-01-01", "from"),
        ("from=2030-01-01&to=2030-01-01", "from"),
        ("from=01/02/2030", "from"),
        ("from=ééééééé", "from"),
        ("to=9999-12-31", "to"),
        ("from=1970-01-01&to=2999-01-01", "from"),
        ("interval=week", "interval"),
        ("period=ever", "period"),
        ("colour=red", "colour"),
    ] {
        let reply = ana.api("GET", &format!("/stats?{query}"), Value::Null).await;
        assert_eq!(reply.problem(), format!("422 invalid_request {field}"), "{query}");
    }
    for (from, interval) in [("2029-11-01", "hour"), ("2029-01-01", "day"), ("1970-01-01", "month")] {
        assert_eq!(
            ana.read(&format!("/stats?from={from}&to=2030-01-01&interval=hour")).await["interval"],
            interval
        );
    }
    ana.read("/stats?to=1970-01-02&country=%00&tag=%00").await;
    ana.get("/app/stats?tz=Mars/Olympus&from=2020-01-01")
        .await
        .expect(422)
        .says("time zone isn’t known")
        .says("value=\"Mars/Olympus\"");
}

#[tokio::test]
async fn a_page_answers_304_until_there_is_a_new_click() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let page = format!("/app{}", ana.link("sale", "https://a.example/").await);
    let version = ana.get(&page).await.expect(200).header("etag").to_owned();
    let watcher = ana.with("if-none-match", &version);
    let reply = watcher.get(&page).await;
    // The version also turns with the hour.
    assert_eq!(reply.status == 304, reply.header("etag") == version);
    app.visitor.get("/sale").await;
    recorded(&ana, 1).await;
    watcher.get(&page).await.expect(200).says("Firefox on Linux");
    ana.get("/").await.says("1 click in the last 14 days");
}
