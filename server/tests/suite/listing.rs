use serde_json::{Value, json};

use crate::rig::{App, Client, eventually};

/// The main aliases of every page of a list.
async fn found(client: &Client, query: &[(&str, &str)]) -> Vec<String> {
    let query = serde_html_form::to_string(query).unwrap();
    let mut cursor = json!("");
    let mut found = Vec::new();
    while let Value::String(after) = cursor {
        let mut page = client.read(&format!("/links?{query}&cursor={after}")).await;
        found.extend(
            page["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|link| link["aliases"][0].as_str().unwrap_or("").to_owned()),
        );
        cursor = page["next_cursor"].take();
    }
    found
}

async fn add_examples(ana: &Client) {
    let links = json!([
        {
            "alias": "one", "url": "https://shop.example/spring", "title": "Größte Sale 100% off",
            "tags": ["Print"],
        },
        {
            "alias": "two", "url": "https://münchen.example/日本語", "title": "Spring \"menu\"",
            "tags": ["print", "food"],
        },
        { "alias": "a_b", "url": "https://news.example/" },
    ]);
    ana.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200);
}

async fn check_searches(ana: &Client) {
    let pasted = format!(" {}/TWO?qr=1 ", ana.base);
    let bare = format!("{}/one+", &ana.base["http://".len()..]);
    for (search, aliases) in [
        ("spring", &["two", "one"][..]),
        ("SALE shop", &["one"]),
        ("shop   sale", &["one"]),
        ("GRÖSSTE", &["one"]),
        ("münchen 日本", &["two"]),
        ("food pri", &["two"]),
        ("\"menu\"", &["two"]),
        ("%", &["two", "one"]),
        ("0% ", &["one"]),
        ("_", &["a_b"]),
        ("sale menu", &[]),
        ("' OR 1=1 --\0", &[]),
        ("https://news.example/", &["a_b"]),
        (&pasted, &["two"]),
        (&bare, &["one"]),
    ] {
        assert_eq!(found(ana, &[("q", search), ("limit", "1")]).await, aliases, "{search:?}");
    }
}

#[tokio::test]
async fn search_takes_words_in_any_order_or_a_pasted_short_link() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    add_examples(&ana).await;
    add_examples(&app.user("bo").await).await;
    check_searches(&ana).await;
}

#[tokio::test]
async fn search_finds_the_same_behind_thousands_of_newer_links_and_follows_edits() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    add_examples(&ana).await;
    let edited = ana.link("edited", "https://before.test/").await;
    for _ in 0..3 {
        ana.api("POST", "/links/bulk", json!({ "links": vec![json!({ "url": "http://x.test" }); 800] }))
            .await
            .expect(200);
    }
    check_searches(&ana).await;
    ana.api("PATCH", &edited, json!({ "url": "https://afterwards.test/" })).await;
    assert_eq!(
        [found(&ana, &[("q", "before")]).await, found(&ana, &[("q", "afterwards")]).await],
        [vec![], vec!["edited"]]
    );
    assert_eq!(found(&ana, &[("q", "x.test"), ("limit", "200")]).await.len(), 2_400);
}

#[tokio::test]
async fn lists_filter_by_tag_and_status() {
    let app = App::start().await;
    let admin = app.admin().await;
    add_examples(&admin).await;
    admin.delete(&admin.link("binned", "https://a.example/").await).await;
    admin
        .form(&format!("/app/admin{}/disable", admin.link("stopped", "https://a.example/").await), &[])
        .await;
    for domain in ["news.example", "p.example"] {
        admin.api("POST", "/admin/blocked-domains", json!({ "domain": domain })).await;
    }
    for (query, aliases) in [
        (("tag", "PRINT"), &["two", "one"][..]),
        (("tag", "pri"), &[]),
        (("status", ""), &["stopped", "a_b", "two", "one"]),
        (("status", "active"), &["two", "one"]),
        (("status", "blocked"), &["a_b"]),
        (("status", "disabled"), &["stopped"]),
        (("status", "deleted"), &["binned"]),
    ] {
        assert_eq!(found(&admin, &[query]).await, aliases, "{query:?}");
    }
    admin.get("/").await.says(">food</option>").says(">Print</option>");
}

#[tokio::test]
async fn paging_visits_each_link_once_in_every_order_despite_ties() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let links: Vec<_> =
        "abcdefg".chars().map(|alias| json!({ "url": "a.example", "alias": alias })).collect();
    ana.api("POST", "/links/bulk", json!({ "links": links })).await;
    for visit in ["/c", "/c", "/f"] {
        app.visitor.get(visit).await;
    }
    for (sort, order) in
        [("-created_at", "gfedcba"), ("created_at", "abcdefg"), ("-clicks", "cfgedba"), ("clicks", "abdegfc")]
    {
        eventually(order, async || found(&ana, &[("sort", sort), ("limit", "2")]).await.concat()).await;
    }
}

#[tokio::test]
async fn a_bad_query_names_its_field() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let many_words = format!("q={}", "a+".repeat(33));
    for query in [
        "limit=0",
        "limit=201",
        "limit=many",
        "sort=title",
        "status=lost",
        "cursor=x",
        "cursor=2.1.1",
        "page=2",
        &many_words,
    ] {
        let field = query.split('=').next().unwrap();
        assert_eq!(
            ana.get(&format!("/api/v1/links?{query}")).await.problem(),
            format!("422 invalid_request {field}")
        );
    }
}
