use serde_json::{Value, json};

use crate::rig::App;

#[tokio::test]
async fn a_bad_alias_is_refused_with_the_reason() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let too_long = "a".repeat(129);
    for (alias, why) in [
        ("a?b", "“?”"),
        ("a#b", "“#”"),
        ("a/", "“/”"),
        ("a/../b", "drop"),
        ("App/x", "Pith itself"),
        (".", "start or end"),
        ("..", "start or end"),
        ("a b", "spaces"),
        ("robots.txt", "Pith itself"),
        (&too_long, "128"),
    ] {
        assert_eq!(
            ana.create(json!({ "url": "a.example", "alias": alias })).await.says(why).problem(),
            "422 invalid_alias alias"
        );
    }
    let longest = "🎉".repeat(128);
    ana.link(&longest, "https://a.example/").await;
    assert_eq!(app.visitor.follow(&format!("/{longest}")).await, "https://a.example/");
}

#[tokio::test]
async fn a_rename_never_breaks_the_old_spelling() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://a.example/").await;
    ana.api("POST", &format!("{link}/aliases"), json!({ "alias": "third" })).await.expect(201);
    for (alias, aliases) in [("offer", ["offer", "sale", "third"]), ("Sale", ["Sale", "offer", "third"])] {
        let renamed = ana.api("PATCH", &link, json!({ "alias": alias })).await.expect(200).json();
        assert_eq!(
            (&renamed["aliases"], &renamed["short_url"]),
            (&json!(aliases), &json!(format!("{}/{alias}", ana.base)))
        );
        assert_eq!(ana.read(&link).await, renamed);
    }
    for visit in ["/sale", "/Sale", "/offer", "/third"] {
        assert_eq!(app.visitor.follow(visit).await, "https://a.example/");
    }
    assert_eq!(
        ana.api("PATCH", &link, json!({ "alias": null })).await.json()["aliases"],
        json!(["offer", "third"])
    );
    assert_eq!([app.visitor.follow("/sale").await, app.visitor.follow("/Sale").await], ["410", "410"]);
}

#[tokio::test]
async fn a_freed_alias_stays_with_its_workspace_in_every_spelling() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    let link = ana.link("Sale", "https://old.example/").await;
    let visit_all = async || {
        [
            app.visitor.follow("/Sale").await,
            app.visitor.follow("/sale").await,
            app.visitor.follow("/SALE.").await,
        ]
    };
    assert_eq!(visit_all().await, ["https://old.example/"; 3]);

    ana.delete(&format!("{link}/aliases/sale")).await;
    assert_eq!(visit_all().await, ["410"; 3]);
    assert_eq!(
        bo.create(json!({ "url": "b.example", "alias": "sale" })).await.problem(),
        "409 alias_taken alias"
    );
    ana.link("sale", "https://new.example/").await;
    assert_eq!(visit_all().await, ["https://new.example/"; 3]);
}

#[tokio::test]
async fn a_link_in_the_trash_gives_up_its_alias_to_its_owners_next_link() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let mistake = ana.link("sale", "https://typo.example/").await;
    ana.delete(&mistake).await;
    assert_eq!(app.visitor.follow("/sale").await, "410");
    ana.link("sale", "https://a.example/").await;
    assert_eq!(
        ana.api("POST", &format!("{mistake}/restore"), Value::Null).await.json()["aliases"],
        json!([])
    );
    assert_eq!(app.visitor.follow("/sale").await, "https://a.example/");
}

#[tokio::test]
async fn a_link_has_at_most_a_hundred_aliases() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let links: Vec<_> =
        (0..101).map(|n| json!({ "url": "a.example", "alias": format!("n{n}"), "reuse": true })).collect();
    let results = ana.api("POST", "/links/bulk", json!({ "links": links })).await.json()["results"].take();
    assert_eq!(
        (&results[99]["status"], &results[100]["error"]["code"]),
        (&json!(200), &json!("invalid_alias"))
    );
}
