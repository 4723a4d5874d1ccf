//! What a visitor gets.

use serde_json::json;

use crate::rig::App;

#[tokio::test]
async fn an_alias_is_found_as_people_type_and_paste_it() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let decomposed = "/\u{1107}\u{1169}\u{11b7}\u{1109}\u{1166}\u{110b}\u{1175}\u{11af}";
    for (n, (alias, visits)) in [
        ("spring-sale", &["/spring-sale", "/Spring-Sale", "/spring%2Dsale"][..]),
        ("봄세일", &["/%EB%B4%84%EC%84%B8%EC%9D%BC", decomposed, "/봄세일。"]),
        ("R&D", &["/R&D", "/r%26d"]),
        ("a+b", &["/a+b", "/a%2Bb"]),
        ("v1.2", &["/v1.2", "/V1.2."]),
        ("sale", &["/sale/", "/sale.", "/sale)", "/sale,", "/SALE).", "/sale%20"]),
        ("❤️", &["/❤️", "/❤"]),
    ]
    .into_iter()
    .enumerate()
    {
        let url = format!("https://a.example/{n}");
        ana.link(alias, &url).await;
        // The second visit is answered from the cache.
        for visit in visits.iter().chain(visits) {
            assert_eq!(app.visitor.follow(visit).await, url, "{visit}");
        }
    }
}

#[tokio::test]
async fn a_code_is_case_sensitive_and_outranks_an_alias_that_folds_like_it() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let code = ana.create(json!({ "url": "https://code.example/" })).await.json()["code"]
        .as_str()
        .unwrap()
        .to_owned();
    let lower = code.to_lowercase();
    assert_ne!(code, lower);
    assert_eq!(app.visitor.follow(&format!("/{lower}")).await, "404");
    assert_eq!(
        ana.create(json!({ "url": "b.example", "alias": code })).await.problem(),
        "409 alias_taken alias"
    );
    ana.link(&lower, "https://alias.example/").await;
    for visit in [format!("/{code}"), format!("/{code}.")] {
        assert_eq!(app.visitor.follow(&visit).await, "https://code.example/");
    }
}

#[tokio::test]
async fn the_visitors_query_is_forwarded() {
    let app = App::start().await;
    app.user("ana").await.link("sale", "https://a.example/p?x=1#top").await;
    for (query, location) in [
        ("fbclid=1", "https://a.example/p?x=1&fbclid=1#top"),
        ("My%20Key=a.b&k[]=1&k[]=2", "https://a.example/p?x=1&My%20Key=a.b&k[]=1&k[]=2#top"),
        ("x=2", "https://a.example/p?x=1#top"),
        ("qr=1", "https://a.example/p?x=1#top"),
    ] {
        assert_eq!(app.visitor.follow(&format!("/sale?{query}")).await, location);
    }
}

#[tokio::test]
async fn every_answer_is_plain_and_never_cached() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    ana.link("sale", "https://a.example/").await;
    ana.delete(&ana.link("old", "https://a.example/").await).await;
    let too_long = format!("/{}", "a".repeat(5_000));
    for (path, status, text) in [
        ("/sale", 302, ""),
        ("/sale+", 200, "Where this link leads"),
        ("/old", 410, "gone"),
        ("/old+", 410, "gone"),
        ("/nothing", 404, "no link here"),
        ("/a/b/c", 404, "no link here"),
        ("/%ff%00", 404, "no link here"),
        ("/%00", 404, "no link here"),
        ("/...", 404, "no link here"),
        (&too_long, 404, "no link here"),
    ] {
        let reply = app.visitor.get(path).await.expect(status).says(text);
        assert_eq!((reply.header("cache-control"), reply.header("set-cookie")), ("private, no-store", ""));
        assert!(!reply.text.contains("<script"));
    }
    app.visitor.send("POST", "/sale", "").await.expect(405);
}

#[tokio::test]
async fn the_preview_shows_the_destination_and_title_as_text() {
    let app = App::start().await;
    let link = json!({ "url": "https://münchen.example/?a=1&b=2", "alias": "sale", "title": "<b>Big</b>" });
    app.user("ana").await.create(link).await;
    let preview = app.visitor.get("/Sale+").await.says("&lt;b&gt;Big").says("münchen.example");
    preview.says("https://xn--mnchen-3ya.example/?a=1&amp;b=2").says(r#"href="/sale""#);
}

#[tokio::test]
async fn the_root_is_the_dashboard_for_someone_signed_in_whatever_other_cookies_they_have() {
    let app = App::start().await;
    let admin = app.admin().await;
    let admin = admin.with("x-api-key", admin.new_key("admin").await);
    let landing = json!({ "domain": "DEFAULT", "baseUrlRedirect": "https://a.example/" });
    admin.send("PATCH", "/rest/v3/domains/redirects", landing.to_string()).await.expect(200);
    assert_eq!(app.visitor.follow("/").await, "https://a.example/");

    let session = admin.cookie.lock().unwrap().clone().unwrap();
    assert_eq!(app.browser().with("cookie", format!("town=Malmö; {session}")).follow("/").await, "200");
}

#[tokio::test]
async fn app_is_the_dashboard_unless_a_link_has_that_address() {
    let app = App::start().await;
    let admin = app.admin().await;
    admin.get("/app").await.expect(200);
    let terms = json!({ "word": "app", "kind": "reserved", "reserved_for": "admin@example.com" });
    admin.api("POST", "/admin/words", terms).await.expect(201);
    admin.link("app", "https://store.example/").await;
    assert_eq!(admin.follow("/app").await, "https://store.example/");
    admin.get("/app/").await.expect(200);
}
