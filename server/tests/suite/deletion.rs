//! Deleting an account, without stopping what it has in print.

use serde_json::json;

use crate::rig::{App, Client, Install, PASSWORD, eventually};

/// Ana, account 2, has `/sale` on the main domain and on her own, and one click.
async fn start() -> (App, Client, Client) {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    ana.api("POST", "/domains", json!({ "host": "go.example" })).await.expect(201);
    admin.form("/app/admin/short-domains/1/decide", &[("value", "approve")]).await.expect(303);
    ana.link("sale", "https://a.example/").await;
    ana.create(json!({ "url": "b.example", "alias": "sale", "domain": "go.example" })).await.expect(201);
    app.visitor.get("/sale").await.expect(302);
    eventually(1, async || ana.read("/stats").await["clicks"].take()).await;
    (app, admin, ana)
}

async fn has_inherited(app: &App, heir: &Client) {
    eventually(2, async || heir.links().await.len()).await;
    eventually(1, async || heir.read("/stats").await["clicks"].take()).await;
    assert_eq!(heir.read("/domains").await["items"][0]["host"], "go.example");
    assert_eq!(
        [app.visitor.follow("/sale").await, app.visitor.with("host", "go.example").follow("/sale").await],
        ["https://a.example/", "https://b.example/"]
    );
    app.browser().sign_in("ana", PASSWORD).await.expect(401);
}

#[tokio::test]
async fn an_admin_deletes_a_user_whose_links_are_handed_on_and_whose_entries_stay_in_the_log() {
    let (app, admin, _) = start().await;
    admin
        .open("/app/admin/users/2", "/delete")
        .await
        .confirm("Their 2 links will belong to admin@example.com.")
        .await
        .expect(303);
    has_inherited(&app, &admin).await;
    admin.get("/app/admin/audit?by=admin@example.com").await.says("Deleted the account ana@example.com");
    admin.get("/app/admin/links?q=ana@example.com").await.says("ana@example.com (deleted)").says("2 links");
    admin.get("/app/admin/audit?by=ana@example.com").await.says("go.example");
}

#[tokio::test]
async fn an_admin_can_choose_to_delete_the_links_too() {
    let (app, admin, _) = start().await;
    let form = admin.open("/app/admin/users/2", "/delete").await;
    form.with("links_to", "nobody@example.com").confirm("for good?").await.expect(422);
    form.with("links", "delete").confirm("Their 2 links will stop working.").await.expect(303);
    assert_eq!(app.visitor.follow("/sale").await, "410");
}

#[tokio::test]
async fn someone_who_deletes_their_own_account_hands_on_their_links_by_default() {
    let (app, admin, ana) = start().await;
    let done = ana.open("/app/account", "/delete").await.with("current_password", PASSWORD).send().await;
    ana.get(done.expect(303).header("location")).await.expect(200).says("deleted");
    has_inherited(&app, &admin).await;
}

#[tokio::test]
async fn the_command_must_be_told_what_becomes_of_the_links() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    install.run("user add ana@example.com").await.unwrap();
    install.run("shorten https://a.example/ --user ana@example.com --alias hers").await.unwrap();
    assert!(install.run("user delete ana@example.com --links-to nobody@example.com").await.is_err());
    assert!(
        install.run("user delete admin@example.com --delete-links").await.unwrap_err().contains("last admin")
    );
    assert!(install.run("user delete ana@example.com").await.unwrap_err().contains("--links-to"));
    install.run("user delete ana@example.com --links-to admin@example.com").await.unwrap();
    let admin = install.serve().await;
    eventually(["hers", "news", "sale"], async || admin.visitor.with_key(&key).listed("").await).await;
}
