//! The features against each other. Here, forwarded paths, links for members, confirmation and conversions
//! meet nodes, roles, moderation, exports, outages and backups.

mod changes;
mod serving;

use serde_json::json;

use crate::rig::{App, Client, Install, Outage, TestDatabase, eventually, postgres_server};

/// One visit to each of the links. The last two are for members.
const VISITS: [&str; 6] = ["/wiki/a/b", "/Spring/Sale", "/ticket", "/offer", "/hr", "/hr/pay/a"];
const FOR_A_MEMBER: [&str; 6] = [
    "302 https://t.example/wiki/a/b",
    "302 https://t.example/sale",
    "303 https://t.example/ticket",
    "302 https://t.example/offer?pith_id=",
    "302 https://t.example/secret",
    "303 https://t.example/secret/pay/a?pith_id=",
];
const SIGN_IN: &str = "302 /app/open";

/// A link of each kind, and one that is all of them. Gives their API paths, in the order of the visits.
async fn furnish(maker: &Client) -> Vec<String> {
    let mut paths = Vec::new();
    for link in [
        json!({ "url": "https://t.example/wiki", "alias": "wiki", "forward_path": true }),
        json!({ "url": "https://t.example/sale", "alias": "spring/sale" }),
        json!({ "url": "https://t.example/ticket", "alias": "ticket", "confirm": true }),
        json!({ "url": "https://t.example/offer", "alias": "offer", "track_conversions": true }),
        json!({ "url": "https://t.example/secret", "alias": "hr", "visibility": "members" }),
        json!({
            "url": "https://t.example/secret/pay", "alias": "hr/pay", "forward_path": true,
            "visibility": "members", "confirm": true, "track_conversions": true,
        }),
    ] {
        paths.push(maker.create(link).await.expect(201).path());
    }
    paths
}

/// How each visit ends, after a press where one is asked for, and with its click id cut off.
async fn endings(visitor: &Client) -> Vec<String> {
    let mut endings = Vec::new();
    for path in VISITS {
        let mut reply = visitor.get(path).await;
        if reply.status == 200 {
            let page = reply.between(r#"name="pith_press" value=""#, "\"");
            reply = visitor.form(path, &[("pith_press", &page)]).await;
        }
        assert!(!reply.text.contains("t.example/secret"), "{path}");
        let place = match reply.header("location") {
            location if location.contains("/app/open?") => "/app/open",
            location => location.split_inclusive("pith_id=").next().unwrap_or_default(),
        };
        endings.push(format!("{} {place}", reply.status).trim_end().to_owned());
    }
    endings
}

/// The endings for someone to whom the links for members give this answer.
fn kept_out(answer: &'static str) -> [&'static str; 6] {
    let mut endings = FOR_A_MEMBER;
    endings[4..].fill(answer);
    endings
}

/// Every link works for a member who may write, and for a stranger at the same node.
async fn all_hold(member: &Client) {
    eventually(FOR_A_MEMBER, async || endings(member).await).await;
    assert_eq!(endings(&Client::new(&member.base)).await, kept_out(SIGN_IN));
    let pressed = member.press("/hr/pay/a").await;
    let (_, id) = pressed.header("location").split_once("pith_id=").unwrap();
    member.convert(id, 100, "EUR", None).await.expect(201);
}

async fn has_revenue(member: &Client, amount: i64) {
    let revenue = json!([{ "currency": "EUR", "amount": amount }]);
    eventually(revenue, async || member.read("/stats").await["revenue"].take()).await;
}

#[tokio::test]
async fn each_role_gets_its_due_on_another_node() {
    let app = App::start().await;
    let owner = app.team("owner").await;
    let there = app.second_node().await;
    furnish(&owner).await;
    all_hold(&owner.at(&there)).await;

    let id = app.visitor.click_id("/offer").await;
    for (who, expected, conversion) in [
        (app.teammate(&owner, "editor", "editor").await, FOR_A_MEMBER, 201),
        (app.teammate(&owner, "viewer", "viewer").await, FOR_A_MEMBER, 403),
        (app.admin().await, kept_out("403"), 422),
        (app.browser().with_key(&owner.new_key("read").await), kept_out(SIGN_IN), 403),
    ] {
        let who = who.at(&there);
        assert_eq!(endings(&who).await, expected);
        who.convert(&id, 20, "EUR", None).await.expect(conversion);
    }
    has_revenue(&owner, 120).await;
}

#[tokio::test]
async fn moderation_stops_each_on_every_node_until_it_is_undone() {
    let app = App::start().await;
    let admin = app.admin().await;
    let owner = app.team("owner").await;
    furnish(&app.teammate(&owner, "maker", "editor").await).await;
    let there = owner.at(&app.second_node().await);
    let id = app.visitor.click_id("/offer").await;

    // People report, and admins look up, the address that they were sent.
    let sent = format!("{}/WIKI/a/b", owner.base);
    let report = [("link", sent.as_str()), ("reason", "phishing"), ("details", "It asks for a PIN")];
    app.visitor.form("/app/report", &report).await.expect(303);
    admin.get("/").await.says("Reported links: 1");
    assert_eq!(owner.listed(&format!("q={sent}")).await, ["wiki"]);
    assert!(owner.listed(&format!("q={}/spring/sale/a", owner.base)).await.is_empty());

    for (stop, field, undo, undoing) in [
        ("domains", ("domains", "t.example"), "domains/1/remove", ""),
        ("links/takedowns", ("host", "t.example"), "takedowns/1/undo", ""),
        ("users/3", ("value", "ban"), "users/3", "enable"),
    ] {
        admin.form(&format!("/app/admin/{stop}"), &[field]).await.expect(303);
        eventually(["410"; 6], async || endings(&there).await).await;
        assert_eq!(endings(&app.visitor.at(&there.base)).await, ["410"; 6], "{stop}");
        // What an earlier visitor buys meanwhile isn't lost.
        owner.convert(&id, 1, "EUR", None).await.expect(201);
        admin.form(&format!("/app/admin/{undo}"), &[("value", undoing)]).await.expect(303);
        all_hold(&there).await;
    }
    has_revenue(&owner, 303).await;
}

#[tokio::test]
async fn either_export_brings_each_to_another_instance_or_back_to_its_own() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let links = furnish(&ana).await;
    for format in ["csv", "json"] {
        let file = ana.get(&format!("/api/v1/export?format={format}")).await.expect(200).bytes;
        let other = App::start().await;
        let bo = other.user("bo").await;
        bo.import(&file, &[]).await;
        all_hold(&bo).await;
    }

    let file = ana.get("/api/v1/export?format=csv").await.expect(200).bytes;
    for (link, loss) in links[2..].iter().zip([
        json!({ "confirm": false }),
        json!({ "track_conversions": false }),
        json!({ "visibility": "public" }),
    ]) {
        ana.api("PATCH", link, loss).await.expect(200);
    }
    let report = ana.import(&file, &[]).await.concat().concat();
    for loss in ["its confirmation", "conversion tracking", "its restriction to members"] {
        assert!(report.contains(&format!("lacks {loss}")), "{report}");
    }
    ana.import(&file, &[("update", "on")]).await;
    all_hold(&ana).await;
}

#[tokio::test]
async fn an_imported_link_cannot_forward_above_another_workspaces_alias() {
    let app = App::start().await;
    app.user("ana").await.link("jira/3", "https://a.example/").await;
    let link = json!({
        "url": "https://b.example/", "code": "code1", "aliases": ["jira"],
        "settings": { "controls": { "forwards_path": true } },
    });
    let row = app.user("bo").await.import(link.to_string(), &[]).await.remove(0);
    assert!(row[1] == "refused" && row[4].contains("/jira/3"), "{row:?}");
    assert_eq!(app.visitor.follow("/jira/4").await, "404");
}

#[tokio::test(flavor = "multi_thread")]
async fn unsharded_an_outage_shuts_only_the_links_for_members_even_across_a_restart() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let outage = Outage::possible_for(&mut install).await;
    let mut server = install.serve().await;
    let admin = server.admin(&key).await;
    furnish(&admin).await;
    server.has_snapshot(&key).await;
    server.terminate().await;

    outage.begin();
    let server = install.serve().await;
    let admin = admin.at(&server.visitor.base);
    for visitor in [&admin, &server.visitor] {
        assert_eq!(endings(visitor).await, kept_out("503"));
    }
    let id = server.visitor.click_id("/offer").await;
    outage.end();
    eventually(200, async || admin.get("/api/v1/stats").await.status).await;
    all_hold(&admin).await;
    admin.convert(&id, 7, "EUR", None).await.expect(201);
    has_revenue(&admin, 107).await;

    // SQLite's file can't be taken from a server that has it open.
    if postgres_server().is_some() {
        outage.begin();
        eventually(kept_out("503"), async || endings(&admin).await).await;
    }
}

/// On PostgreSQL, the links are spread over shards between the click and the backup.
#[tokio::test]
async fn unsharded_a_restored_instance_has_each_and_takes_the_click_ids_of_the_old() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.serve().await;
    let admin = server.admin(&key).await;
    furnish(&admin).await;
    let id = server.visitor.click_id("/offer").await;
    admin.convert(&id, 20, "EUR", Some("order-1")).await.expect(201);
    if postgres_server().is_some() {
        install.run(&format!("shard add one {}", TestDatabase::new().await.url)).await.unwrap();
    }
    let file = install.database.data_dir().with_file_name("pith.backup");
    install.run(&format!("backup {}", file.display())).await.unwrap();
    server.kill().await;

    let restored = Install::on(TestDatabase::sqlite());
    restored.run(&format!("restore {}", file.display())).await.unwrap();
    let server = restored.serve().await;
    let admin = admin.at(&server.visitor.base);
    all_hold(&admin).await;
    admin.convert(&id, 20, "EUR", Some("order-1")).await.expect(200);
    admin.convert(&id, 3, "EUR", Some("order-2")).await.expect(201);
    has_revenue(&admin, 123).await;
}
