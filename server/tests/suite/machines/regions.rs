use serde_json::json;

use super::{catch_up, remember_nothing, trace};
use crate::rig::{App, Client, Line, Proxy, add_shard, eventually};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PITH_TEST_POSTGRES"]
async fn postgres_links_are_placed_in_their_region_and_read_there_without_the_centre() {
    let app = App::start().await;
    let admin = app.admin().await;
    let far = Proxy::before(&app.database.url).await;
    let _shards =
        [add_shard(&app, "lund", "0-9", Some("EU")).await, add_shard(&app, "ohio", "a-z", Some("us")).await];
    let in_europe = app.node(|it| {
        it.database = far.url.parse().unwrap();
        remember_nothing(it);
        it.topology.region = Some("eu".into());
    });
    let in_europe = admin.at(&in_europe.await);

    let place = async |domain, region| {
        admin
            .form(
                "/app/admin/regions",
                &[("domain", domain), ("region", region), ("page", "/app/admin/machines")],
            )
            .await
    };
    place("shop.example", "asia").await.expect(422).says("No shard is in that region");
    for (domain, region) in [("Shop.Example", "us"), ("*.se", "eu")] {
        place(domain, region).await.expect(303);
    }
    catch_up(&in_europe).await;
    let code = async |node: &Client, url| {
        format!("/{}", node.create(json!({ "url": url })).await.json()["code"].as_str().unwrap())
    };
    let by_table = code(&admin, "https://www.a.se/").await;
    let by_node = code(&in_europe, "https://a.example/").await;
    let abroad = code(&in_europe, "https://eu.shop.example/").await;
    assert!([&by_table, &by_node].iter().all(|code| code.ends_with(|c: char| c.is_ascii_digit())));
    assert!(abroad.ends_with(|c: char| c.is_ascii_lowercase()));
    admin.link("sale7", "https://shop.example/").await;
    eventually("https://a.example/ from region", async || trace(&in_europe, &by_node).await).await;
    assert_eq!(trace(&in_europe, &abroad).await, "https://eu.shop.example/ from primary");
    assert_eq!(trace(&in_europe, "/sale7").await, "https://shop.example/ from primary");
    assert_eq!(trace(&in_europe, "/unknown7").await, "404");

    // However long the way to the centre, a local code never takes it. Not even one made just now.
    far.set(Line::Frozen);
    let unheard_of = code(&admin, "https://new.se/").await;
    assert_eq!(
        [in_europe.follow(&by_table).await, in_europe.follow(&unheard_of).await],
        ["https://www.a.se/", "https://new.se/"]
    );
    assert_eq!(in_europe.follow(&abroad).await, "503");

    admin.form("/app/admin/regions/remove", &[("value", "se")]).await.expect(303);
    assert!(!admin.get("/app/admin/machines").await.says("shop.example").text.contains("Remove se\""));
}
