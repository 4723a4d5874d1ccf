use std::time::Duration;

use totp_rs::{Builder, Secret};

use crate::rig::{App, Client, Install, PASSWORD, Reply};

const STEP: Duration = Duration::from_secs(30);

fn code(app: &App, secret: &str) -> String {
    let totp = Builder::new().with_secret(Secret::try_from_base32(secret).unwrap()).build().unwrap();
    totp.generate(app.clock.now().0 as u64 / 1_000).to_string()
}

/// Returns the secret and the recovery codes.
async fn enrol(app: &App, client: &Client) -> (String, Vec<String>) {
    let secret = client.get("/app/account/security").await.between(r#"<code id="key">"#, "<");
    let send = async |code: &str| {
        let fields = [
            ("secret", &*secret),
            ("code", code),
            ("current_password", PASSWORD),
            ("page", "/app/account/security"),
        ];
        client.form("/app/account/security/on", &fields).await
    };
    send("000").await.expect(422).says(&secret);
    let codes = send(&code(app, &secret)).await.expect(200).between("<code>", "<");
    app.clock.advance(STEP);
    (secret, codes.lines().map(String::from).collect())
}

async fn answer(client: &Client, code: &str) -> Reply {
    client.form("/app/sign-in/code", &[("code", code), ("page", "/app/sign-in/code")]).await
}

async fn with_password(app: &App) -> Client {
    let browser = app.browser();
    browser.sign_in("ana", PASSWORD).await.expect(303);
    assert_eq!(browser.get("/").await.header("location"), "/app/sign-in/code");
    browser
}

#[tokio::test]
async fn a_password_alone_opens_nothing_and_each_code_works_once() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let elsewhere = app.browser();
    elsewhere.sign_in("ana", PASSWORD).await.expect(303);
    let (secret, recovery) = enrol(&app, &ana).await;
    assert!(ana.is_signed_in().await && !elsewhere.is_signed_in().await);

    let now = code(&app, &secret);
    for typed in [format!("{} {}", &now[..3], &now[3..]), recovery[0].to_uppercase().replace('-', " ")] {
        let first = with_password(&app).await;
        let second = with_password(&app).await;
        first.form("/app/fn/alias-verdict", &[("alias", "x")]).await.expect(401);
        answer(&first, &typed).await.expect(303);
        answer(&second, &typed).await.expect(422);
        assert!(first.is_signed_in().await && !second.is_signed_in().await);
    }
    ana.get("/app/account/security").await.says("9 recovery codes");
    assert_eq!(
        app.database
            .count(&format!("recovery_code WHERE secret_hash LIKE '%{}%'", recovery[1].replace('-', "")))
            .await,
        0
    );
}

#[tokio::test]
async fn guesses_are_throttled_and_the_second_step_lapses() {
    let app = App::start().await;
    let (secret, _) = enrol(&app, &app.user("ana").await).await;
    let guesser = with_password(&app).await;
    for _ in 0..10 {
        answer(&guesser, "guess").await.expect(422);
    }
    answer(&with_password(&app).await, &code(&app, &secret)).await.expect(429);
    app.clock.advance(Duration::from_hours(1));
    assert_eq!(answer(&guesser, &code(&app, &secret)).await.header("location"), "/app/sign-in");
}

#[tokio::test]
async fn a_reset_link_does_not_stand_in_for_the_code_but_an_admin_can_remove_it() {
    let app = App::start().await;
    let admin = app.admin().await;
    let browser = app.browser();
    enrol(&app, &app.user("ana").await).await;
    admin.form("/app/admin/users/1", &[("value", "remove_second_factor")]).await.expect(422);
    let token = admin.form("/app/admin/users/2/reset-link", &[("page", "/app/admin/users")]).await.token();
    browser.form("/app/reset", &[("token", &token), ("password", PASSWORD)]).await.expect(303);
    assert!(!browser.is_signed_in().await);
    admin.form("/app/admin/users/2", &[("value", "remove_second_factor")]).await.expect(303);
    let again = app.browser();
    again.sign_in("ana", PASSWORD).await.expect(303);
    assert!(again.is_signed_in().await);
}

#[tokio::test]
async fn an_admin_can_require_it() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    admin.form("/app/admin/second-factor", &[("who", "admins")]).await.expect(303);
    assert_eq!(
        [admin.get("/").await.header("location"), ana.get("/").await.header("location")],
        ["/app/account/security", ""]
    );
    enrol(&app, &admin).await;
    admin.form("/app/admin/second-factor", &[("who", "everyone")]).await.expect(303);

    ana.form("/app/account/keys", &[("scope", "write")]).await.expect(403);
    ana.read("/links").await;
    let (secret, _) = enrol(&app, &ana).await;
    ana.get("/").await.expect(200);
    let off = [("off", "on"), ("code", &code(&app, &secret)), ("current_password", PASSWORD)];
    ana.form("/app/account/security/change", &off).await.expect(303);
    assert_eq!(ana.get("/").await.header("location"), "/app/account/security");
}

#[tokio::test]
async fn the_operator_can_remove_it() {
    let install = Install::migrated().await;
    install.run("user add ana@example.com").await.unwrap();
    install.database.execute("UPDATE account SET totp_secret = 'LOST'").await;
    install.run("user reset-2fa ana@example.com").await.unwrap();
    assert_eq!(install.database.count("account WHERE totp_secret IS NULL").await, 1);
}

#[tokio::test]
async fn an_invitation_asks_for_the_code_too() {
    let app = App::start().await;
    let token = app.team("owner").await.invite("viewer", "").await;
    enrol(&app, &app.user("ana").await).await;
    let halfway = with_password(&app).await.get(&format!("/app/join?token={token}")).await;
    assert!(halfway.header("location").starts_with("/app/sign-in/code?"));
}
