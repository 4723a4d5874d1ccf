//! Titles come only from sites that these tests start on loopback.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::get;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::rig::{App, Client, Site, eventually};

async fn fetching_from(allowed: &[&str]) -> (App, Client) {
    let app = App::with(|it| {
        it.links.fetch_titles = true;
        it.config.fetch_allow = allowed.iter().map(|network| network.parse().unwrap()).collect();
    });
    let app = app.await;
    let ana = app.user("ana").await;
    (app, ana)
}

/// Makes a link to each address, and returns their titles once no fetch is left to do.
async fn titles(app: &App, ana: &Client, urls: &[String]) -> Vec<Value> {
    let mut links = Vec::new();
    for url in urls {
        links.push(ana.create(json!({ "url": url })).await.expect(201).path());
    }
    settle(app).await;
    futures_util::future::join_all(links.iter().map(async |link| ana.read(link).await["title"].take())).await
}

async fn settle(app: &App) {
    eventually(0, async || app.database.count("job WHERE task LIKE '%fetch_title%'").await).await;
}

fn page(kind: &'static str, parts: &[&[u8]]) -> axum::routing::MethodRouter {
    get(([("content-type", kind)], parts.concat()))
}

#[tokio::test]
async fn a_title_is_read_as_a_browser_would_read_it() {
    let japanese = b"<title>\x93\xfa\x96\x7b\x8c\xea</title>";
    let script = format!("<script>'<title>no</title>';{}</script>", "x;".repeat(150_000));
    let emoji = format!("<title>a\0b{}</title>", "🎉".repeat(5_000));
    let cut = format!("a b{}", "🎉".repeat(509));
    let cases = [
        (page("text/html; charset=Shift_JIS", &[b"<meta charset=utf-8>", japanese]), json!("日本語")),
        (page("text/html", &[b"<meta charset=shift_jis>", japanese]), json!("日本語")),
        (
            page(
                "TEXT/HTML",
                &[b"<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>", japanese],
            ),
            json!("日本語"),
        ),
        (
            page("text/html", &[b"<TITLE> Fish &amp; Chips&#39; \n menu </TITLE>"]),
            json!("Fish & Chips' menu"),
        ),
        (
            page(
                "text/html",
                &[script.as_bytes(), b"<title>Own</title><body><svg><title>Icon</title></svg>"],
            ),
            json!("Own"),
        ),
        (page("text/html", &[b"<body><svg><title>Icon</title></svg>"]), Value::Null),
        (page("text/html", &[b"<svg><title></title></svg><title>Own</title>"]), json!("Own")),
        (page("text/html", &[emoji.as_bytes()]), json!(cut)),
        (page("text/html", &[&vec![b' '; 1 << 20], b"<title>Too far in</title>"]), Value::Null),
        (page("application/pdf", &[b"%PDF <title>No</title>"]), Value::Null),
        (get((StatusCode::NOT_FOUND, Html("<title>Not found</title>"))), Value::Null),
        (get((StatusCode::FORBIDDEN, Html("<title>Forbidden</title>"))), Value::Null),
        (
            get(async || {
                Html(Body::from_stream(futures_util::stream::repeat(Ok::<_, Infallible>(
                    "<p>".repeat(9_999),
                ))))
            }),
            Value::Null,
        ),
    ];
    let router = cases
        .iter()
        .enumerate()
        .fold(Router::new(), |router, (n, case)| router.route(&format!("/{n}"), case.0.clone()));
    let site = Site::start("127.0.0.1", router).await;
    let (app, ana) = fetching_from(&["127.0.0.1/32"]).await;
    let urls: Vec<_> = (0..cases.len()).map(|n| site.url(&format!("/{n}#part"))).collect();
    assert_eq!(titles(&app, &ana, &urls).await, cases.map(|(_, title)| title));
}

#[tokio::test]
async fn five_redirects_are_followed_and_no_more() {
    let hop = async |Path(left): Path<u8>| {
        if left == 0 { Ok(Html("<title>End</title>")) } else { Err(Redirect::to(&format!("/{}", left - 1))) }
    };
    let site = Site::start("127.0.0.1", Router::new().route("/{left}", get(hop))).await;
    let (app, ana) = fetching_from(&["127.0.0.1/32"]).await;
    assert_eq!(titles(&app, &ana, &[site.url("/5"), site.url("/6")]).await, [json!("End"), Value::Null]);
}

#[tokio::test]
async fn a_private_address_is_not_fetched_by_number_by_name_or_through_a_redirect() {
    let private = Site::start("127.0.0.1", Router::new().fallback(Html("<title>Private</title>"))).await;
    let urls = ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "localhost"]
        .map(|host| format!("http://{host}:{}/", private.port));
    let targets = urls.clone();
    let bounce = get(async move |Path(n): Path<usize>| Redirect::to(&targets[n]));
    let allowed = Site::start("127.0.0.2", Router::new().route("/{n}", bounce)).await;
    let bounces = (0..4).map(|n| format!("http://127.0.0.2:{}/{n}", allowed.port));

    let (app, ana) = fetching_from(&["127.0.0.2/32"]).await;
    assert_eq!(titles(&app, &ana, &bounces.chain(urls).collect::<Vec<_>>()).await, vec![Value::Null; 8]);
    assert_eq!((allowed.asked().len(), private.asked().len()), (4, 0));
}

#[tokio::test]
async fn a_page_is_fetched_once_an_hour_however_many_links_lead_to_it() {
    let site = Site::start("127.0.0.1", Router::new().fallback(Html("<title>Menu</title>"))).await;
    let (app, ana) = fetching_from(&["127.0.0.1/32"]).await;
    let urls = [site.url("/"), site.url("/"), site.url("/#part")];
    assert_eq!((titles(&app, &ana, &urls).await, site.asked().len()), (vec![json!("Menu"); 3], 1));
    app.clock.advance(Duration::from_mins(61));
    assert_eq!((titles(&app, &ana, &urls).await, site.asked().len()), (vec![json!("Menu"); 3], 2));
}

#[tokio::test]
async fn what_a_person_does_during_a_slow_fetch_wins() {
    let gate = Arc::new(Semaphore::new(0));
    let held = gate.clone();
    let slow = async move || (held.acquire().await.map(drop).unwrap(), Html("<title>Slow</title>")).1;
    let router = Router::new().route("/quick", get(Html("<title>Quick</title>"))).fallback(slow);
    let site = Site::start("127.0.0.1", router).await;
    let (app, ana) = fetching_from(&["127.0.0.1/32"]).await;
    let retitled = ana.link("one", &site.url("/1")).await;
    let moved = ana.link("two", &site.url("/2")).await;
    eventually(2, async || site.asked().len()).await;

    ana.api("PATCH", &retitled, json!({ "title": "Mine" })).await.expect(200);
    ana.api("PATCH", &moved, json!({ "url": site.url("/quick") })).await.expect(200);
    gate.add_permits(2);
    settle(&app).await;
    assert_eq!([&ana.read(&retitled).await["title"], &ana.read(&moved).await["title"]], ["Mine", "Quick"]);
}

#[tokio::test]
async fn a_failing_page_is_tried_three_times_and_a_silent_one_is_given_up_on() {
    let router = Router::new().route("/silent", get(std::future::pending::<()>));
    let site = Site::start(
        "127.0.0.1",
        router.fallback((StatusCode::INTERNAL_SERVER_ERROR, Html("<title>Oops</title>"))),
    )
    .await;
    let (app, ana) = fetching_from(&["127.0.0.1/32"]).await;
    // Once a fetch has failed, its job is put off by less than its claim.
    let put_off = async |attempts: i64, by: i64| {
        let now = app.clock.now().0;
        app.database
            .count(&format!(
                "job WHERE attempts = {attempts} AND lane <> '' AND abs(run_at - {now} - {by}) < 20000"
            ))
            .await
    };
    let silent = ana.link("silent", &site.url("/silent")).await;
    eventually(1, async || put_off(1, 30_000).await).await;
    ana.api("PATCH", &silent, json!({ "title": "Typed" })).await;

    let failing = ana.link("failing", &site.url("/failing")).await;
    eventually(2, async || put_off(1, 30_000).await).await;
    app.clock.advance(Duration::from_mins(1));
    eventually(1, async || put_off(2, 180_000).await).await;
    app.clock.advance(Duration::from_mins(4));
    settle(&app).await;
    assert_eq!((&ana.read(&failing).await["title"], site.asked().len()), (&Value::Null, 4));
}
