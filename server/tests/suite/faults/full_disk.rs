//! A data folder on a file system that really fills.

use serde_json::json;

use crate::rig::{Client, Install, MailServer, SmallDisk, eventually, metric};

async fn click(visitor: &Client, times: u64) {
    let visitor = visitor.with("referer", "r".repeat(1_000));
    for _ in 0..times {
        assert_eq!(visitor.follow("/sale").await, "https://a.example/sale");
    }
}

async fn counts(admin: &Client, clicks: u64) {
    eventually(200, async || admin.get("/api/v1/links").await.status).await;
    let both = async || json!([admin.links().await[0]["clicks"], admin.read("/stats").await["clicks"]]);
    eventually(json!([clicks, clicks]), both).await;
    assert_eq!(metric(admin, "pith_clicks_lost_total").await, 0.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_click_is_lost_through_restarts_and_admins_hear_of_it_first() {
    let mail = MailServer::stopped().start().await;
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    install.set("PITH_SMTP_URL", format!("smtp://pith:p%40ss@{}", mail.address));
    install.set("PITH_MAIL_FROM", "pith@example.com").set("PITH_DRAIN_TIMEOUT", 1);
    let disk = SmallDisk::under(&mut install, 32).await;
    let mut server = install.serve().await;
    let admin = server.admin(&key).await;
    server.has_snapshot(&key).await;
    // An eighth of the disk.
    assert_eq!(metric(&admin, "pith_journal_reserve_clicks").await, 16_777.0);
    click(&server.visitor, 100).await;

    disk.fill(2_000);
    assert!(mail.collect("admin@example.com", "running out of room").await.contains("has only"));
    admin.get("/").await.says("reserve holds about 16777 clicks");
    assert_eq!(metric(&admin, "pith_disk_low").await, 1.0);

    disk.fill(0);
    click(&server.visitor, 500).await;
    assert!(mail.collect("admin@example.com", "running out of room").await.contains("is full"));
    assert_eq!(metric(&admin, "pith_journal_reserve_in_use").await, 1.0);
    assert!(server.terminate().await.success());
    disk.fill(0);
    let server = install.serve().await;
    click(&server.visitor, 500).await;
    server.kill().await;
    disk.fill(0);
    let server = install.serve().await;
    click(&server.visitor, 600).await;

    disk.make_room();
    let admin = admin.at(&server.visitor.base);
    counts(&admin, 1_700).await;
    eventually(true, async || metric(&admin, "pith_journal_reserve_clicks").await >= 16_777.0).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_on_another_disk_lets_the_reserve_be_used_over_and_over_and_edits_be_kept() {
    let mut install = Install::migrated().await;
    let proxy = crate::rig::Proxy::before(&install.database.url).await;
    let key = install.set("DATABASE_URL", &proxy.url).populate().await;
    let disk = SmallDisk::under(&mut install, 8).await;
    let server = install.serve().await;
    let admin = server.visitor.with_key(&key);
    server.has_snapshot(&key).await;
    disk.fill(0);
    // Together they take twice the reserve.
    for round in 1..=5 {
        click(&server.visitor, 400).await;
        counts(&admin, round * 400).await;
        disk.fill(0);
    }

    let link = admin.link("offer", "https://old.example/").await;
    admin.api("PATCH", &link, json!({ "url": "https://new.example/" })).await.expect(200);
    admin.api("POST", "/admin/blocked-domains", json!({ "domain": "a.example" })).await.expect(201);
    server.kill().await;
    proxy.set(crate::rig::Line::Cut);
    let visitor = install.serve().await;
    assert_eq!(
        [visitor.visitor.follow("/offer").await, visitor.visitor.follow("/sale").await],
        ["https://new.example/", "410"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_that_would_fill_the_disk_is_not_made() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let disk = SmallDisk::under(&mut install, 32).await;
    disk.fill(1_500);
    let server = install.set("PITH_BACKUP_HOURS", 24).serve().await;
    let admin = server.admin(&key).await;
    eventually(true, async || admin.get("/app/admin/machines").await.text.contains("too little room")).await;
    assert_eq!(std::fs::read_dir(disk.path.join("backups")).unwrap().count(), 0);
    assert!(disk.free_bytes() > 500_000);
    admin.link("more", "https://a.example/more").await;
}
