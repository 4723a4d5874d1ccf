//! Changes to many links, against moderation, roles, other nodes, outages and backups.

use serde_json::{Value, json};
use service::Operator;
use service::identity::accounts::{Email, operator};
use service::links::bulk;

use crate::rig::{App, Client, Install, Outage, eventually};

const ALIASES: [&str; 4] = ["fine", "blocked", "taken", "banned"];

fn to_all(action: Value) -> Value {
    json!({ "filter": {}, "action": action })
}

async fn leads(visitor: &Client) -> Vec<String> {
    let mut answers = Vec::new();
    for alias in ALIASES {
        answers.push(visitor.follow(&format!("/{alias}")).await);
    }
    answers
}

#[tokio::test]
async fn no_change_undoing_or_export_gets_round_moderation_on_any_node() {
    let app = App::start().await;
    let admin = app.admin().await;
    let owner = app.team("owner").await;
    let editor = app.teammate(&owner, "editor", "editor").await;
    let far = app.visitor.at(&app.second_node().await);
    for alias in ALIASES {
        let maker = if alias == "banned" { &editor } else { &owner };
        maker.link(alias, &format!("https://{alias}.old.example/")).await;
    }
    let moving = json!({ "replace": { "from": "old.example", "to": "new.example" } });
    let (moved, _) = owner.change(to_all(moving)).await;
    eventually(ALIASES.map(|alias| format!("https://{alias}.new.example/")), async || leads(&far).await)
        .await;

    let block = json!({ "domain": "blocked.old.example" });
    admin.api("POST", "/admin/blocked-domains", block).await.expect(201);
    admin.form("/app/admin/links/takedowns", &[("host", "taken.new.example")]).await.expect(303);
    admin.form("/app/admin/users/3", &[("value", "ban")]).await.expect(303);
    assert_eq!(owner.undo(&moved).await, json!([4, 1, 3]));
    let moderated = ["https://fine.old.example/", "https://blocked.new.example/", "410", "410"];
    eventually(moderated, async || leads(&far).await).await;

    let (trashed, _) = owner.change(to_all(json!({ "trash": true }))).await;
    eventually(["410"; 4], async || leads(&far).await).await;
    assert_eq!(owner.undo(&trashed).await, json!([4, 4, 0]));
    assert_eq!(leads(&app.visitor).await, moderated);
    eventually(moderated, async || leads(&far).await).await;

    let file = owner.get("/api/v1/export?format=json").await.expect(200).bytes;
    let elsewhere = App::start().await;
    elsewhere.user("ana").await.import(&file, &[]).await;
    assert_eq!(leads(&elsewhere.visitor).await, [moderated[0], moderated[1], "404", "404"]);

    assert_eq!(owner.change(to_all(json!({ "purge": true }))).await.1, json!([4, 2, 2]));
    admin.form("/app/admin/takedowns/1/undo", &[]).await.expect(303);
    eventually(["410", "410", "https://taken.new.example/", "410"], async || leads(&far).await).await;
}

#[tokio::test]
async fn a_change_goes_only_as_far_as_the_rights_that_its_maker_has_now() {
    let app = App::start().await;
    let owner = app.team("owner").await;
    let ana = app.teammate(&owner, "ana", "editor").await;
    let bo = app.teammate(&owner, "bo", "editor").await;
    let admin = app.admin().await;
    let link = owner.link("sale", "https://a.example/").await;
    let tagging = to_all(json!({ "add_tags": ["new"] }));
    let (change, _) = ana.change(tagging.clone()).await;

    let email = Email::parse("owner@example.com").unwrap();
    let watcher = operator::act_as(&app.pith.identity, Operator, &email, Some("Print")).await.unwrap();
    for (who, path, field, goes_on) in [
        (&owner, "/app/workspace/members/2/role", ("role", "viewer"), false),
        (&owner, "/app/workspace/members/2/role", ("role", "editor"), true),
        (&admin, "/app/admin/users/2", ("value", "ban"), false),
    ] {
        owner.api("PATCH", &link, json!({ "tags": [] })).await.expect(200);
        who.form(path, &[field]).await.expect(303);
        // As if its server had stopped before the first batch.
        app.database.execute("UPDATE bulk_change SET is_done = false, progress = '{}'").await;
        let id = change["/changes/".len()..].parse().unwrap();
        bulk::finish(&app.pith.link_store, &watcher, id).await.unwrap();
        assert_eq!(owner.read(&change).await["stopped"].is_null(), goes_on, "{field:?}");
        assert_eq!(owner.read(&link).await["tags"] == json!(["new"]), goes_on, "{field:?}");
    }

    let key = owner.with_key(&owner.new_key("members").await);
    key.api("PATCH", "/workspace", json!({ "editors_change_own": true })).await.expect(200);
    bo.link("his", "https://a.example/his").await;
    let (his, ended) = bo.change(tagging.clone()).await;
    assert_eq!(ended, json!([2, 1, 1]));
    let (owners, _) = owner.change(tagging).await;
    bo.api("POST", &format!("{owners}/undo"), Value::Null).await.expect(403);
    assert_eq!(owner.undo(&his).await, json!([1, 1, 0]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_holds_through_a_restart_in_an_outage_and_can_be_undone_after_a_restore() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    install.shard_if_possible().await;
    let outage = Outage::possible_for(&mut install).await;
    let server = install.serve().await;
    server.has_snapshot(&key).await;
    let moving = to_all(json!({ "replace": { "from": "a.example", "to": "b.example" } }));
    let (change, _) = server.visitor.with_key(&key).change(moving).await;
    server.kill().await;
    let backup = install.database.data_dir().with_file_name("pith.backup").display().to_string();
    install.run(&format!("backup {backup}")).await.unwrap();
    let all_lead_to = async |visitor: &Client, host: &str| {
        for alias in ["sale", "news"] {
            assert_eq!(visitor.follow(&format!("/{alias}")).await, format!("https://{host}/{alias}"));
        }
    };

    outage.begin();
    let server = install.serve().await;
    server.visitor.with_key(&key).api("POST", &format!("{change}/undo"), Value::Null).await.expect(503);
    all_lead_to(&server.visitor, "b.example").await;
    server.kill().await;

    let restored = Install::empty().await;
    restored.run(&format!("restore {backup}")).await.unwrap();
    let server = restored.serve().await;
    assert_eq!(server.visitor.with_key(&key).undo(&change).await, json!([2, 2, 0]));
    all_lead_to(&server.visitor, "a.example").await;
}
