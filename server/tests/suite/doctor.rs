use axum::Router;

use crate::rig::{Install, Site, TestDatabase};

/// What it prints, after whether it found nothing at fault.
async fn doctor(install: &Install) -> String {
    let output = install.output("doctor").await;
    format!("{} {}", output.status.success(), String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn finds(report: String, is_well: bool, words: &[&str]) {
    assert!(
        report.starts_with(&is_well.to_string()) && words.iter().all(|it| report.contains(it)),
        "{report}"
    );
}

#[tokio::test]
async fn it_follows_an_instance_from_nothing_through_a_crash() {
    let install = Install::empty().await;
    finds(doctor(&install).await, false, &["no Pith database", "`pith migrate`"]);
    install.populate().await;
    let server = install.serve().await;
    finds(doctor(&install).await, true, &["a server is using it", "leads to Pith", "Set PITH_BASE_URL"]);
    assert_eq!(install.database.count("link_total WHERE clicks + bot_clicks > 0").await, 0);
    server.visitor.get("/sale").await.expect(302);
    server.kill().await;
    finds(doctor(&install).await, true, &["`pith journal drain`", "can’t be reached from here"]);
}

#[tokio::test]
async fn it_notices_another_instances_journal_and_address() {
    let theirs = Install::empty().await;
    let mut ours = Install::migrated().await;
    tokio::join!(theirs.populate(), ours.populate());
    let server = theirs.serve().await;
    server.visitor.get("/sale").await.expect(302);
    ours.set("PITH_BASE_URL", &server.visitor.base)
        .set("PITH_DATA_DIR", theirs.database.data_dir().display());
    finds(doctor(&ours).await, false, &["clicks of another database", "doesn’t know the link", "Restart it"]);
    ours.set("PITH_BASE_URL", Site::start("127.0.0.1", Router::new()).await.url(""));
    finds(doctor(&ours).await, false, &["404 Not Found, and isn’t Pith"]);
}

#[tokio::test]
async fn it_names_a_damaged_file_and_a_setting_that_cannot_work() {
    let mut install = Install::on(TestDatabase::sqlite());
    install.populate().await;
    install
        .database
        .execute("PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = 2 WHERE name = 'report'")
        .await;
    finds(doctor(&install).await, false, &["damaged", "a backup"]);
    finds(doctor(install.set("PITH_SMTP_URL", "smtp://127.0.0.1")).await, false, &["needs PITH_MAIL_FROM"]);
}

#[tokio::test]
async fn a_misspelt_variable_gets_a_warning() {
    let mut install = Install::migrated().await;
    let output = install.set("PITH_BASEURL", "x").set("PITH_DATABASE_URL", "secret").output("migrate").await;
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !warnings.contains("secret"));
    assert!(
        warnings.contains("Did you mean PITH_BASE_URL?") && warnings.contains("Did you mean DATABASE_URL?"),
        "{warnings}"
    );
}

#[tokio::test]
async fn commands_read_a_settings_file_under_their_own_variables() {
    let mut install = Install::migrated().await;
    install.populate().await;
    let file = install
        .file("pith.env", "# Links\nPITH_BASE_URL=https://go.example\nDATABASE_URL='sqlite:///nowhere'\n");
    assert_eq!(install.set("PITH_CONFIG", &file).shorten("x").await, "https://go.example/x");
    install.file("pith.env", "PITH_LOG=info\nPITH_LOG=warn");
    assert!(install.run("migrate").await.unwrap_err().contains("sets PITH_LOG twice"));
    install.file("pith.env", "PITH_CACHE_MB=lots");
    assert!(install.run("doctor").await.unwrap_err().contains("'lots' for 'PITH_CACHE_MB'"));
    for line in ["PITH_OIDC_NAME=a secret", "PITH_OIDC_NAME=my$secret", "PITH_LOG=info  # it's no secret"] {
        install.file("pith.env", format!("\u{feff}# Notes\n{line}\nPITH_CODES=hash\n# That's all\n"));
        let refusal = install.run("migrate").await.unwrap_err();
        assert!(refusal.contains("line 2 of") && !refusal.contains("secret"), "{refusal}");
    }
    install
        .file("pith.env", "\r\nPITH_OIDC_NAME='my$ #secret' \r\nPITH_BASE_URL=https://b.example # Ours\r\n");
    assert_eq!(install.shorten("y").await, "https://b.example/y");
}

#[tokio::test]
async fn bad_settings_exit_with_the_code_that_stops_systemd_restarting() {
    let mut install = Install::empty().await;
    install.set("PITH_GEOIP_FILE", "not-mounted-yet.mmdb");
    assert_eq!(install.output("serve").await.status.code(), Some(1));
    install.unset("PITH_GEOIP_FILE");
    install.set("PITH_CODES", "hash").set("PITH_CODE_LENGTH", 9);
    assert_eq!(install.output("serve").await.status.code(), Some(2));
    let file = install.file("pith.env", "no setting");
    assert_eq!(install.set("PITH_CONFIG", file).output("serve").await.status.code(), Some(2));
}
