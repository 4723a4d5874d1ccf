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
    assert_eq!(outcomes(&report), ["imported", "already here", "refused"]);
    assert!(report[2][4].contains("leads somewhere else"));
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
    assert_eq!(outcomes(&report), ["updated", "already here", "already here", "imported"]);
    assert_eq!(outcomes(&update("News,,a.example/3\nabc,news,a.example/1").await), ["imported", "refused"]);
    for (path, page) in [("/sale", 1), ("/SALE", 2), ("/news", 3)] {
        assert_eq!(app.visitor.follow(path).await, format!("https://a.example/{page}"));
    }
}
