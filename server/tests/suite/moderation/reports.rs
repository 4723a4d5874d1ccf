use crate::rig::{App, Reply};

async fn report(app: &App, from: &str, link: &str, details: &str) -> Reply {
    let fields = [("link", link), ("reason", "phishing"), ("details", details), ("page", "/app/report")];
    app.visitor.with("x-forwarded-for", from).form("/app/report", &fields).await
}

#[tokio::test]
async fn reports_on_one_link_merge_and_disabling_or_dismissing_closes_them() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let phish = ana.link("phish", "https://bank.example/").await;
    let fine = ana.link("fine", "a.example").await;
    let code = ana.read(&phish).await["code"].as_str().unwrap().to_owned();
    let disarmed = format!("{}/Phish+", ana.base.replace("http", "hxxp").replacen('.', "[.]", 1));
    for (from, link) in [
        ("192.0.2.1", "phish"),
        ("192.0.2.2", "phish"),
        ("198.51.100.1", &disarmed),
        ("203.0.113.1", &code),
        ("192.0.2.1", "/fine"),
    ] {
        report(&app, from, link, "<b>It asks</b> for a PIN").await.expect(303);
    }
    admin.get("/").await.says("Reported links: 2");
    let queue = admin.get("/app/admin/reports").await.says("3 reports").says("&lt;b&gt;It asks").text;
    assert!(queue.find("phish<") < queue.find("fine<"));

    admin.form(&format!("/app/admin{phish}/disable"), &[]).await.expect(303);
    admin.form(&format!("/app/admin{fine}/dismiss"), &[]).await.expect(303);
    admin.get("/app/admin/reports").await.says("No reports");
    app.visitor.get("/fine+").await.says("/app/report?link=");
}

#[tokio::test]
async fn the_form_keeps_what_was_typed_and_is_throttled() {
    let app = App::start().await;
    for _ in 0..20 {
        report(&app, "192.0.2.1", "https://other.example/x", "My story")
            .await
            .expect(422)
            .says("My story</textarea>");
    }
    report(&app, "192.0.2.9", "x", "My story").await.expect(429).says("My story</textarea>");
}

#[tokio::test]
async fn a_further_report_reaches_the_admin_with_where_the_link_led_then() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let link = ana.link("phish", "https://bank.example.bad.example/").await;
    report(&app, "192.0.2.1", "phish", "First").await.expect(303);
    let dismiss = admin.open("/app/admin/reports", "/dismiss").await;
    let fields = [("link", "phish"), ("reason", "malware"), ("details", "Second")];
    app.visitor.with("x-forwarded-for", "192.0.2.1").form("/app/report", &fields).await.expect(303);
    dismiss.send().await.expect(303);
    assert!(!admin.get("/app/admin/reports").await.says("Second").text.contains("First"));

    admin.open("/app/admin/reports", "/dismiss").await.send().await.expect(303);
    report(&app, "192.0.2.1", "phish", "Third").await.expect(303);
    ana.api("PATCH", &link, serde_json::json!({ "url": "harmless.example" })).await.expect(200);
    admin
        .get("/app/admin/reports")
        .await
        .says("Third")
        .says("harmless.example")
        .says("bank.example.bad.example");
}

#[tokio::test]
async fn lifting_a_ban_opens_the_reports_that_nobody_reviewed() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    ana.link("phish", "bank.example").await;
    report(&app, "192.0.2.1", "phish", "Unread").await.expect(303);
    for (change, says) in [("ban", "No reports"), ("enable", "Unread")] {
        admin.form("/app/admin/users/2", &[("value", change)]).await.expect(303);
        admin.get("/app/admin/reports").await.says(says);
    }
}
