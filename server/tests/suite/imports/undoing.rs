use serde_json::json;
use service::BulkChangeId;
use service::links::bulk;

use super::{outcomes, summary, undo};
use crate::rig::{App, eventually};

#[tokio::test]
async fn undoing_takes_back_what_was_made_and_changed_and_can_be_done_again_properly() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.link("kept", "a.example/old").await;
    user.delete(&user.link("trashed", "a.example/t").await).await;
    let before = user.links().await;
    let file =
        "alias,custom link,url,tags\nkept,more,a.example/new,x\ntrashed,,a.example/u,\nnew,,a.example/1,";
    let page = user.preview(file).await;
    assert_eq!(outcomes(&user.accept(&page, &[("update", "on")]).await), ["updated", "updated", "imported"]);
    undo(&user, &page).await;
    let fields = |link: &serde_json::Value| json!([link["id"], link["url"], link["aliases"], link["tags"]]);
    assert_eq!(Vec::from_iter(user.links().await.iter().map(fields)), [fields(&before[0])]);
    assert_eq!([app.visitor.follow("/new").await, app.visitor.follow("/more").await], ["410", "410"]);
    assert_eq!(outcomes(&user.import("alias,url\nnew,a.example/2", &[]).await), ["imported"]);
}

#[tokio::test]
async fn undoing_loses_no_later_edit_and_no_click() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let page = user.preview("alias,url\nedited,a.example/1\nvisited,a.example/2").await;
    user.accept(&page, &[]).await;
    let paths =
        Vec::from_iter(user.links().await.iter().map(|it| format!("/links/{}", it["id"].as_str().unwrap())));
    user.api("PATCH", &paths[0], json!({ "url": "b.example" })).await.expect(200);
    app.visitor.follow("/visited").await;
    eventually(json!(1), async || user.read(&paths[1]).await["clicks"].clone()).await;
    undo(&user, &page).await;
    assert_eq!(summary(&user).await.len(), 1);
    assert_eq!(app.visitor.follow("/edited").await, "https://b.example/");
    let trashed = user.read(&paths[1]).await;
    assert!(trashed["deleted_at"].is_string() && trashed["clicks"] == 1, "{trashed}");
}

#[tokio::test]
async fn an_undoing_that_can_not_read_its_import_is_not_done_until_it_can() {
    let app = App::start().await;
    let admin = app.admin().await;
    let file = "/ https://a.example/";
    let page = admin.preview(file).await;
    admin.accept(&page, &[]).await;
    undo(&admin, &page).await;
    let ids: Vec<i64> = app.database.column("SELECT id FROM bulk_change ORDER BY id").await;
    // With the root set again, it is as if the undoing had been cut off before its last step.
    admin.import(file, &[]).await;
    let change = |id: i64, how: &str| format!("UPDATE bulk_change SET {how} WHERE id = {id}");
    app.database.execute(&change(ids[0], "request = '!' || request")).await;
    app.database.execute(&change(ids[1], "is_done = FALSE")).await;

    let actor = app.actor("admin").await;
    let undoing = BulkChangeId(ids[1]);
    assert!(bulk::finish(&app.pith.link_store, &actor, undoing).await.is_err());
    assert_eq!(app.database.count("domain WHERE root_url IS NOT NULL").await, 1);
    admin.get("/app/imports").await.expect(200);
    app.database.execute(&change(ids[0], "request = substr(request, 2)")).await;
    assert!(bulk::finish(&app.pith.link_store, &actor, undoing).await.unwrap().is_done);
    assert_eq!(app.database.count("domain WHERE root_url IS NOT NULL").await, 0);
}

#[tokio::test]
async fn another_node_follows_an_import_and_its_undoing() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let far = app.browser().at(&app.second_node().await);
    let page = user.preview("/docs/* https://a.example/:splat\n/one https://a.example/1\n/uno /one").await;
    user.accept(&page, &[]).await;
    for (path, to) in [("/docs/x", "https://a.example/x"), ("/uno", "https://a.example/1")] {
        eventually(to.to_owned(), async || far.follow(path).await).await;
    }
    undo(&user, &page).await;
    eventually("410".to_owned(), async || far.follow("/uno").await).await;
}
