use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use super::{SECRET, hides_the_destination, sale};
use crate::rig::{Client, Reply, eventually};

async fn enter(visitor: &Client, password: &str) -> Reply {
    visitor.form("/sale?a=1", &[("password", password), ("referrer", "https://news.example/")]).await
}

#[tokio::test]
async fn the_right_password_answers_303_whatever_the_links_status() {
    let (app, owner, link) = sale(json!({ "password": "Caf\u{e9}", "redirect_status": 307 })).await;
    let form = hides_the_destination(app.visitor.with("referer", "https://news.example/").get("/sale").await);
    assert!(!form.header("content-security-policy").contains("form-action"));
    form.expect(200).says(r#"value="https://news.example/""#);
    hides_the_destination(app.visitor.get("/sale?password=Caf%C3%A9").await).expect(200);
    hides_the_destination(app.visitor.send("POST", "/sale", "other=1").await).expect(405);
    hides_the_destination(enter(&app.visitor, "caf\u{e9}").await).expect(403).says("isn’t the password");

    let opened = enter(&app.visitor, "Cafe\u{301} ").await.expect(303);
    assert_eq!(
        (opened.header("location"), opened.header("cache-control")),
        ("https://secret.example/?a=1", "private, no-store")
    );
    let referrers = json!([{ "name": "news.example", "clicks": 1 }]);
    eventually(referrers, async || owner.read(&format!("{link}/stats")).await["referrers"].take()).await;
    for path in [link.clone(), format!("{link}/history")] {
        let text = owner.read(&path).await.to_string();
        assert!(text.contains(r#""has_password":true"#) && !text.contains("argon2") && !text.contains("Caf"));
    }

    owner.api("PATCH", &link, json!({ "password": "new" })).await.expect(200);
    enter(&app.visitor, "Caf\u{e9}").await.expect(403);
    // Someone still has the form open.
    owner.api("PATCH", &link, json!({ "password": null })).await.expect(200);
    enter(&app.visitor, "new").await.expect(303);
    assert_eq!(
        app.visitor.send("POST", "/sale", "user=a&password=b").await.expect(307).header("location"),
        SECRET
    );
}

#[tokio::test]
async fn guesses_are_throttled_even_all_at_once_and_a_crowd_that_knows_it_is_not() {
    let (app, owner, link) = sale(json!({ "password": "pw", "max_clicks": 100 })).await;
    let count = |replies: &[Reply], status| replies.iter().filter(|reply| reply.status == status).count();
    let room = app.visitor.with("x-forwarded-for", "192.0.2.1");
    let guesser = |n| app.visitor.with("x-forwarded-for", format!("2001:db8::{n}"));
    assert_eq!(count(&join_all((0..40).map(|_| enter(&room, "pw"))).await, 303), 40);

    let guesses = join_all((0..40).map(async |n| enter(&guesser(n), "guess").await)).await;
    assert_eq!((count(&guesses, 403), count(&guesses, 429)), (10, 30));
    let refused = hides_the_destination(enter(&guesser(99), "pw").await).expect(429).says("15 minutes");
    assert!(refused.header("retry-after").parse::<u32>().unwrap() > 800);
    enter(&room, "pw").await.expect(303);
    app.clock.advance(Duration::from_mins(15));
    enter(&guesser(99), "pw").await.expect(303);
    assert_eq!(owner.read(&link).await["clicks_left"], 58);
}

#[tokio::test]
async fn strangers_cannot_keep_out_someone_whose_network_has_not_guessed() {
    let (app, ..) = sale(json!({ "password": "pw" })).await;
    let from = |network: u32| app.visitor.with("x-forwarded-for", format!("2001:db8:{network:x}::1"));
    let mut answered = 0;
    for guess in 0..1_000 {
        answered += u32::from(enter(&from(guess / 10), "guess").await.status == 403);
    }
    assert!(answered < 700, "{answered}");
    enter(&from(7), "pw").await.expect(429);
    enter(&app.visitor.with("x-forwarded-for", "192.0.2.1"), "pw").await.expect(303);
}

#[tokio::test]
async fn a_new_password_opens_a_link_that_guesses_had_shut() {
    let (app, owner, link) = sale(json!({ "password": "pw" })).await;
    for _ in 0..10 {
        enter(&app.visitor, "guess").await.expect(403);
    }
    enter(&app.visitor, "pw").await.expect(429);
    owner.api("PATCH", &link, json!({ "password": "new" })).await.expect(200);
    enter(&app.visitor, "new").await.expect(303);
}
