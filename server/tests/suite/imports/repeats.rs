use serde_json::json;

use super::{outcomes, summary};
use crate::rig::App;

#[tokio::test]
async fn each_row_is_its_own_link_once_however_codes_are_made() {
    let app = App::with(|settings| {
        settings.links.one_to_one = true;
        settings.links.codes.strategy = "hash-chain".parse().unwrap();
    })
    .await;
    let user = app.user("ada").await;
    let list = "https://a.example/\n".repeat(30);
    let first = user.import(&list, &[("tags", "old, moved")]).await;
    let again = user.import(&list, &[]).await;
    assert_eq!((outcomes(&first), outcomes(&again)), (vec!["imported"; 30], vec!["already here"; 30]));
    assert!(first.iter().zip(&again).all(|(a, b)| a[2] == b[2]));
    assert_eq!(user.listed("tag=moved").await.len(), 30);
    assert_eq!(outcomes(&app.user("bob").await.import(&list, &[]).await), ["imported"; 30]);
}

#[tokio::test]
async fn nothing_is_overwritten_without_update() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file = |rows: &str| format!("alias,url,title,clicks\n{rows}");
    let report =
        user.import(file("a,a.example/1,One,5\na,a.example/1,Again,9\na,a.example/2,Other,9"), &[]).await;
    assert_eq!(outcomes(&report), ["imported", "skipped", "refused"]);
    assert_eq!(report[1][4], "It repeats line 2.");
    assert_eq!(report[2][4], "Line 2 gives “a” another destination. Keep one of the two rows.");
    assert!(user.import(file("a,a.example/2,,"), &[]).await[0][4].contains("leads somewhere else"));
    assert_eq!(summary(&user).await, ["a|https://a.example/1|One||5|"]);

    for outcome in ["updated", "already here"] {
        assert_eq!(outcomes(&user.import(file("a,a.example/2,,9"), &[("update", "on")]).await), [outcome]);
        let link = &user.links().await[0];
        assert_eq!(json!([link["title"], link["clicks"], link["imported_clicks"]]), json!(["One", 9, 9]));
    }
    assert_eq!(app.visitor.follow("/a").await, "https://a.example/2");
}

#[tokio::test]
async fn what_was_deleted_comes_back_only_when_asked() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let [trashed, freed] =
        [user.link("trashed", "a.example/1").await, user.link("freed", "a.example/x").await];
    user.delete(&trashed).await;
    user.delete(&format!("{freed}/aliases/freed")).await;
    assert_eq!(app.visitor.follow("/freed").await, "410");
    let file = "alias,url\ntrashed,a.example/1\nfreed,a.example/2";
    assert_eq!(outcomes(&user.import(file, &[]).await), ["refused", "imported"]);
    assert_eq!(app.visitor.follow("/FREED").await, "https://a.example/2");
    assert_eq!(outcomes(&user.import(file, &[("update", "on")]).await), ["updated", "already here"]);
    assert_eq!(app.visitor.follow("/trashed").await, "https://a.example/1");
}

#[tokio::test]
async fn an_update_keeps_what_the_file_does_not_give_and_is_all_or_nothing() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.import("alias,url,tags\nabc,a.example/1,print\nSale,a.example/2,", &[]).await;
    user.import("alias,url\nabc,a.example/1", &[("update", "on"), ("tags", "moved")]).await;
    let report = user
        .import(
            "Bitlink,Custom Bitlink,Long URL\nb.example/abc,b.example/sale,a.example/3",
            &[("update", "on")],
        )
        .await;
    assert_eq!(outcomes(&report), ["refused"]);
    let link = &user.links().await[0];
    assert_eq!(json!([link["url"], link["tags"]]), json!(["https://a.example/1", ["print", "moved"]]));
}

#[tokio::test]
async fn one_address_on_two_domains_is_no_repeat() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file = "short,url\na.example/sale,c.example/1\nb.example/sale,c.example/2";
    assert_eq!(outcomes(&user.import(file, &[("update", "on")]).await), ["imported", "refused"]);
    assert_eq!(app.visitor.follow("/sale").await, "https://c.example/1");
}

#[tokio::test]
async fn rows_agree_on_an_alias_that_an_update_adds() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.import("alias,url\nabc,a.example/1", &[]).await;
    let update = async |rows: &str| {
        user.import(format!("Bitlink,Custom Bitlink,Long URL\n{rows}"), &[("update", "on")]).await
    };
    let report =
        update("abc,sale,a.example/1\nabc,sale,a.example/1\nsale,,a.example/1\nSALE,,a.example/2").await;
    assert_eq!(outcomes(&report), ["updated", "skipped", "skipped", "imported"]);
    assert_eq!(outcomes(&update("News,,a.example/3\nabc,news,a.example/1").await), ["imported", "refused"]);
    for (path, page) in [("/sale", 1), ("/SALE", 2), ("/news", 3)] {
        assert_eq!(app.visitor.follow(path).await, format!("https://a.example/{page}"));
    }
}

#[tokio::test]
async fn a_sheet_with_no_addresses_is_known_again_once_corrected_and_is_not_updated_blindly() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let first = user.import("url,clicks\na.example/1,5\nnowhere,1\na.example/1,2", &[]).await;
    let again = user.import("Our links\nclicks,url\n1,a.example/2\n5,a.example/1\n2,a.example/1", &[]).await;
    assert_eq!(outcomes(&again), ["imported", "already here", "already here"]);
    assert_eq!([&again[1][2], &again[2][2]], [&first[0][2], &first[2][2]]);

    let blind = user.import("url,clicks\nb.example/1,5", &[("update", "on")]).await;
    assert!(blind[0][1] == "refused" && blind[0][4].contains("no address or external id"), "{blind:?}");
    assert_eq!(user.links().await.len(), 3);

    let made = user.import("external_id,url\nlabel-1,a.example/old", &[]).await;
    let moved = "external_id,url\nlabel-1,a.example/new";
    assert!(user.import(moved, &[]).await[0][4].contains("leads somewhere else"));
    assert_eq!(outcomes(&user.import(moved, &[("update", "on")]).await), ["updated"]);
    assert_eq!(app.visitor.follow(&made[0][2]).await, "https://a.example/new");

    let numbered = |ids: [&str; 3]| {
        let rows = ids.iter().zip(1..).map(|(id, n)| format!("{id},c.example/{n}\n"));
        format!("external_id,url\n{}", String::from_iter(rows))
    };
    let saved = user.import(numbered(["1001.0", "v2.0", "1001"]), &[]).await;
    assert!(saved[2][4].starts_with("Line 2 has the same external id"), "{saved:?}");
    let clean = user.import(numbered(["1001", "v2.0", "v2"]), &[]).await;
    assert_eq!(outcomes(&clean), ["already here", "already here", "imported"]);
    let as_text = r#"[{"url": "c.example/9", "external_id": "1001.0"}]"#;
    assert_eq!(outcomes(&user.import(as_text, &[]).await), ["imported"]);
    let from_an_old_mac = "url,notes\rd.example/1,\"x\ny\"\rd.example/2,z\r";
    assert_eq!(outcomes(&user.import(from_an_old_mac, &[]).await), ["imported"; 2]);
}

#[tokio::test]
async fn rows_that_clash_are_found_however_far_apart() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let between = String::from_iter((0..1_100).map(|n| format!("n{n},a.example/{n},\n")));
    let file =
        format!("alias,url,external_id\nsale,a.example/1,x\n{between}sale,a.example/2,\nb,a.example/3,x");
    let report = user.import(file, &[("update", "on")]).await;
    assert!(report[1_101][4].starts_with("Line 2 gives"), "{:?}", report[1_101]);
    assert!(report[1_102][4].starts_with("Line 2 has the same external id"), "{:?}", report[1_102]);
    assert_eq!(app.visitor.follow("/sale").await, "https://a.example/1");
}

#[tokio::test]
async fn no_restriction_is_dropped_or_added_without_a_word() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file = |rows: &str| format!("alias,url,password,expires\n{rows}");
    let twice = user.import(file("a,a.example,,\na,a.example,,2020-01-01"), &[]).await;
    assert!(twice[1][4].starts_with("Line 2 gives “a” another password, start, end"), "{twice:?}");
    assert!(user.import(file("a,a.example,,2020-01-01"), &[]).await[0][4].contains("lacks its end"));
    let locked = user.import(file("a,a.example,true,"), &[("update", "on")]).await;
    assert!(locked[0][1] == "updated" && locked[0][4].contains("stays shut"), "{locked:?}");
    let page = user.preview(file("a,a.example,,")).await;
    user.accept(&page, &[]).await;
    user.get(&page).await.says("asks for a password");
}
