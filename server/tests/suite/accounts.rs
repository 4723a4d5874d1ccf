use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use service::identity::accounts::join;
use service::{Operator, Scope};

use crate::rig::{App, Client, PASSWORD, Reply};

const NEW_PASSWORD: &str = "quiet harbour maple drum";

async fn join_at(app: &App, path: &str, token: &str, email: &str) -> Reply {
    app.browser().form(path, &[("token", token), ("email", email), ("password", PASSWORD)]).await
}

async fn set_sign_up(admin: &Client, mode: &str) {
    admin.form("/app/admin/sign-up", &[("mode", mode)]).await.expect(303);
}

#[tokio::test]
async fn only_the_set_up_link_makes_the_first_admin_and_only_once() {
    let app = App::start().await;
    let link = join::set_up_link(&app.pith.store, Operator).await.unwrap().unwrap();
    let token = link.split_once("/app/setup?token=").unwrap().1;
    app.visitor.get("/app/sign-in").await.says("set-up link");
    join_at(&app, "/app/setup", "", "first@example.com").await.expect(403);

    let emails = ["a@example.com", "b@example.com", "c@example.com"];
    let replies = join_all(emails.map(|email| join_at(&app, "/app/setup", token, email))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 303).count(), 1);
    assert_eq!(app.database.count("account WHERE is_admin").await, 1);
    assert_eq!(join::set_up_link(&app.pith.store, Operator).await.unwrap(), None);
}

#[tokio::test]
async fn sign_up_is_closed_until_an_admin_opens_it() {
    let app = App::start().await;
    let admin = app.admin().await;
    join_at(&app, "/app/sign-up", "", "new@example.com").await.expect(403).says("closed");
    set_sign_up(&admin, "open").await;
    join_at(&app, "/app/sign-up", "", " New@Example.COM ").await.expect(303);
    join_at(&app, "/app/sign-up", "", "new@example.com").await.expect(422).says("already uses");
    join_at(&app, "/app/sign-up", "", "a@münchen.example").await.expect(303);
    for email in ["not an email", "a@\0[::1]", "a@xn--mnchen-3ya.example"] {
        join_at(&app, "/app/sign-up", "", email).await.expect(422);
    }

    let newcomer = app.browser();
    newcomer.sign_in("NEW", PASSWORD).await.expect(303);
    newcomer.get("/app/admin/users").await.expect(403);
}

#[tokio::test]
async fn an_invitation_works_once_for_a_week_while_invitations_are_on() {
    let app = App::start().await;
    let admin = app.admin().await;
    set_sign_up(&admin, "invitation").await;
    let invite = async || {
        admin.form("/app/admin/invitations", &[("page", "/app/admin/sign-up")]).await.expect(200).token()
    };
    let revoked = invite().await;
    let used = invite().await;
    let late = invite().await;
    admin.form("/app/admin/invitations/1/revoke", &[]).await.expect(303);

    join_at(&app, "/app/sign-up", &used, "admin@example.com").await.expect(422);
    join_at(&app, "/app/sign-up", &used, "a@example.com").await.expect(303);
    for token in ["", &revoked, &used] {
        join_at(&app, "/app/sign-up", token, "b@example.com").await.expect(403);
    }
    set_sign_up(&admin, "closed").await;
    join_at(&app, "/app/sign-up", &late, "b@example.com").await.expect(403);
    set_sign_up(&admin, "invitation").await;
    app.visitor.get(&format!("/app/sign-up?token={late}")).await.expect(200);
    app.clock.advance(Duration::from_hours(7 * 24));
    join_at(&app, "/app/sign-up", &late, "b@example.com").await.expect(403);
}

#[tokio::test]
async fn guesses_at_an_account_are_throttled_alike_whether_or_not_it_exists() {
    let app = App::start().await;
    app.user("ana").await;
    for name in ["ana", "nobody"] {
        let guess = async |n| {
            app.browser().with("x-forwarded-for", format!("192.0.2.{n}")).sign_in(name, "wrong").await
        };
        let replies = join_all((0..14).map(guess)).await;
        assert_eq!(
            replies
                .iter()
                .filter(|it| it.status == 401 && it.text.contains("don’t match an account"))
                .count(),
            10
        );
        let refused = app.browser().sign_in(name, PASSWORD).await.expect(429).says("15 minutes");
        assert!(refused.header("retry-after").parse::<u32>().unwrap() > 800);
    }
    app.clock.advance(Duration::from_mins(15));
    app.browser().sign_in("ana", PASSWORD).await.expect(303);
}

#[tokio::test]
async fn guesses_from_one_network_are_throttled() {
    let app = App::start().await;
    app.user("ana").await;
    let from = |ip: &str| app.browser().with("x-forwarded-for", ip);
    for n in 0..30 {
        from(&format!("2001:db8::{n}")).sign_in(&format!("guess{n}"), "wrong").await.expect(401);
    }
    from("2001:db8::ffff").sign_in("ana", PASSWORD).await.expect(429);
    from("2001:db8:0:1::1").sign_in("ana", PASSWORD).await.expect(303);
}

#[tokio::test]
async fn a_new_password_must_be_strong_and_ends_the_other_sessions() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let elsewhere = app.browser();
    elsewhere.sign_in("ana", PASSWORD).await;
    let change = async |current, new| {
        ana.form("/app/account/password", &[("current_password", current), ("password", new)]).await
    };
    change("wrong", NEW_PASSWORD).await.expect(422).says("current password");
    change(PASSWORD, "Password123").await.expect(422).says("too easy");
    change(PASSWORD, "ana@example.com").await.expect(422).says("too easy");
    change(PASSWORD, "x7#q").await.expect(422).says("from 8");
    assert!(elsewhere.is_signed_in().await);

    change(PASSWORD, NEW_PASSWORD).await.expect(303);
    assert!(ana.is_signed_in().await && !elsewhere.is_signed_in().await);
    elsewhere.sign_in("ana", PASSWORD).await.expect(401);
    elsewhere.sign_in("ana", NEW_PASSWORD).await.expect(303);
}

#[tokio::test]
async fn changing_email_takes_the_password_and_a_free_address() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let _bo = app.user("bo").await;
    let change = async |password, email| {
        ana.form("/app/account/email", &[("current_password", password), ("email", email)]).await
    };
    change("wrong", "anna@example.com").await.expect(422);
    change(PASSWORD, "BO@example.com").await.expect(422).says("already uses");
    change(PASSWORD, "anna@example.com").await.expect(303);
    app.browser().sign_in("ana", PASSWORD).await.expect(401);
    app.browser().sign_in("anna", PASSWORD).await.expect(303);
}

#[tokio::test]
async fn a_key_is_shown_once_stored_hashed_and_revocable() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let make = async |scope| {
        ana.form("/app/account/keys", &[("name", "CI"), ("scope", scope), ("page", "/app/account/keys")])
            .await
    };
    make("admin").await.expect(403);
    let key = make("read").await.expect(200).between("<code>", "<");
    let program = app.browser().with_key(&key);
    program.read("/links").await;

    assert!(!ana.get("/app/account/keys").await.says("CI").text.contains(&key));
    assert_eq!(app.database.count(&format!("api_key WHERE secret_hash LIKE '%{}%'", &key[9..])).await, 0);
    ana.form("/app/account/keys/2/revoke", &[]).await.expect(303);
    assert_eq!(program.get("/api/v1/links").await.problem(), "401 unauthorized");
}

#[tokio::test]
async fn deleting_an_account_erases_its_links_and_keeps_their_addresses_from_others() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    let key = app.key("ana", Scope::Read).await;
    ana.link("sale", "https://secret.example/").await;
    assert_eq!(app.visitor.follow("/sale").await, "https://secret.example/");
    ana.form("/app/account/delete", &[("current_password", "wrong")]).await.expect(422);
    ana.form("/app/account/delete", &[("current_password", PASSWORD), ("links", "delete")]).await.expect(303);

    assert_eq!([app.visitor.follow("/sale").await, app.visitor.follow("/SALE").await], ["410", "410"]);
    assert_eq!(
        bo.create(json!({ "url": "b.example", "alias": "Sale" })).await.problem(),
        "409 alias_taken alias"
    );
    key.get("/api/v1/links").await.expect(401);
    app.browser().sign_in("ana", PASSWORD).await.expect(401);
    assert_eq!(
        app.database.count("url").await + app.database.count("event WHERE after LIKE '%secret%'").await,
        0
    );
}
