//! What RFC 8555 lets an ACME server answer, and Pebble never does.

use axum::Json;
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::rig::{Authority, Install, Pebble, RenewalInfo, eventually};

const NEW_ORDER: &str = "/order-plz";
const CHAINS: &str = "/certZ/";

fn problem(kind: &str) -> Value {
    json!({ "type": format!("urn:ietf:params:acme:error:{kind}") })
}

/// Waits until an order has failed with this advice, and its turn is over.
async fn has_failed(install: &Install, advice: &str) {
    let failed = format!("certificate WHERE problem LIKE '%{advice}%'");
    let over = r#"setting WHERE name = 'certificate_turn' AND value LIKE '%"is_pause":true%'"#;
    eventually(1, async || install.database.count(&failed).await).await;
    eventually(1, async || install.database.count(over).await).await;
}

async fn account(install: &Install) -> Vec<String> {
    install.database.column::<String>("SELECT value FROM setting WHERE name = 'acme_account'").await
}

#[tokio::test]
async fn each_is_understood_and_the_certificate_comes_in_the_end() {
    let pebble = Pebble::stopped().await.start(90 * 86_400).await;
    let authority = RenewalInfo::before(&pebble).await;
    let mut install = Install::migrated().await;
    let https = pebble.serve_with(&mut install, &pebble.http);
    install.set("PITH_ACME_DIRECTORY", authority.directory.replace("https:", "http:"));
    assert!(install.run("serve").await.unwrap_err().contains("must begin with https://"));
    install.set("PITH_ACME_DIRECTORY", &authority.directory);

    // A wait may be given as a date.
    let until = Timestamp::now() + SignedDuration::from_hours(72);
    let date = [("retry-after", until.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string())];
    authority.answer_once(NEW_ORDER, (StatusCode::TOO_MANY_REQUESTS, date, Json(problem("rateLimited"))));
    let _server = install.serve().await;
    has_failed(&install, "asked Pith to wait").await;
    let next_try = install.database.column::<i64>("SELECT next_at FROM certificate").await[0];
    assert!(next_try > until.as_millisecond() - 2_000, "{next_try}");
    assert!(authority.user_agent().starts_with("pith/"));

    let mut compound = problem("compound");
    compound["subproblems"] = json!([problem("caa")]);
    authority.answer_once(NEW_ORDER, (StatusCode::FORBIDDEN, Json(compound)));
    install.run("certificate retry").await.unwrap();
    has_failed(&install, "A CAA record").await;

    // The account has been deactivated, and the next one's chain comes with a key that fits it.
    let deactivated = account(&install).await;
    authority.answer_once(NEW_ORDER, (StatusCode::UNAUTHORIZED, Json(problem("unauthorized"))));
    let other = Authority::new();
    let files = ["server.pem", "server.key"].map(|name| std::fs::read_to_string(other.file(name)).unwrap());
    authority.answer_once(CHAINS, files.concat());
    install.run("certificate retry").await.unwrap();
    has_failed(&install, "such as a key").await;
    assert_ne!(account(&install).await, deactivated);
    assert_eq!(install.database.count("certificate WHERE pem IS NOT NULL").await, 0);

    install.run("certificate retry").await.unwrap();
    let browser = pebble.browser("go.example.com", &https);
    eventually(true, async || browser.certificate().await.is_some()).await;
}
