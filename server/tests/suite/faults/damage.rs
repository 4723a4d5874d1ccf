//! A row that can't be read, in each table that holds encoded data.

use serde_json::{Value, json};

use crate::rig::{Client, Install, Server, eventually};

/// An instance with a row in each such table, of which some are then garbled.
async fn damaged(sql: &str) -> (Install, Server, Client) {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let mut server = install.serve().await;
    let admin = server.admin(&key).await;
    let sale = format!("/links/{}", admin.links().await[0]["id"].as_str().unwrap());
    admin
        .api("PATCH", &sale, json!({ "redirect_status": 307, "title": "Kept", "max_clicks": 9 }))
        .await
        .expect(200);
    admin.api("PATCH", &format!("{sale}/qr/style"), json!({ "color": "#036" })).await.expect(200);
    admin.upload("/app/imports", &[], b"https://a.example/").await.expect(303);
    admin.form("/app/admin/sign-up", &[("mode", "open")]).await.expect(303);
    server.visitor.get("/sale").await.expect(307);
    eventually(1, async || admin.read("/stats").await["clicks"].take()).await;
    install.database.merge().await;
    server.terminate().await;
    install.database.execute(sql).await;
    let server = install.serve().await;
    let admin = server.admin(&key).await;
    (install, server, admin)
}

async fn doctor_names(install: &Install, words: &str) {
    let output = install.output("doctor").await;
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success() && report.contains(words), "{words} isn't in {report}");
}

#[tokio::test]
async fn a_damaged_link_fails_alone_is_named_and_can_be_mended() {
    for (column, url) in
        [(r#"controls = '{"max_clicks":"five"}'"#, ""), ("destination = 'https://no address'", "b.example")]
    {
        let (install, server, admin) =
            damaged(&format!("UPDATE url SET {column} WHERE title = 'Kept'")).await;
        server.visitor.get("/sale").await.expect(500).says("needs repair");
        assert_eq!(server.visitor.follow("/news").await, "https://a.example/news");
        assert_eq!(admin.listed("status=damaged").await, ["sale"]);
        let export = admin.get("/api/v1/export?format=csv").await.expect(200).says("news");
        assert!(admin.import(export.bytes, &[]).await.concat().concat().contains("The link was damaged"));
        admin.get("/").await.says("need mending");
        let id = admin.links().await[0]["id"].as_str().unwrap().to_owned();
        assert!(server.output().contains(&id), "{}", server.output());
        doctor_names(&install, &id).await;

        admin.open(&format!("/app/links/{id}"), "/mend").await.with("url", url).send().await.expect(303);
        assert!(server.visitor.get("/sale").await.header("location").starts_with("https://"));
        let mended = admin.read(&format!("/links/{id}")).await;
        assert_eq!(json!([mended["title"], mended["clicks_left"]]), json!(["Kept", 7]));
        install.run("doctor").await.unwrap();
    }
}

#[tokio::test]
async fn any_other_garbled_row_leaves_the_rest_working_and_is_named() {
    let bytes = if crate::rig::postgres_server().is_some() { r"'\xffff'" } else { "x'ffff'" };
    let old_change =
        "INSERT INTO bulk_change (workspace_id, account_id, request, progress, is_done, created_at)
                      VALUES (1, 1, '{', '{', false, 0)";
    let mut cases = vec![
        ("summary", format!("UPDATE summary SET timeline = {bytes}, breakdowns = {bytes}")),
        ("visit_block", format!("UPDATE visit_block SET columns = {bytes}")),
        ("event", "UPDATE event SET after = '{' WHERE after IS NOT NULL".into()),
        ("job", "UPDATE job SET task = '{'".into()),
        ("import", "UPDATE import SET preview = '{'".into()),
        ("session", "UPDATE session SET data = '{'".into()),
        ("qr_style", "UPDATE qr_style SET color = 'teal?'".into()),
        ("setting", "UPDATE setting SET value = '{' WHERE name = 'policy'".into()),
        ("bulk_change", old_change.into()),
        ("event", "UPDATE event SET kind = 'unheard_of'".into()),
    ];
    if crate::rig::postgres_server().is_none() {
        cases.push(("summary", "UPDATE summary SET clicks = 'x'".into()));
        cases.push(("visit_block", "UPDATE visit_block SET first_at = 'x'".into()));
        cases.push((
            "link_total",
            "UPDATE link_total SET bot_clicks = 'x', erased_at = 'x' WHERE clicks = 0".into(),
        ));
    }
    for (table, sql) in cases {
        let (install, server, admin) = damaged(&sql).await;
        doctor_names(&install, &format!("Rows of {table} that")).await;
        let sale = format!("/links/{}", admin.links().await[0]["id"].as_str().unwrap());
        for alias in ["/sale", "/news"] {
            assert!(
                server.visitor.get(alias).await.header("location").starts_with("https://a.example/"),
                "{table}"
            );
        }
        eventually(3, async || admin.read("/stats").await["clicks"].take()).await;
        let own = ["", "/history", "/qr"].map(|page| format!("/app{sale}{page}"));
        let others = [
            "/",
            "/app/stats",
            "/app/imports",
            "/app/account/sessions",
            "/app/admin/audit",
            "/app/admin/machines",
        ];
        for page in own.iter().map(String::as_str).chain(others) {
            assert_eq!(admin.get(page).await.status, 200, "{page} with a garbled {table}");
        }
        admin.api("DELETE", &format!("{sale}/stats"), Value::Null).await.expect(204);
        admin.link("newer", "a.example").await;
    }
}
