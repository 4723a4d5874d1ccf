//! The strategies. Tiny spaces, which no setting allows, make real collisions.

use std::collections::BTreeSet;

use domain::code::{Alphabet, Recipe, Strategy};
use futures_util::future::join_all;
use serde_json::{Value, json};
use service::storage::LinkSettings;

use crate::rig::{App, Client, Install};

const ARTICLE: &str = "https://jiahuanglin.xyz/posts/how-to-design-a-key-value-storage-system/";
const BASE32: Alphabet = Alphabet { no_capitals: true, no_look_alikes: true };

fn recipe(strategy: Strategy, shortest: u8, longest: u8) -> Recipe {
    let lengths = serde_json::from_value(json!({ "shortest": shortest, "longest": longest })).unwrap();
    Recipe { lengths, ..Recipe::usual(strategy) }
}

fn switch(app: &App, codes: Recipe) {
    app.pith
        .store
        .use_link_settings(LinkSettings { codes, ..LinkSettings::clone(&app.pith.store.link_settings()) });
}

/// The code of each, or else its error's.
async fn make(owner: &Client, pages: std::ops::Range<u32>) -> Vec<String> {
    let links: Vec<_> = pages.map(|n| json!({ "url": format!("https://a.example/{n}") })).collect();
    let reply = owner.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200).json();
    let code = |it: &Value| it["link"]["code"].as_str().or(it["error"]["code"].as_str()).unwrap().into();
    reply["results"].as_array().unwrap().iter().map(code).collect()
}

#[tokio::test]
async fn a_hash_gives_a_workspace_the_same_link_again_and_anyone_else_another() {
    for (strategy, first) in [(Strategy::Hash, "2JOKop"), (Strategy::HashChain, "2y66KY")] {
        let app = App::with(|it| it.links.codes = Recipe::usual(strategy)).await;
        let ana = app.user("ana").await;
        let bo = app.user("bo").await;
        assert_eq!(ana.create(json!({ "url": ARTICLE })).await.expect(201).json()["code"], first);
        let again = ana.create(json!({ "url": ARTICLE, "alias": "kv" })).await.expect(200).json();
        assert_eq!((&again["code"], &again["aliases"]), (&json!(first), &json!(["kv"])));

        for (owner, link) in
            [(&bo, json!({ "url": ARTICLE })), (&ana, json!({ "url": ARTICLE, "max_clicks": 5 }))]
        {
            let other = owner.create(link).await.expect(201).json();
            assert!(other["code"] != first && other["url"] == ARTICLE);
            assert_eq!(app.visitor.follow(&format!("/{}", other["code"].as_str().unwrap())).await, ARTICLE);
        }
        let twice =
            json!({ "links": [{ "url": "b.example" }, { "url": "c.example" }, { "url": "b.example" }] });
        let results = ana.api("POST", "/links/bulk", twice).await.json()["results"].take();
        assert_eq!([0, 1, 2].map(|at| results[at]["status"].clone()), [201, 201, 200]);
    }
}

#[tokio::test]
async fn many_links_to_one_page_get_hashes_until_a_chain_ends() {
    for (strategy, made) in [(Strategy::Hash, 100), (Strategy::HashChain, 12)] {
        let app = App::with(|it| it.links.codes = Recipe::usual(strategy)).await;
        let links = vec![json!({ "url": ARTICLE, "max_clicks": 1 }); 100];
        app.user("ana").await.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200);
        assert_eq!(app.database.count("url").await, made, "{strategy:?}");
    }
}

#[tokio::test]
async fn a_full_space_grows_and_at_the_longest_length_refuses() {
    for strategy in Strategy::ALL {
        let app =
            App::with(|it| it.links.codes = Recipe { alphabet: BASE32, ..recipe(strategy, 1, 1) }).await;
        let admin = app.admin().await;
        let (refused, codes): (Vec<_>, Vec<_>) =
            make(&admin, 0..100).await.into_iter().partition(|it| it == "unavailable");
        assert_eq!(
            (BTreeSet::from_iter(&codes).len(), codes.len(), refused.len()),
            (32, 32, 68),
            "{strategy:?}"
        );
        admin.create(json!({ "url": "b.example" })).await.expect(503).says("PITH_CODE_MAX_LENGTH");

        let seen: i64 =
            app.database.column("SELECT seen FROM code_collision").await.into_iter().fold(0, i64::max);
        assert_eq!(seen > 68, strategy != Strategy::Sequence, "{strategy:?} saw {seen}");
        let page = admin.get("/app/admin/codes").await.says(strategy.name()).says("Full</dt><dd>100.0%<");
        assert_eq!(page.between("Retries seen</dt><dd>", "<").replace(',', ""), seen.to_string());

        switch(&app, Recipe { alphabet: BASE32, ..recipe(strategy, 1, 3) });
        for (n, code) in (100..).zip(make(&admin, 100..200).await) {
            assert!((2..=3).contains(&code.len()), "{strategy:?} gave {code}");
            assert_eq!(app.visitor.follow(&format!("/{code}")).await, format!("https://a.example/{n}"));
        }
    }
}

#[tokio::test]
async fn every_strategy_skips_listed_words_and_taken_addresses() {
    for strategy in Strategy::ALL {
        let app = App::start().await;
        let admin = app.admin().await;
        admin.link("A", "https://alias.example/").await;
        admin.api("POST", "/admin/words", json!({ "word": "c", "kind": "reserved" })).await.expect(201);
        admin.api("POST", "/admin/words", json!({ "word": "d", "kind": "blocked" })).await.expect(201);
        switch(&app, Recipe { alphabet: BASE32, ..recipe(strategy, 1, 1) });
        let codes: BTreeSet<_> = make(&admin, 0..100).await.into_iter().filter(|it| it.len() == 1).collect();
        assert_eq!(String::from_iter(codes), "23456789befghijkmnpqrstuvwxyz", "{strategy:?}");
    }
}

#[tokio::test]
async fn switching_on_a_live_database_keeps_every_link() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let mut codes = Vec::new();
    for (strategy, (length, key)) in
        Strategy::ALL.into_iter().flat_map(|it| [(it, (2, None)), (it, (3, None)), (it, (2, Some("k")))])
    {
        switch(&app, Recipe { key: key.map(String::from), ..recipe(strategy, length, length + 1) });
        codes.extend(make(&ana, codes.len() as u32..codes.len() as u32 + 30).await);
    }
    for (n, code) in codes.iter().enumerate() {
        assert_eq!(app.visitor.follow(&format!("/{code}")).await, format!("https://a.example/{n}"));
    }
}

#[tokio::test]
async fn a_sequence_counts_and_passes_a_blocked_run_or_a_taken_one() {
    let app = App::with(|it| it.links.codes = recipe(Strategy::Sequence, 6, 8)).await;
    let ana = app.user("ana").await;
    assert_eq!(make(&ana, 0..63).await[60..], ["00000Y", "00000Z", "000010"]);

    // Every code from `0sex00` to `0sexZZ` has a blocked word.
    let before_sex = [28, 14, 33, 0, 0].into_iter().fold(0, |number, digit| number * 62 + digit) - 1i64;
    app.database.execute(&format!("UPDATE code_counter SET next = {before_sex}")).await;
    assert_eq!(make(&ana, 63..65).await, ["0sewZZ", "0sey00"]);

    let app = App::with(|it| it.links.codes = recipe(Strategy::Sequence, 6, 8)).await;
    let ana = app.user("ana").await;
    let taken = make(&ana, 0..1_000).await;
    app.database.execute("UPDATE code_counter SET next = 0").await;
    let next = make(&ana.at(&app.second_node().await), 0..1).await.remove(0);
    assert!(next.len() == 6 && !taken.contains(&next), "{next}");
}

#[tokio::test]
async fn no_number_is_used_twice_by_leases_or_classes_even_after_a_kill() {
    let mut install = Install::migrated().await;
    install.set("PITH_CODES", "sequence").set("PITH_CODE_BASE", 36).set("PITH_API_RATE", 0);
    let key = install.populate().await;
    let folder = install.database.data_dir();
    for classes in [[None, None], [None, None], [Some(0), Some(1)], [Some(0), Some(1)], [None, None]] {
        let mut nodes = Vec::new();
        for (name, class) in ["a", "b"].into_iter().zip(classes) {
            install.unset("PITH_SEQUENCE_CLASS");
            class.inspect(|k| _ = install.set("PITH_SEQUENCE_CLASS", format!("{k}/2")));
            nodes.push(install.set("PITH_DATA_DIR", folder.join(name).display()).serve().await);
        }
        let make_some = async |node: usize| {
            for code in make(&nodes[node].visitor.with_key(&key), 0..7).await {
                let number = u64::from_str_radix(&code, 36).unwrap();
                assert!(code.len() == 6 && classes[node].is_none_or(|k| number % 2 == k), "{code}");
            }
        };
        for _ in 0..3 {
            join_all([0, 1, 0, 1].map(make_some)).await;
        }
        join_all(nodes.into_iter().map(|node| node.kill())).await;
    }
    // A number given twice would have collided.
    assert_eq!(
        (install.database.count("url").await, install.database.count("code_collision").await),
        (422, 0)
    );
}

#[tokio::test]
async fn commands_follow_the_settings_and_name_one_that_cannot_work() {
    let install = Install::migrated().await;
    install.run("user add ana@example.com").await.unwrap();
    let shorten = async |flags: &str| {
        let output =
            install.run(&format!("shorten {ARTICLE}?{} --user ana@example.com {flags}", flags.len())).await;
        output.map(|url| url.rsplit('/').next().unwrap().to_owned())
    };
    assert_eq!(shorten("--codes Sequence").await.unwrap(), "000000");
    assert_eq!(shorten("--codes sequence --code-look-alikes=false --code-length 4").await.unwrap(), "2223");
    assert!(!shorten("--codes sequence --sequence-key secret").await.unwrap().starts_with("000"));
    for (flags, says) in [
        ("--codes hash --code-length 7", "at most 6 characters"),
        ("--codes hash --code-max-length 8", "at most 6 characters"),
        ("--codes md5", "hash-chain"),
        ("--sequence-class 3/3", "k is below n"),
    ] {
        assert!(shorten(flags).await.unwrap_err().contains(says), "{flags}");
    }
}

#[tokio::test]
async fn the_admins_page_works_out_the_odds() {
    let app = App::with(|it| it.links.codes.alphabet = Alphabet::default()).await;
    let admin = app.admin().await;
    for (links, says) in
        [("1000", "0.05451%"), ("4,292", "1.000%"), ("35+638", "50.00%"), ("1.5", "whole number")]
    {
        admin.get(&format!("/app/admin/codes?length=5&links={links}")).await.says(says);
    }
}

#[tokio::test]
async fn codes_that_are_left_to_chance_can_be_copied_from_paper() {
    for (strategy, has_look_alikes) in [("", false), ("salted-hash", false), ("hash", true)] {
        let mut install = Install::migrated().await;
        if !strategy.is_empty() {
            install.set("PITH_CODES", strategy);
        }
        let key = install.populate().await;
        let server = install.serve().await;
        let codes = make(&server.visitor.with_key(&key), 0..100).await.concat();
        assert_eq!(codes.contains(['0', 'O', 'o', '1', 'l', 'I']), has_look_alikes, "{strategy}");
    }
}
