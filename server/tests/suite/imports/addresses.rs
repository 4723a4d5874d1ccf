use serde_json::json;

use super::outcomes;
use crate::rig::App;

fn file(spellings: &[&str]) -> String {
    let row = |(n, spelling)| format!("{spelling},https://a.example/{n}\n");
    "keyword,url\n".to_owned() + &String::from_iter(spellings.iter().enumerate().map(row))
}

#[tokio::test]
async fn every_old_address_works_as_it_was_spelled() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let spellings = ["aB", "Ab", "ab", "docs/2024/intro", "sale.", "sale", "two words", "100%", "é"];
    let paths =
        ["/aB", "/Ab", "/ab", "/docs/2024/intro", "/sale.", "/sale", "/two%20words", "/100%25", "/%C3%A9"];
    let report = user.import(file(&spellings), &[]).await;
    for client in [app.browser(), app.browser().at(&app.second_node().await)] {
        for (n, path) in paths.into_iter().enumerate() {
            assert_eq!((&*report[n][2], client.follow(path).await), (path, format!("https://a.example/{n}")));
        }
        assert_eq!(client.follow("/AB").await, "https://a.example/0");
    }
    let key = user
        .form("/app/account/keys", &[("scope", "read"), ("page", "/app/account/keys")])
        .await
        .between("<code>", "<");
    for ending in ["", "/visits"] {
        app.visitor
            .with("x-api-key", &key)
            .get(&format!("/rest/v3/short-urls/docs/2024/intro{ending}"))
            .await
            .expect(200);
    }
}

#[tokio::test]
async fn two_that_differ_only_in_case_are_edited_apart() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.import(file(&["aB", "Ab"]), &[]).await;
    let second = format!("/links/{}", user.links().await[1]["id"].as_str().unwrap());
    let add =
        async |alias| user.api("POST", &format!("{second}/aliases"), json!({ "alias": alias })).await.status;
    assert_eq!([add("AB").await, add("aB").await, add("other").await], [409, 409, 201]);
    user.delete(&format!("{second}/aliases/Ab")).await;
    assert_eq!(
        [app.visitor.follow("/aB").await, app.visitor.follow("/Ab").await],
        ["https://a.example/0", "410"]
    );
    assert_eq!(add("Ab").await, 201);
    assert_eq!(
        [app.visitor.follow("/ab").await, app.visitor.follow("/Ab").await],
        ["https://a.example/0", "https://a.example/1"]
    );
    assert_eq!(user.read(&second).await["aliases"], json!(["other", "Ab"]));
}

#[tokio::test]
async fn what_is_not_theirs_to_take_is_refused() {
    let app = App::start().await;
    let admin = app.admin().await;
    let user = app.user("ada").await;
    let code =
        admin.create(json!({ "url": "https://theirs.example/", "alias": "Theirs" })).await.json()["code"]
            .clone();
    admin.api("POST", "/admin/words", json!({ "word": "brand", "kind": "reserved" })).await.expect(201);
    admin.api("POST", "/admin/blocked-domains", json!({ "domain": "bad.example" })).await.expect(201);
    let spellings = [
        "Theirs",
        "tHEIRS",
        "theirs.",
        "theirs/",
        code.as_str().unwrap(),
        "app/links",
        "robots.txt",
        "a+",
        "brand",
    ];
    let report = user.import(file(&spellings) + "fine,https://www.bad.example/\n", &[]).await;
    assert_eq!(outcomes(&report), ["refused"; 10], "{report:#?}");
    assert_eq!(app.visitor.follow("/theirs.").await, "https://theirs.example/");
    assert_eq!(outcomes(&admin.import(file(&["brand", "api/v1"]), &[]).await), ["imported", "refused"]);
}

#[tokio::test]
async fn each_source_domain_goes_where_it_is_mapped() {
    let app = App::start().await;
    let admin = app.admin().await;
    for host in ["go.example", "new.example"] {
        admin.api("POST", "/domains", json!({ "host": host })).await.expect(201);
    }
    let hosts = ["go.example", "old.example", "other.example"];
    let file = "short link,url\n".to_owned()
        + &hosts.map(|host| format!("{host}/sale,https://a.example/{host}\n")).concat();
    admin.import(file, &[("theirs", "old.example"), ("ours", "new.example")]).await;
    for (asked, from) in ["go.example", "new.example", "127.0.0.1"].into_iter().zip(hosts) {
        assert_eq!(
            app.visitor.with("host", asked).follow("/sale").await,
            format!("https://a.example/{from}")
        );
    }
}

#[tokio::test]
async fn no_code_made_for_one_row_takes_the_address_of_a_later_one() {
    let app = App::with(|settings| settings.links.codes.strategy = "sequence".parse().unwrap()).await;
    let spellings = Vec::from_iter((0..1_100).rev().map(|n| format!("{n:06}")));
    let report =
        app.user("ada").await.import(file(&Vec::from_iter(spellings.iter().map(String::as_str))), &[]).await;
    assert_eq!(outcomes(&report), ["imported"; 1_100]);
}

#[tokio::test]
async fn old_dates_get_round_no_quota() {
    let app = App::start().await;
    let user = app.user("ada").await;
    app.database.execute("UPDATE account SET daily_quota = 2").await;
    let rows = |page| format!("url,created\nhttps://a.example/{page},2020-01-01\n");
    for (page, outcome) in [(1, "imported"), (2, "imported"), (3, "refused")] {
        assert_eq!(outcomes(&user.import(rows(page), &[]).await), [outcome]);
    }
}

#[tokio::test]
async fn a_restored_link_neither_resets_nor_uses_the_daily_quota() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.delete(&user.link("old", "a.example/old").await).await;
    user.link("kept", "a.example/kept").await;
    app.database.execute("UPDATE account SET total_quota = 100, daily_quota = 3").await;
    let file = "alias,url\nold,a.example/old\none,a.example/1\ntwo,a.example/2";
    assert_eq!(outcomes(&user.import(file, &[("update", "on")]).await), ["updated", "imported", "refused"]);
}
