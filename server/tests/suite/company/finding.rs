//! Finding a link by a name that is nearly right, and from the address bar.

use serde_json::json;

use super::company;
use crate::rig::{App, eventually};

#[tokio::test]
async fn an_unknown_address_shows_a_member_the_nearest_links_and_offers_to_make_it() {
    let app = App::start().await;
    let owner = company(&app).await;
    for alias in ["wiki", "wiki-old", "payroll", "team/wiki"] {
        owner.link(alias, &format!("https://a.example/{alias}")).await;
    }
    owner.delete(&owner.link("wikis", "https://a.example/trashed").await).await;
    app.user("other").await.link("wikk", "https://theirs.example/").await;
    for (typed, nearest) in [
        ("wiki", json!(["wiki", "wiki-old", "team/wiki"])),
        ("iwki", json!(["wiki"])),
        ("Payrol+2026", json!(["payroll"])),
        ("zebra", json!([])),
    ] {
        assert_eq!(owner.get(&format!("/app/suggest?q={typed}")).await.json()[1], nearest, "{typed}");
    }
    assert_eq!(app.visitor.get("/app/suggest?q=wiki").await.json(), json!(["wiki", [], []]));

    let page = owner.browse("", "/wikki").await.expect(404).says("a.example/wiki").says("Create this link");
    assert!(!page.text.contains("theirs.example") && !page.text.contains("trashed"));
    let form = owner.form_in(&page, "/links");
    form.with("url", "no url").send().await.expect(422).says("Create this link");
    form.with("url", "b.example").send().await.expect(303);
    assert_eq!(app.visitor.follow("/wikki").await, "https://b.example/");

    let todays = app.visitor.get("/none").await.expect(404).text;
    *app.visitor.cookie.lock().unwrap() = Some("pith_session=AAAAAAAAAAAAAAAAAAAAAA".into());
    assert_eq!(app.visitor.browse("", "/wik").await.expect(404).text, todays);
}

#[tokio::test]
async fn a_bare_name_and_the_address_bar_lead_to_the_same_links() {
    let app = App::with(|it| it.links.base_url = "http://links.acme.com".parse().unwrap()).await;
    let owner = company(&app).await;
    owner.api("POST", "/domains", json!({ "host": "go.acme.com" })).await.expect(201);
    owner.link("wiki", "https://main.example/").await;
    owner.create(json!({ "url": "go.example", "alias": "wiki", "domain": "go.acme.com" })).await.expect(201);
    let at = |host| app.visitor.with("host", host).with("accept", "text/html");
    assert_eq!(at("go").follow("/wiki").await, "https://go.example/");
    assert_eq!(at("links").follow("/wiki").await, "https://main.example/");
    assert_eq!(at("go").follow("/").await, "http://links.acme.com/app/");
    for url in ["http://go/wiki", "http://links/wiki"] {
        assert_eq!(owner.create(json!({ "url": url })).await.problem(), "422 invalid_url url", "{url}");
    }
    let missing = "/app/missing?link=go.acme.com%2Fwikki";
    assert_eq!(at("go").follow("/wikki").await, format!("http://links.acme.com{missing}"));
    owner.get(missing).await.expect(404).says("go.example");
    assert_eq!(at("go.acme.com").follow("/wikki").await, "404");
    owner.form("/app/workspace/terms", &[("links_for_members", "on")]).await.expect(303);
    eventually(true, async || at("go.acme.com").follow("/wikki").await.ends_with(missing)).await;

    let page = owner.get("/").await;
    let description = owner
        .get(&format!("/app/opensearch{}", page.between("/app/opensearch", "\"").replace("&amp;", "&")))
        .await;
    let template = description.says("<ShortName>go<").between(r#"template="http://links.acme.com"#, "\"");
    let search = template.replace("&amp;", "&").replace("{searchTerms}", "wiki+Team");
    assert_eq!(app.visitor.get(&search).await.header("location"), "http://go.acme.com/wiki/Team");
}
