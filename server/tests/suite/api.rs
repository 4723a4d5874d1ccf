//! What holds for the API as a whole: its errors, its limits and its description.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::App;

#[tokio::test]
async fn every_error_is_a_problem_document() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let nested = format!(r#"{{"url":"a.example","tags":{}"#, "[".repeat(100_000));
    for (route, body, problem) in [
        ("POST /links", "{", "400 invalid_request"),
        ("POST /links", "", "400 invalid_request"),
        ("POST /links", r#"{"url":"a.example"} x"#, "400 invalid_request"),
        ("POST /links", "{}", "422 invalid_request url"),
        ("POST /links", r#"{"url":7}"#, "422 invalid_request url"),
        ("POST /links", r#"{"url":"a.example","colour":1}"#, "422 invalid_request colour"),
        ("POST /links", r#"{"url":"a.example","tags":[1]}"#, "422 invalid_request tags"),
        ("POST /links", &nested, "422 invalid_request tags"),
        ("POST /links", r#"["a.example"]"#, "422 invalid_request"),
        ("POST /links", r#"{"url":"a.example","social":["a","b",null]}"#, "422 invalid_request social"),
        ("POST /changes", r#"{"filter":[],"action":{"trash":true}}"#, "422 invalid_request filter"),
        ("GET /stats/links?limit=201", "", "422 invalid_request limit"),
        ("GET /qr/zip?stock=a4", "", "422 invalid_request stock"),
        ("GET /resolve", "", "405 invalid_request"),
        ("GET /links/nonsense", "", "404 not_found"),
        ("GET /links/-1", "", "404 not_found"),
        ("GET /links/%ff", "", "404 not_found"),
        ("GET /nothing", "", "404 not_found"),
        ("PUT /links", "", "405 invalid_request"),
    ] {
        let (method, path) = route.split_once(' ').unwrap();
        assert_eq!(
            ana.send(method, &format!("/api/v1{path}"), body.to_owned()).await.problem(),
            problem,
            "{route}"
        );
    }
    assert_eq!(ana.get("/api/").await.problem(), "404 not_found");
}

#[tokio::test]
async fn limits_hold_at_their_edge() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    ana.create(json!({ "url": "a.example", "title": "é".repeat(512) })).await.expect(201);
    assert_eq!(
        ana.create(json!({ "url": "a.example", "title": "é".repeat(513) })).await.problem(),
        "422 invalid_request title"
    );

    for (path, json, limit, accepted) in
        [("links", r#"{"url":"a.example"}"#, 1 << 20, 201), ("links/bulk", r#"{"links":[]}"#, 16 << 20, 200)]
    {
        let send = async |size| {
            ana.send("POST", &format!("/api/v1/{path}"), json.to_owned() + &" ".repeat(size - json.len()))
                .await
        };
        send(limit).await.expect(accepted);
        assert_eq!(send(limit + 1).await.problem(), "413 too_large");
    }
    ana.send("POST", "/app/links", "x".repeat((1 << 20) + 1)).await.expect(413).says("1 MiB");

    let bulk = async |links| ana.api("POST", "/links/bulk", json!({ "links": links })).await;
    assert_eq!(bulk(vec![json!({ "url": "a.example" }); 1_001]).await.problem(), "413 too_large links");
    let fully_tagged =
        json!({ "url": "a.example", "tags": (0..50).map(|n| n.to_string()).collect::<Vec<_>>() });
    assert_eq!(bulk(vec![fully_tagged; 1_000]).await.json()["results"][999]["status"], 201);
}

#[tokio::test]
async fn a_form_has_at_most_two_thousand_fields() {
    let app = App::start().await;
    let most = vec![("a", ""); 2_000];
    let too_many = vec![("a", ""); 2_001];
    app.visitor.form("/yourls-api.php", &most).await.says("error:auth");
    for path in ["/app/sign-in", "/yourls-api.php"] {
        app.visitor.form(path, &too_many).await.says("at most 2,000 fields");
        app.visitor.upload(path, &most, b"").await.says("at most 2,000 fields");
    }
}

#[tokio::test]
async fn only_the_file_of_an_upload_may_be_large() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let list = format!("https://a.example/{}\n", "x".repeat(16_000)).repeat(600);
    ana.upload("/app/imports", &[], list.as_bytes()).await.expect(303);

    let form = ana.with("content-type", "multipart/form-data; boundary=cut");
    for start in ["", "--cut\r\nEndless: ", "--cut\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n"]
    {
        let body = start.to_owned() + &"x".repeat((8 << 20) + 1 - start.len());
        form.send("POST", "/app/imports", body).await.expect(413);
    }
}

#[tokio::test]
async fn a_body_that_breaks_off_is_not_called_too_large() {
    let app = App::start().await;
    let mut stream = TcpStream::connect(&app.visitor.base["http://".len()..]).await.unwrap();
    stream.write_all(b"POST /yourls-api.php HTTP/1.1\r\nContent-Length: 50\r\n\r\naction=").await.unwrap();
    stream.shutdown().await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 400") && answer.contains("didn’t arrive whole"), "{answer}");
}

#[tokio::test]
async fn each_key_has_its_own_rate() {
    let app = App::with(|it| it.config.api_rate = 2.try_into().ok()).await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    let replies = join_all((0..40).map(|_| ana.get("/api/v1/links"))).await;
    let refused = replies.iter().find(|reply| reply.status != 200).unwrap();
    assert_eq!((&*refused.problem(), refused.header("retry-after")), ("429 rate_limited", "1"));
    bo.read("/links").await;
}

#[tokio::test]
async fn the_document_describes_the_link_that_is_really_sent() {
    let app = App::start().await;
    let link = app.user("ana").await.create(json!({ "url": "a.example" })).await.json();
    let document = app.visitor.read("/openapi.json").await;
    let fields =
        |object: &serde_json::Value| BTreeSet::from_iter(object.as_object().unwrap().keys().cloned());
    let schemas = &document["components"]["schemas"];
    let described =
        [&schemas["Controls"], &schemas["Link"]["allOf"][1]].map(|part| fields(&part["properties"]));
    assert_eq!(&described[0] | &described[1], fields(&link));
    let reference = app.visitor.get("/api/docs").await.expect(200).says("clicks_left");
    for path in fields(&document["paths"]) {
        assert!(reference.text.contains(&path), "{path} isn't in the reference");
    }
}

#[tokio::test]
async fn the_choices_and_bounds_that_the_document_gives_a_link_are_enforced() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let document = app.visitor.read("/openapi.json").await;
    let fields = &document["components"]["schemas"]["NewLink"]["properties"];
    let is_taken = async |field: &str, value: serde_json::Value| {
        let mut link = json!({ "url": "a.example" });
        link[field] = value;
        ana.create(link).await.status == 201
    };
    for field in ["alias", "title", "notes", "password", "external_id"] {
        let most = fields[field]["maxLength"].as_u64().unwrap() as usize;
        assert!(is_taken(field, json!("q".repeat(most))).await, "{field}");
        assert!(!is_taken(field, json!("q".repeat(most + 1))).await, "{field}");
    }
    for (bound, beyond) in [("minimum", -1), ("maximum", 1)] {
        let limit = fields["max_clicks"][bound].as_i64().unwrap();
        assert!(is_taken("max_clicks", json!(limit)).await);
        assert!(!is_taken("max_clicks", json!(limit + beyond)).await);
    }
    for (field, item) in [
        ("rules", json!({ "url": "b.example", "query": "a" })),
        ("split", json!({ "url": "b.example", "percent": 1 })),
    ] {
        let most = fields[field]["maxItems"].as_u64().unwrap() as usize;
        assert!(is_taken(field, json!(vec![&item; most])).await, "{field}");
        assert!(!is_taken(field, json!(vec![&item; most + 1])).await, "{field}");
    }

    assert_eq!(fields["visibility"]["enum"], json!(["public", "members"]));
    assert_eq!(fields["redirect_status"]["oneOf"][0]["enum"], json!([301, 302, 307, 308]));
    for list in ["devices", "systems", "browsers", "days"] {
        let names = &document["components"]["schemas"]["Rule"]["properties"][list]["items"]["enum"];
        assert!(is_taken("rules", json!([{ "url": "b.example", list: names }])).await, "{list}");
        assert!(!is_taken("rules", json!([{ "url": "b.example", list: ["other"] }])).await, "{list}");
    }
}

#[tokio::test]
async fn each_choice_that_the_document_offers_is_taken_and_no_other() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.create(json!({ "url": "a.example" })).await.path();
    let document = app.visitor.read("/openapi.json").await;
    for (route, names) in [
        ("/links", &["status", "sort"][..]),
        ("/export", &["format", "status"]),
        ("/stats/csv", &["period", "interval", "table"]),
        ("/links/{id}/qr", &["format", "ecc"]),
        ("/qr/sheet", &["format"]),
    ] {
        let operation = &document["paths"][format!("/api/v1{route}")]["get"];
        let parameters = operation["parameters"].as_array().unwrap();
        let path = route.replace("/links/{id}", &link);
        for name in names {
            let parameter = parameters.iter().find(|it| it["name"] == *name).unwrap();
            for choice in parameter["schema"]["enum"].as_array().unwrap() {
                ana.get(&format!("/api/v1{path}?{name}={}", choice.as_str().unwrap())).await.expect(200);
            }
            let refused = ana.get(&format!("/api/v1{path}?{name}=other")).await;
            assert_eq!(refused.problem(), format!("422 invalid_request {name}"));
        }
    }
}
