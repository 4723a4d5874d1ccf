use serde_json::{Value, json};

use super::{SECRET, sale};
use crate::rig::{Client, Reply};

/// Reverts the edit that is so many back.
async fn revert(owner: &Client, link: &str, back: usize) -> Reply {
    let id = owner.read(&format!("{link}/history")).await["items"][back]["id"].take();
    owner.api("POST", &format!("{link}/history/{}/revert", id.as_str().unwrap()), Value::Null).await
}

#[tokio::test]
async fn reverting_an_edit_puts_back_what_it_changed_and_nothing_else() {
    let (app, owner, link) = sale(json!({ "password": "pw", "title": "First" })).await;
    let edit = json!({
        "url": "b.example", "password": null, "title": "Second", "alias": "renamed", "max_clicks": 9,
    });
    owner.api("PATCH", &link, edit).await.expect(200);
    owner.api("PATCH", &link, json!({ "tags": ["later"], "redirect_status": 307 })).await.expect(200);
    let history = owner.read(&format!("{link}/history")).await["items"].take();
    assert_eq!(
        json!([
            history[1]["by"],
            history[1]["before"]["url"],
            history[1]["after"]["url"],
            history[2]["can_revert"]
        ]),
        json!(["admin@example.com", SECRET, "https://b.example/", false])
    );
    owner.get(&format!("/app{link}/history")).await.says("https://b.example/").says("Revert");

    let now = revert(&owner, &link, 1).await.expect(200).json();
    assert_eq!(
        json!([
            now["url"],
            now["title"],
            now["aliases"],
            now["max_clicks"],
            now["tags"],
            now["redirect_status"]
        ]),
        json!([SECRET, "First", ["sale", "renamed"], null, ["later"], 307])
    );
    app.visitor.form("/renamed", &[("password", "pw")]).await.expect(303);
    assert_eq!(revert(&owner, &link, 0).await.json()["url"], "https://b.example/");

    owner.delete(&format!("{link}/aliases/sale")).await;
    assert_eq!(revert(&owner, &link, 0).await.json()["aliases"], json!(["renamed", "sale"]));
}

#[tokio::test]
async fn reverting_a_change_to_a_list_keeps_what_was_added_since() {
    let (_app, owner, link) = sale(json!({})).await;
    let lists = |names: &[&str]| {
        let rules: Vec<_> = names.iter().map(|name| json!({ "url": "b.example", "query": name })).collect();
        json!({ "tags": names, "rules": rules })
    };
    for names in [&["a", "b"][..], &["b", "c"], &["b", "c", "d"]] {
        owner.api("PATCH", &link, lists(names)).await.expect(200);
    }
    let now = revert(&owner, &link, 1).await.json();
    let queries: Value = now["rules"].as_array().unwrap().iter().map(|rule| rule["query"].clone()).collect();
    assert_eq!([&now["tags"], &queries], [&json!(["a", "b", "d"]); 2]);
}

#[tokio::test]
async fn a_revert_is_checked_like_any_edit_and_reaches_only_its_own_link() {
    let (_app, owner, link) = sale(json!({})).await;
    let other = owner.link("other", "https://c.example/").await;
    owner.api("PATCH", &link, json!({ "url": "b.example" })).await.expect(200);
    let id = owner.read(&format!("{link}/history")).await["items"][0]["id"].take();
    owner.form(&format!("/app{other}/revert"), &[("value", id.as_str().unwrap())]).await.expect(404);

    owner.api("POST", "/admin/blocked-domains", json!({ "domain": "secret.example" })).await.expect(201);
    assert_eq!(revert(&owner, &link, 0).await.problem(), "422 domain_blocked url");
    assert_eq!(revert(&owner, &link, 1).await.problem(), "422 invalid_request revision");
}

#[tokio::test]
async fn a_long_history_comes_in_pages() {
    let (_app, owner, link) = sale(json!({ "title": "0" })).await;
    for n in 1..=55 {
        owner.api("PATCH", &link, json!({ "title": n.to_string() })).await.expect(200);
    }
    let first = owner.read(&format!("{link}/history")).await;
    let rest = owner.read(&format!("{link}/history?cursor={}", first["next_cursor"].as_str().unwrap())).await;
    let titles = [&first, &rest]
        .into_iter()
        .flat_map(|page| page["items"].as_array().unwrap())
        .map(|it| it["after"]["title"].clone());
    assert!(titles.eq((0..=55).rev().map(|n| json!(n.to_string()))) && rest["next_cursor"].is_null());
}

#[tokio::test]
async fn reverting_a_rules_edit_that_has_been_edited_again_is_refused() {
    let rules = |host: &str| json!({ "rules": [{ "url": host, "query": "a" }] });
    let (_app, owner, link) = sale(rules("first.example")).await;
    for host in ["second.example", "third.example"] {
        owner.api("PATCH", &link, rules(host)).await.expect(200);
    }
    revert(&owner, &link, 1).await.expect(422).says("since");
    assert_eq!(owner.read(&link).await["rules"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn history_calls_a_restore_by_its_name_and_is_kept_for_two_years() {
    let (app, owner, link) = sale(json!({})).await;
    owner.delete(&link).await;
    owner.api("POST", &format!("{link}/restore"), Value::Null).await.expect(200);
    owner.get(&format!("/app{link}/history")).await.says("Restored");
    let entries = async || owner.read(&format!("{link}/history")).await["items"].as_array().unwrap().len();
    app.pass(std::time::Duration::from_hours(729 * 24), "tidy").await;
    owner.api("PATCH", &link, json!({ "title": "Later" })).await.expect(200);
    assert_eq!(entries().await, 4);
    app.pass(std::time::Duration::from_hours(2 * 24), "tidy").await;
    assert_eq!((entries().await, app.visitor.follow("/sale").await), (1, SECRET.into()));
}
