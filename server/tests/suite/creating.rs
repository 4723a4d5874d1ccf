use std::collections::HashSet;

use domain::code::{Attempt, Lengths, Recipe};
use futures_util::future::join_all;
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::{Value, json};

use crate::rig::{App, Reply};

/// The codes that a test's instance will draw.
fn coming_codes() -> impl Iterator<Item = String> {
    let mut random = StdRng::seed_from_u64(1);
    std::iter::from_fn(move || Recipe::usual(Default::default()).propose(Attempt::default(), &mut random))
}

fn count(replies: &[Reply], status: u16) -> usize {
    replies.iter().filter(|reply| reply.status == status).count()
}

#[tokio::test]
async fn unsharded_a_new_link_has_a_code_and_everything_that_it_was_given() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let plain = ana.create(json!({ "url": "https://a.example/" })).await.expect(201).json();
    let code = coming_codes().next().unwrap();
    assert_eq!((&plain["code"], &plain["short_url"]), (&json!(code), &json!(format!("{}/{code}", ana.base))));

    let reply = ana
        .create(json!({
            "url": "https://a.example/", "alias": "봄", "title": " Spring ", "tags": ["b", "A", "a"],
        }))
        .await;
    let link = ana.read(&reply.path()).await;
    assert_eq!(link, reply.expect(201).json());
    let expected = json!({
        "aliases": ["봄"], "short_url": format!("{}/%EB%B4%84", ana.base), "title": "Spring",
        "tags": ["b", "A"],
        "status": "active", "has_password": false, "clicks": 0, "bot_clicks": 0,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&link[field], value, "{field}");
    }
}

#[tokio::test]
async fn unsharded_generated_codes_skip_taken_addresses_aliases_folds_and_listed_words() {
    let app = App::start().await;
    let admin = app.admin().await;
    let codes: Vec<_> = coming_codes().take(7).collect();
    // These two use up the first two codes.
    admin.link(&codes[2], "https://exact.example/").await;
    admin.link(&codes[3].to_uppercase(), "https://folded.example/").await;
    admin.api("POST", "/admin/words", json!({ "word": codes[4], "kind": "reserved" })).await.expect(201);
    admin.api("POST", "/admin/words", json!({ "word": codes[5][1..5], "kind": "blocked" })).await.expect(201);

    assert_eq!(admin.create(json!({ "url": "b.example" })).await.json()["code"], codes[6]);
    assert_eq!(app.visitor.follow(&format!("/{}", codes[3])).await, "https://folded.example/");
}

#[tokio::test]
async fn unsharded_codes_grow_before_one_in_ten_thousand_is_used() {
    let app = App::with(|it| it.links.codes.lengths = Lengths::new(4, None).unwrap()).await;
    let ana = app.user("ana").await;
    for _ in 0..2 {
        ana.api("POST", "/links/bulk", json!({ "links": vec![json!({ "url": "a.example" }); 750] }))
            .await
            .expect(200);
    }
    let of_length = async |length| app.database.count(&format!("url WHERE length(code) = {length}")).await;
    assert_eq!((of_length(4).await, of_length(5).await), (983, 517));
}

#[tokio::test]
async fn fifty_racing_requests_for_one_alias_have_one_winner() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    let second = app.second_node().await;
    let racers = [ana.at(&second), bo.at(&second), ana, bo];
    let race = (0..50).map(|n| {
        racers[n % 4]
            .create(json!({ "url": format!("a.example/{n}"), "alias": (["sale", "SALE"][n % 3 % 2]) }))
    });
    let replies = join_all(race).await;
    assert_eq!(count(&replies, 201), 1);
    assert_eq!(
        replies.iter().filter(|it| it.status == 409 && it.problem() == "409 alias_taken alias").count(),
        49
    );
    assert_eq!((app.database.count("url").await, app.database.count("address").await), (1, 2));
}

#[tokio::test]
async fn unsharded_an_alias_racing_a_generated_code_never_shadows_it() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await.at(&app.second_node().await);
    let codes = (0..30).map(|n| ana.create(json!({ "url": format!("https://code.example/{n}") })));
    let aliases = coming_codes()
        .take(30)
        .map(|code| bo.create(json!({ "url": format!("https://alias.example/{code}"), "alias": code })));
    let (codes, aliases) = tokio::join!(join_all(codes), join_all(aliases));
    assert_eq!((count(&codes, 201), count(&aliases, 201) + count(&aliases, 409)), (30, 30));
    for link in codes.iter().chain(&aliases).filter(|reply| reply.status == 201).map(Reply::json) {
        let address = link["short_url"].as_str().unwrap().rsplit('/').next().unwrap();
        assert_eq!(app.visitor.follow(&format!("/{address}")).await, link["url"]);
    }
}

#[tokio::test]
async fn an_existing_link_is_returned_only_when_asked_for_live_and_ones_own() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let bo = app.user("bo").await;
    let first = ana.link("sale", "https://a.example/").await;
    assert_eq!(ana.create(json!({ "url": "a.example", "alias": "Sale" })).await.expect(200).path(), first);
    assert_eq!(
        bo.create(json!({ "url": "a.example", "alias": "sale" })).await.problem(),
        "409 alias_taken alias"
    );
    bo.create(json!({ "url": "a.example", "reuse": true })).await.expect(201);

    let reused = ana.create(json!({ "url": "a.example", "alias": "offer", "reuse": true })).await.expect(200);
    assert_eq!((reused.path(), &reused.json()["aliases"]), (first.clone(), &json!(["sale", "offer"])));
    ana.delete(&first).await;
    ana.create(json!({ "url": "a.example", "reuse": true })).await.expect(201);
    ana.create(json!({ "url": "a.example" })).await.expect(201);
}

#[tokio::test]
async fn a_one_to_one_instance_keeps_one_link_per_destination() {
    let app = App::with(|it| it.links.one_to_one = true).await;
    let ana = app.user("ana").await;
    let racers = [ana.clone(), ana.at(&app.second_node().await)];
    let replies = join_all((0..20).map(|n| racers[n % 2].create(json!({ "url": "a.example" })))).await;
    assert_eq!((count(&replies, 201), replies.iter().map(Reply::path).collect::<HashSet<_>>().len()), (1, 1));

    let first = replies[0].path();
    let second = ana.link("other", "https://b.example/").await;
    assert_eq!(
        ana.create(json!({ "url": "a.example", "alias": "sale" })).await.problem(),
        "409 destination_taken url"
    );
    assert_eq!(
        ana.api("PATCH", &second, json!({ "url": "a.example" })).await.problem(),
        "409 destination_taken url"
    );
    ana.delete(&first).await;
    ana.api("PATCH", &second, json!({ "url": "a.example" })).await.expect(200);
    assert_eq!(
        ana.api("POST", &format!("{first}/restore"), Value::Null).await.problem(),
        "409 destination_taken url"
    );
}

#[tokio::test]
async fn a_bulk_request_answers_for_each_link_in_order() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let links = json!([
        { "url": "a.example" },
        { "url": "nonsense" },
        { "url": "b.example", "alias": "sale" },
        { "url": "c.example", "alias": "SALE" },
        { "url": "a.example", "reuse": true },
        { "url": "d.example", "colour": "red" },
        { "url": "e.example", "alias": "admin" },
        { "url": "f.example" },
    ]);
    let reply = ana.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200).json();
    let summary = |it: &Value| {
        format!("{} {}", it["status"], it["link"]["url"].as_str().or(it["error"]["code"].as_str()).unwrap())
    };
    let results: Vec<_> = reply["results"].as_array().unwrap().iter().map(summary).collect();
    let expected = "201 https://a.example/, 422 invalid_url, 201 https://b.example/, 409 alias_taken, \
                    200 https://a.example/, 422 invalid_request, 422 alias_reserved, 201 https://f.example/";
    assert_eq!(results.join(", "), expected);
}
