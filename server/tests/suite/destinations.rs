use serde_json::json;

use crate::rig::App;

#[tokio::test]
async fn a_destination_is_serialised_and_otherwise_left_alone() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let long = format!("https://a.example/{}", "x".repeat(6_000));
    let longest = format!("https://a.example/{}", "x".repeat(16_366));
    let unchanged = [
        "https://a.example/go?to=https%3A%2F%2Fb.example%2F%3Fx%3D1%2526y",
        "https://a.example/?phone=%2B4912",
        "https://a.example/?red+blue",
        "https://a.example/?flag#top",
        "https://user:pass@a.example/%00%ff",
        "mailto:team@a.example",
        "tel:+4912",
        &long,
        &longest,
    ];
    let changed = [
        ("https://a.example/my file.pdf", "https://a.example/my%20file.pdf"),
        (" \r\nhttps://a.example/my file.pdf\u{a0}\n", "https://a.example/my%20file.pdf"),
        ("https://münchen.example/", "https://xn--mnchen-3ya.example/"),
        ("HTTPS://A.Example:443", "https://a.example/"),
        ("a.example/page", "https://a.example/page"),
        ("a.example:8443/page", "https://a.example:8443/page"),
        ("https://a.example/a\r\nSet-Cookie: x", "https://a.example/aSet-Cookie:%20x"),
    ];
    for (typed, location) in unchanged.map(|url| (url, url)).into_iter().chain(changed) {
        let link = ana.create(json!({ "url": typed })).await.expect(201).json();
        assert_eq!(app.visitor.follow(&format!("/{}", link["code"].as_str().unwrap())).await, location);
        assert_eq!(
            ana.create(json!({ "url": typed, "reuse": true })).await.expect(200).json()["url"],
            location
        );
    }
    ana.get("/").await.says("münchen.example").says("xn--mnchen-3ya.example");
}

#[tokio::test]
async fn what_is_not_a_safe_address_is_refused_when_making_and_when_editing() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://a.example/").await;
    let own = format!("{}/sale", ana.base);
    let too_long = format!("https://a.example/{}", "x".repeat(16_367));
    let own_by_name = own.replace("127.0.0.1", "localhost");
    for url in [
        "javascript:alert(1)",
        " JaVaScRiPt:alert(1)",
        "data:text/html,x",
        "file:///etc/hosts",
        "hello world",
        "",
        &own,
        &own_by_name,
        &too_long,
    ] {
        assert_eq!(ana.create(json!({ "url": url })).await.problem(), "422 invalid_url url", "{url}");
        assert_eq!(
            ana.api("PATCH", &link, json!({ "url": url })).await.problem(),
            "422 invalid_url url",
            "{url}"
        );
    }
    ana.create(json!({ "url": "myapp://open/7" })).await.expect(422).says("PITH_SCHEMES");
}

#[tokio::test]
async fn an_apps_scheme_works_once_it_is_allowed() {
    let app = App::with(|it| it.links.schemes = "https,myapp".parse().unwrap()).await;
    app.user("ana").await.link("open", "myapp://open/7").await;
    assert_eq!(app.visitor.follow("/open").await, "myapp://open/7");
}
