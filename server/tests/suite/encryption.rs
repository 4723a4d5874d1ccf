//! What Pith sends out, against servers that insist on TLS.

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use serde_json::json;

use crate::rig::{Authority, Install, MailServer, Server, Site, eventually};

/// Serves with these settings, and asks for a reset link by mail.
async fn send_mail(url: &str, authority: &Authority) -> (Install, Server) {
    let mut install = Install::migrated().await;
    install.populate().await;
    install.set("SSL_CERT_FILE", authority.file("authority.pem").display());
    let server = install.set("PITH_SMTP_URL", url).set("PITH_MAIL_FROM", "pith@example.com").serve().await;
    server.visitor.form("/app/forgot", &[("email", "admin@example.com")]).await.expect(303);
    (install, server)
}

async fn is_refused((_install, server): (Install, Server), cause: &str) {
    let output = || server.output();
    eventually(true, async || output().contains("didn't take a letter")).await;
    assert!(output().contains(cause) && !output().contains("p@ss"), "{}", output());
}

#[tokio::test]
async fn mail_goes_over_starttls_or_implicit_tls_with_a_login() {
    let authority = Authority::new();
    for (scheme, options, flag) in [("smtp", "?tls=required", "starttls"), ("smtps", "", "tls")] {
        let flags = [
            format!("--smtp-tls-cert={}", authority.file("server.pem").display()),
            format!("--smtp-tls-key={}", authority.file("server.key").display()),
            format!("--smtp-require-{flag}"),
        ];
        let mail = MailServer::stopped().start_with(&flags).await;
        let url = |password| {
            format!("{scheme}://pith:{password}@{}{options}", mail.address.replace("127.0.0.1", "localhost"))
        };
        is_refused(send_mail(&url("wrong"), &authority).await, "535").await;
        is_refused(send_mail(&url("p%40ss"), &Authority::new()).await, "certificate").await;
        let _running = send_mail(&url("p%40ss"), &authority).await;
        mail.token("admin@example.com", "Reset").await;
    }
}

#[tokio::test]
async fn nothing_goes_to_another_machine_in_the_clear_unless_the_operator_says_so() {
    let authority = Authority::new();
    let mail = MailServer::stopped().start().await;
    // Only the resolver knows this spelling for loopback.
    let url = format!("smtp://pith:p%40ss@{}", mail.address.replace("127.0.0.1", "127.1"));
    is_refused(send_mail(&url, &authority).await, "STARTTLS").await;
    assert_eq!(mail.count().await, 0);
    let _running = send_mail(&format!("{url}?tls=none"), &authority).await;
    mail.token("admin@example.com", "Reset").await;
}

#[tokio::test]
async fn titles_block_lists_and_webhooks_go_over_https_to_a_trusted_certificate_only() {
    let pages = Router::new()
        .route("/page", get(Html("<title>Over TLS</title>")))
        .route("/list", get("spam.example"))
        .route("/hook", post(()));
    let site = Site::start("127.0.0.1", pages).await;
    let authority = Authority::new();
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    install.set("SSL_CERT_FILE", authority.file("authority.pem").display());
    let server = install.set("PITH_FETCH_ALLOW", "127.0.0.1").set("PITH_FETCH_TITLES", true).serve().await;
    let admin = server.admin(&key).await;
    let subscribe = async |base: &str| {
        admin.form("/app/admin/lists/subscribe", &[("url", &format!("{base}/list"))]).await
    };

    subscribe(&Authority::new().front(&site).await).await.expect(422).says("certificate");
    let base = authority.front(&site).await;
    subscribe(&base).await.expect(303);
    assert_eq!(admin.create(json!({ "url": "spam.example" })).await.problem(), "422 domain_blocked url");

    admin
        .api("POST", "/webhooks", json!({ "url": format!("{base}/hook"), "events": ["link.created"] }))
        .await
        .expect(201);
    let link = admin.link("page", &format!("{base}/page")).await;
    eventually("Over TLS", async || admin.read(&link).await["title"].take()).await;
    eventually("delivered", async || {
        admin.read("/webhooks/1/deliveries").await["items"][0]["status"].clone()
    })
    .await;
}
