mod blocks;
mod lists;
mod reports;
mod takedowns;

use serde_json::{Value, json};

use crate::rig::{App, Client};

async fn verdict(client: &Client, alias: &str) -> String {
    let reply = client.create(json!({ "url": "a.example", "alias": alias })).await;
    reply.json()["code"].as_str().filter(|_| reply.status != 201).unwrap_or("made").into()
}

async fn add(admin: &Client, list: &str, entry: Value) -> String {
    let added = admin.api("POST", &format!("/admin/{list}"), entry).await.expect(201).json();
    format!("/admin/{list}/{}", added["id"].as_str().unwrap())
}

#[tokio::test]
async fn a_new_instance_has_sensible_lists() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    for (alias, expected) in [
        ("Admin", "alias_reserved"),
        ("аdmin", "alias_reserved"),
        ("admin-guide", "made"),
        ("holyShit", "alias_blocked"),
        ("ѕhіt", "alias_blocked"),
        ("scunthorpe", "made"),
        ("class-assignment", "made"),
        ("breast-cancer", "made"),
    ] {
        assert_eq!(verdict(&ana, alias).await, expected, "{alias}");
    }
}

#[tokio::test]
async fn a_word_binds_new_aliases_at_once_and_leaves_existing_ones_to_the_admin() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let link = ana.link("old-casino", "https://a.example/").await;
    let word = add(&admin, "words", json!({ "word": "Casino", "kind": "blocked" })).await;
    assert_eq!(
        [verdict(&ana, "new-casino").await, verdict(&ana, "casinos").await],
        ["alias_blocked", "made"]
    );
    assert_eq!(
        ana.api("PATCH", &link, json!({ "alias": "casino2" })).await.problem(),
        "422 alias_blocked alias"
    );
    assert_eq!(app.visitor.follow("/old-casino").await, "https://a.example/");
    admin.get("/app/admin/words/conflicts").await.says("old-casino").says("ana@example.com");

    assert_eq!(
        add(&admin, "words", json!({ "word": "casino", "kind": "blocked", "anywhere": true })).await,
        word
    );
    assert_eq!(verdict(&ana, "bestcasinos").await, "alias_blocked");
    admin.delete(&word).await;
    assert_eq!(verdict(&ana, "new-casino").await, "made");
}

#[tokio::test]
async fn a_word_can_be_reserved_for_one_user() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let terms = |email| json!({ "word": "brand", "kind": "reserved", "reserved_for": email });
    assert_eq!(
        admin.api("POST", "/admin/words", terms("no@example.com")).await.problem(),
        "422 invalid_request reserved_for"
    );
    add(&admin, "words", terms("ana@example.com")).await;
    assert_eq!([verdict(&admin, "brand").await, verdict(&ana, "Brand").await], ["alias_reserved", "made"]);
    assert_eq!(
        admin.read("/admin/words?q=BRA&kind=reserved").await["items"][0]["reserved_for"],
        "ana@example.com"
    );
}

#[tokio::test]
async fn a_blocked_domain_covers_its_subdomains_and_stops_existing_links_until_it_is_lifted() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://www.t.example/").await;
    assert_eq!(app.visitor.follow("/sale").await, "https://www.t.example/");
    let block = add(&admin, "blocked-domains", json!({ "domain": "t.example" })).await;

    assert_eq!([app.visitor.follow("/sale").await, app.visitor.follow("/sale+").await], ["410", "410"]);
    assert_eq!(ana.read(&link).await["status"], "blocked");
    ana.create(json!({ "url": "https://reddit.example/" })).await.expect(201);
    for url in [
        "https://x.t.example/",
        "https://T.EXAMPLE./",
        "http://a.example@t.example:81/",
        "https://t%2Eexample/",
    ] {
        assert_eq!(ana.create(json!({ "url": url })).await.problem(), "422 domain_blocked url", "{url}");
    }
    admin.delete(&block).await;
    assert_eq!(app.visitor.follow("/sale").await, "https://www.t.example/");
}

#[tokio::test]
async fn a_pasted_list_lands_whole_or_not_at_all() {
    let app = App::start().await;
    let admin = app.admin().await;
    let paste = async |list| {
        admin.form("/app/admin/domains", &[("domains", list), ("page", "/app/admin/domains")]).await
    };
    admin
        .form(
            "/app/admin/domains/preview",
            &[("domains", "a.example\r\nnot a domain"), ("page", "/app/admin/domains")],
        )
        .await
        .expect(422)
        .says("Line 2")
        .says("a.example\r\nnot a domain</textarea>");
    paste("a.example,com").await.expect(422).says("every site that ends in .com");
    assert_eq!(app.database.count("destination_rule").await, 0);

    paste("# Bad\n\nA.example, https://b.example/\n127.0.0.1\tc.example # sunk\n*.a.example")
        .await
        .expect(303);
    paste("c.example;d.example").await.expect(303);
    admin.get("/app/admin/domains").await.says("Added 1 destination. The list already had 1 destination.");
    assert_eq!(app.database.count("destination_rule").await, 4);
}

#[tokio::test]
async fn try_it_names_the_rule() {
    let app = App::start().await;
    let admin = app.admin().await;
    add(&admin, "blocked-domains", json!({ "domain": "t.example" })).await;
    for (text, answer) in [
        ("LOGIN", "As an alias: “login” is reserved"),
        ("bullShit", "the blocked word “shit”"),
        ("https://x.t.example/a", "As a destination: Links to t.example are blocked"),
        ("a+b+c", "can’t contain spaces"),
        ("fine", "no rule refuses it"),
    ] {
        admin.get(&format!("/app/admin/words?try={text}")).await.says(answer);
    }
}

#[tokio::test]
async fn only_an_admin_can_undo_disabling_a_link() {
    let app = App::start().await;
    let admin = app.admin().await;
    let ana = app.user("ana").await;
    let link = ana.link("phish", "https://bank.example/").await;
    for search in ["bank", "ana@example.com", &format!("{}/phish", ana.base)] {
        admin.get(&format!("/app/admin/links?q={search}")).await.says(&format!("/app/admin{link}/disable"));
    }
    admin.form(&format!("/app/admin{link}/disable"), &[]).await.expect(303);
    assert_eq!([app.visitor.follow("/phish").await, app.visitor.follow("/phish+").await], ["410", "410"]);

    ana.api("PATCH", &link, json!({ "url": "b.example" })).await.expect(403);
    ana.api("DELETE", &format!("{link}/aliases/phish"), Value::Null).await.expect(403);
    ana.delete(&link).await;
    assert_eq!(verdict(&ana, "phish").await, "alias_taken");
    assert_eq!(ana.api("POST", &format!("{link}/restore"), Value::Null).await.json()["status"], "disabled");

    admin.form(&format!("/app/admin{link}/enable"), &[]).await.expect(303);
    assert_eq!(app.visitor.follow("/phish").await, "https://bank.example/");
}

#[tokio::test]
async fn a_held_word_can_be_handed_over_to_a_client_for_their_team() {
    let app = App::start().await;
    let admin = app.admin().await;
    let holder = app.user("holder").await;
    let client = app.team("client").await;
    let code = holder.read(&holder.link("acme", "https://old.example/").await).await["code"].take();
    add(&admin, "words", json!({ "word": "acme", "kind": "reserved", "reserved_for": "client@example.com" }))
        .await;
    admin.open("/app/admin/words/conflicts", "/hand-over").await.confirm("in print too").await.expect(303);
    assert_eq!([verdict(&holder, "acme").await, verdict(&client, "acme").await], ["alias_reserved", "made"]);
    assert_eq!(app.visitor.follow(&format!("/{}", code.as_str().unwrap())).await, "https://old.example/");
    admin.get("/app/admin/audit?q=acme").await.says("for client@example.com");
}
