use std::collections::BTreeMap;

use futures_util::future::join_all;
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::{Value, json};
use service::links::bulk;
use service::storage::Placement;

use super::{remember_nothing, sees};
use crate::rig::{App, Client, Install, Line, Proxy, TestDatabase, add_shard, eventually};

/// Each link's API path and destination, by its address.
type Links = BTreeMap<String, (String, String)>;

async fn make(owner: &Client, count: usize, alias: impl Fn(usize) -> Option<String>) -> Links {
    let link =
        |n| json!({ "url": format!("https://a.example/{}", rand::random::<u32>()), "alias": alias(n) });
    let made = owner
        .api("POST", "/links/bulk", json!({ "links": (0..count).map(link).collect::<Vec<_>>() }))
        .await
        .json();
    let text = |value: &Value| value.as_str().unwrap_or_else(|| panic!("{made}")).to_owned();
    let entry = |link: &Value| {
        let address = text(&link["short_url"]).rsplit('/').next().unwrap().to_owned();
        (address, (format!("/links/{}", text(&link["id"])), text(&link["url"])))
    };
    made["results"].as_array().unwrap().iter().map(|result| entry(&result["link"])).collect()
}

async fn all_resolve(node: &Client, links: &Links) {
    for (address, (_, url)) in links {
        assert_eq!(node.follow(&format!("/{address}")).await, *url, "{address}");
    }
}

async fn listed(owner: &Client, sort: &str) -> usize {
    owner.read(&format!("/links?limit=200&sort={sort}")).await["items"].as_array().unwrap().len()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_adding_shards_changes_no_link_and_a_lookup_touches_one() {
    let app = App::with(|it| remember_nothing(&mut it.config)).await;
    let ana = app.admin().await;
    let install = Install::on(TestDatabase::at(&app.database.url));
    let mut links =
        make(&ana, 90, |n| [None, Some(format!("sale{n}")), Some(format!("{n}봄"))][n % 3].clone()).await;
    let shards = [TestDatabase::new().await, TestDatabase::new().await];
    for (name, shard) in ["one", "two"].into_iter().zip(&shards) {
        assert!(install.run(&format!("shard add {name} {}", shard.url)).await.unwrap().starts_with("Moved"));
        all_resolve(&ana, &links).await;
    }
    let list = install.run("shard list").await.unwrap();
    let keys = list.lines().filter_map(|line| line.strip_prefix("  characters: ")).map(str::len);
    assert!(
        keys.clone().all(|count| (20..=22).contains(&count))
            && keys.sum::<usize>() == 62
            && !list.contains('@'),
        "{list}"
    );
    for (arguments, says) in [
        (format!("shard add again {}", shards[0].url), "empty database"),
        (format!("shard add itself {}", app.database.url), "empty database"),
        (format!("shard add one {}", shards[1].url), "empty database"),
        (format!("shard add one {}", TestDatabase::new().await.url), "can’t be used"),
        ("shard move a --to three".into(), "no shard called"),
    ] {
        assert!(install.run(&arguments).await.unwrap_err().contains(says), "{arguments}");
    }

    // As after a failover.
    let elsewhere = Proxy::before(&shards[0].url).await;
    for arguments in [format!("shard add one {}", elsewhere.url), "shard add centre".into()] {
        assert!(install.run(&arguments).await.unwrap().starts_with("Moved 0 links"));
    }
    super::catch_up(&ana).await;
    let held = async || join_all(shards.iter().map(|shard| shard.count("url"))).await;
    let before = held().await;
    let new = make(&ana, 30, |_| None).await;
    assert!(
        held().await.iter().zip(before).all(|(now, before)| (9..=11).contains(&(now - before))),
        "round robin"
    );
    assert!(new.keys().all(|code| code.len() == 7));
    links.extend(new);
    all_resolve(&ana, &links).await;
    assert_eq!([listed(&ana, "-created_at").await, listed(&ana, "clicks").await], [120; 2]);
    assert_eq!(held().await.iter().sum::<i64>() + app.database.count("pith_shard.url").await, 120);
    for lookup in [
        "address WHERE domain_id = 1 AND spelling = 'sale1' AND shard = 1",
        "url WHERE id IN (65) AND shard IN (1)",
    ] {
        let plan =
            app.database.column::<String>(&format!("EXPLAIN VERBOSE SELECT * FROM {lookup}")).await.concat();
        assert!(plan.matches("Foreign Scan").count() == 1 && !plan.contains("Filter"), "{plan}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_move_refuses_writes_keeps_redirecting_and_can_be_killed() {
    let app = App::with(|it| remember_nothing(&mut it.config)).await;
    let ana = app.admin().await;
    let install = Install::on(TestDatabase::at(&app.database.url));
    let mut links = make(&ana, 150, |_| None).await;
    let target = add_shard(&app, "one", "", None).await;
    let ends_in =
        |digits: bool| links.iter().find(|(code, _)| code.ends_with(|c: char| c.is_ascii_digit()) == digits);
    let [moving, staying] = [true, false].map(|digits| ends_in(digits).unwrap().1.0.clone());
    let retitle = async |link| {
        ana.api("PATCH", link, json!({ "title": rand::random::<u32>().to_string() })).await.status
    };

    // It is held first while copying, and then at the swap.
    for (database, lock) in [
        (&target, "LOCK url IN SHARE MODE"),
        (&app.database, "SELECT 1 FROM shard WHERE name = 'one' FOR UPDATE"),
    ] {
        let db = database.connect().await;
        let obstacle = db.begin().await.unwrap();
        obstacle.execute_unprepared(lock).await.unwrap();
        let mut command = install.spawn("shard move 0-9 --to one");
        let held = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND \
            query ~ 'DELETE FROM url|leaving & '";
        eventually(1, async || database.count(held).await).await;
        assert_eq!([retitle(&moving).await, retitle(&staying).await], [503, 200]);
        assert_eq!(
            ana.create(json!({ "url": "b.example", "alias": "sale7" })).await.problem(),
            "503 unavailable"
        );
        links.extend(make(&ana, 10, |_| None).await);
        command.kill().await.unwrap();
        obstacle.rollback().await.unwrap();
        all_resolve(&ana, &links).await;
        assert_eq!(listed(&ana, "created_at").await, links.len());
        assert!(install.run("shard list").await.unwrap().contains("a move finishes: 0123456789"));
    }
    let digits = links.keys().filter(|code| code.ends_with(|c: char| c.is_ascii_digit())).count() as i64;
    assert_eq!(
        install.run("shard move 0-9 --to one").await.unwrap(),
        format!("Moved {digits} links to one.")
    );
    eventually(200, async || retitle(&moving).await).await;
    assert_eq!(
        [target.count("url").await, app.database.count("pith_shard.url").await],
        [digits, 170 - digits]
    );

    let (back, _) = tokio::join!(install.run("shard move 0-4 --to centre"), async {
        for _ in 0..3 {
            all_resolve(&ana, &links).await;
        }
    });
    assert_eq!((back.is_ok(), listed(&ana, "created_at").await), (true, 170));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_with_a_shard_down_the_others_work_and_new_links_go_there() {
    lose_a_shard(Line::Cut).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_with_a_shard_frozen_the_others_work_once_that_is_noticed() {
    lose_a_shard(Line::Frozen).await;
}

async fn lose_a_shard(line: Line) {
    let app = App::with(|it| remember_nothing(&mut it.config)).await;
    let admin = app.admin().await;
    let shard = TestDatabase::new().await;
    let proxy = Proxy::before(&shard.url).await;
    Install::on(TestDatabase::at(&app.database.url))
        .run(&format!("shard add one {} --characters 0-9", proxy.url))
        .await
        .unwrap();
    super::catch_up(&admin).await;
    let (there, here): (Links, Links) = make(&admin, 10, |_| None)
        .await
        .into_iter()
        .partition(|(code, _)| code.ends_with(|c: char| c.is_ascii_digit()));
    let aliased = &here.values().next().unwrap().0;
    admin.api("POST", &format!("{aliased}/aliases"), json!({ "alias": "sale7" })).await.expect(201);
    let caching = app.visitor.at(&app.second_node().await);
    all_resolve(&caching, &there).await;
    caching.get("/sale7").await.expect(302);

    let (change, _) = admin.change(json!({ "filter": {}, "action": { "add_tags": ["all"] } })).await;

    proxy.set(line);
    if line == Line::Frozen {
        sees(&admin, "one", "Not in use").await;
    }
    let new = make(&admin, 10, |n| (n == 0).then(|| "fresh".into())).await;
    sees(&admin, "one", "Not in use").await;
    let started_since = admin.at(&app.second_node().await);
    eventually(200, async || started_since.get("/api/ready").await.status).await;
    for links in [&here, &new] {
        all_resolve(&admin, links).await;
        all_resolve(&started_since, links).await;
    }
    for path in ["/links", &there.values().next().unwrap().0] {
        admin.api("GET", path, Value::Null).await.expect(503);
    }
    admin.delete(&format!("{}/aliases/fresh", new["fresh"].0)).await;
    all_resolve(&caching, &there).await;
    assert_eq!(admin.follow(&format!("/{}", there.keys().next().unwrap())).await, "503");
    assert_eq!([admin.follow("/unknown").await, admin.follow("/unknown7").await], ["404", "503"]);
    admin.create(json!({ "url": "b.example", "reuse": true })).await.expect(201);
    admin.api("PATCH", aliased, json!({ "url": "https://edited.example/" })).await.expect(200);
    eventually("https://edited.example/", async || caching.follow("/sale7").await).await;

    // As if the change had been accepted just before the shard went away.
    let unbegun = "DELETE FROM link_tag; UPDATE bulk_change SET is_done = false, progress = '{}'";
    app.database.execute(unbegun).await;
    let (id, actor) = (change["/changes/".len()..].parse().unwrap(), app.actor("admin").await);
    bulk::finish(&app.pith.link_store, &actor, id).await.unwrap_err();

    proxy.set(Line::Open);
    sees(&admin, "one", "In use").await;
    bulk::finish(&app.pith.link_store, &actor, id).await.unwrap();
    assert_eq!(app.database.count("link_tag").await, 10);
    all_resolve(&admin, &there).await;
    assert_eq!(listed(&admin, "created_at").await, 21);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_placed_by_hash_a_destination_has_one_shard() {
    let app = App::with(|it| it.links.placement = Placement::Hash).await;
    let ana = app.user("ana").await;
    let _shard = add_shard(&app, "one", "0-u", None).await;
    let mut endings = Vec::new();
    for url in (0..8).map(|n| format!("https://a.example/{n}")) {
        let [first, second] =
            [ana.create(json!({ "url": url })).await.json(), ana.create(json!({ "url": url })).await.json()];
        assert_eq!(first["code"].as_str().unwrap()[6..], second["code"].as_str().unwrap()[6..]);
        assert_eq!(
            ana.create(json!({ "url": url, "reuse": true })).await.expect(200).json()["id"],
            first["id"]
        );
        endings.push(first["code"].as_str().unwrap()[6..].to_owned());
    }
    assert!(endings.iter().any(|ending| *ending != endings[0]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_write_that_only_a_shard_committed_is_safe_to_repeat() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let _shard = add_shard(&app, "one", "0-Z", None).await;
    let link = ana.link("sale", "https://old.example/").await;
    assert_eq!(ana.follow("/sale").await, "https://old.example/");
    app.database.execute("UPDATE url SET destination = 'https://new.example/'").await;
    ana.api("PATCH", &link, json!({ "url": "https://new.example/" })).await.expect(200);
    assert_eq!(ana.follow("/sale").await, "https://new.example/");

    app.database.execute("DELETE FROM custom_url; DELETE FROM link_total").await;
    let again = ana.link("sale", "https://new.example/").await;
    assert_eq!((listed(&ana, "created_at").await, &ana.read(&again).await["aliases"]), (1, &json!(["sale"])));
    assert!(ana.read("/links?sort=created_at&limit=1").await["next_cursor"].is_string());
    assert_eq!(ana.create(json!({ "url": "new.example", "reuse": true })).await.path(), again);
    ana.api("PATCH", &again, json!({ "url": "https://again.example/" })).await.expect(200);
    assert_eq!(ana.follow("/sale").await, "https://again.example/");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_change_that_only_one_shard_committed_is_made_once_and_can_be_undone() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let shards = [add_shard(&app, "one", "0-u", None).await, add_shard(&app, "two", "v-Z", None).await];
    let links = make(&ana, 6, |_| None).await;
    let replace = json!({ "from": "a.example/", "to": "a.example/new/" });
    let moving = json!({ "filter": {}, "action": { "replace": replace } });
    // Whichever of them commits last fails after the other has committed.
    for shard in &shards {
        let failing = "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
            CREATE CONSTRAINT TRIGGER failing AFTER UPDATE OR DELETE ON url INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION fail()";
        shard.execute(failing).await;
        for change in [moving.clone(), json!({ "filter": {}, "action": { "purge": true } })] {
            ana.api("POST", "/changes", change).await.expect(503);
        }
        shard.execute("DROP FUNCTION fail CASCADE").await;

        let (change, ended) = ana.change(moving.clone()).await;
        assert_eq!(ended, json!([6, 6, 0]));
        for (address, (_, url)) in &links {
            assert_eq!(ana.follow(&format!("/{address}")).await, url.replace(".example/", ".example/new/"));
        }
        assert_eq!(ana.undo(&change).await, json!([6, 6, 0]));
        all_resolve(&ana, &links).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_migrations_visit_every_shard() {
    let install = Install::empty().await;
    let shard = TestDatabase::new().await;
    install.populate().await;
    install.run(&format!("shard add one {}", shard.url)).await.unwrap();
    let forget =
        "DROP TABLE node, shard, region_domain; DELETE FROM seaql_migrations WHERE version LIKE 'm06%'";
    shard.execute(forget).await;
    install.run("migrate").await.unwrap();
    assert_eq!(shard.count("node").await, 0);

    // The second of these adds a column to the table that is sharded.
    let forget = "DROP TABLE job, link_check, journal_position, click_loss;
        ALTER TABLE url DROP COLUMN in_print CASCADE; ALTER TABLE link_total DROP COLUMN is_printed;
        ALTER TABLE IF EXISTS pith_shard.url DROP COLUMN in_print CASCADE;
        ALTER TABLE node DROP COLUMN IF EXISTS shortage; CREATE VIEW visit AS SELECT * FROM visit_row;
        DELETE FROM seaql_migrations WHERE version LIKE 'm04%' OR version LIKE 'm09%'";
    tokio::join!(shard.execute(forget), install.database.execute(forget));
    let server = install.serve().await;
    assert_eq!(
        [server.visitor.follow("/sale").await, server.visitor.follow("/news").await],
        ["https://a.example/sale", "https://a.example/news"]
    );
    assert_eq!(install.database.count("url WHERE in_print IS NULL").await, 2);
    assert_eq!((shard.count("job").await, install.database.count("url").await), (0, 2));
}

#[tokio::test]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_a_role_that_may_not_make_shards_is_told_what_to_ask_for() {
    let main = TestDatabase::new().await;
    let shard = TestDatabase::new().await;
    let place = main.url.split_once('@').unwrap().1;
    let name = main.url.rsplit('/').next().unwrap();
    main.execute(&format!("CREATE ROLE {name} LOGIN PASSWORD 'x'; ALTER DATABASE {name} OWNER TO {name}"))
        .await;
    let install = Install::on(TestDatabase::at(&format!("postgres://{name}:x@{place}")));
    install.populate().await;
    let add = format!("shard add one {}", shard.url);
    let advice = install.run(&add).await.unwrap_err();
    main.execute(advice.split_once("main database: ").expect(&advice).1).await;
    install.run(&add).await.unwrap();
}
