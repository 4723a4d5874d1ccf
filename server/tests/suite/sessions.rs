use std::time::Duration;

use crate::rig::{App, Client, PASSWORD};

fn copy_of(app: &App, client: &Client) -> Client {
    let copy = app.browser();
    *copy.cookie.lock().unwrap() = client.cookie.lock().unwrap().clone();
    copy
}

#[tokio::test]
async fn the_cookie_is_guarded_and_stored_only_as_a_hash() {
    let app = App::with(|it| it.links.base_url = "https://go.example".parse().unwrap()).await;
    let reply = app.user("ana").await.sign_in("ana", PASSWORD).await;
    let cookie = reply.header("set-cookie");
    assert!(["HttpOnly", "Secure", "SameSite=Lax"].iter().all(|flag| cookie.contains(flag)), "{cookie}");
    let id = cookie.split(['=', ';']).nth(1).unwrap();
    let stored = app.database.column::<String>("SELECT id_hash || data FROM session").await;
    assert!(stored.len() == 1 && !stored[0].contains(id), "{stored:?}");
    assert_eq!(app.visitor.get("/app/sign-in").await.header("set-cookie"), "");
}

#[tokio::test]
async fn signing_in_again_or_out_makes_the_old_cookie_worthless() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let first = copy_of(&app, &ana);
    ana.sign_in("ana", PASSWORD).await;
    let second = copy_of(&app, &ana);
    assert!(!first.is_signed_in().await && second.is_signed_in().await);
    ana.form("/app/sign-out", &[]).await.expect(303);
    assert!(!second.is_signed_in().await);
}

#[tokio::test]
async fn sessions_are_listed_and_can_be_ended() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let second = app.browser();
    let third = app.browser();
    second.sign_in("ana", PASSWORD).await;
    let handle = ana
        .get("/app/account/sessions")
        .await
        .says("Firefox on Linux")
        .between(r#"name="value" value=""#, "\"");
    third.sign_in("ana", PASSWORD).await;

    ana.form("/app/account/sessions/end", &[("value", &handle)]).await.expect(303);
    assert!(!second.is_signed_in().await && third.is_signed_in().await);
    ana.form("/app/account/sessions/end-others", &[]).await.expect(303);
    assert!(!third.is_signed_in().await && ana.is_signed_in().await);
}

#[tokio::test]
async fn a_session_lasts_while_it_is_used() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    for (days, is_signed_in) in [(29, true), (29, true), (31, false)] {
        app.clock.advance(Duration::from_hours(days * 24));
        assert_eq!(ana.is_signed_in().await, is_signed_in);
    }
}

#[tokio::test]
async fn sign_in_goes_on_to_the_page_that_was_wanted_and_never_to_another_site() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    assert_eq!(app.visitor.get("/?q=a%20b").await.header("location"), "/app/sign-in?next=%2F%3Fq%3Da%2520b");
    for (next, location) in [
        ("/app/account", "/app/account"),
        ("//b.example/app/", "/"),
        ("https://b.example/", "/"),
        ("/\\b.example", "/"),
        ("/sale", "/"),
        ("/app/../sale", "/"),
        ("/app/%2e%2e/sale", "/"),
    ] {
        let reply = ana
            .form("/app/sign-in", &[("email", "ana@example.com"), ("password", PASSWORD), ("next", next)])
            .await;
        assert_eq!(reply.header("location"), location, "{next}");
    }
}
