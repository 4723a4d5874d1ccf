//! What is said before an import and after it.

use serde_json::json;

use super::{outcomes, summary};
use crate::rig::{App, eventually};

#[tokio::test]
async fn a_preview_counts_the_whole_file_as_the_import_then_does() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.link("n5500", "a.example/old").await;
    app.database.execute("UPDATE account SET total_quota = 5901").await;
    let rows = String::from_iter((0..6_000).map(|n| format!("n{n},a.example/{n}\n")));
    let page = user.preview(format!("alias,url\n{rows}n0,a.example/0")).await;
    let shows = async |text| eventually(true, async || user.get(&page).await.text.contains(text)).await;
    shows("would be 5,900 imported, 1 skipped, 100 refused.").await;
    user.form(&format!("{page}/start"), &[("update", "on")]).await.expect(303);
    shows("would be 5,900 imported, 1 updated, 1 skipped, 99 refused.").await;
    shows("since their rows are refused: 99.").await;
    assert_eq!(user.links().await.len(), 1);
    user.accept(&page, &[("update", "on")]).await;
    shows("rows: 5,900 imported, 1 updated, 1 skipped, 99 refused.").await;
    shows("99 of 6,001 old addresses don’t lead where they did.").await;
}

#[tokio::test]
async fn a_form_under_an_older_preview_starts_nothing() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let page = user.preview("alias,url\na,a.example").await;
    let version = user.get(&page).await.between("name=\"version\" value=\"", "\"");
    for _ in 0..2 {
        user.form(&format!("{page}/start"), &[("version", &version), ("update", "on")]).await.expect(303);
    }
    user.get(&page).await.says("Nothing has been imported yet");
}

#[tokio::test]
async fn refused_rows_are_downloaded_corrected_and_imported() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file =
        "Slug;Long URL;Name;Hits\nok;a.example/1;Fine;1\n=é;nowhere;\"Café; bar\";2\nb;a.example/3;B;many";
    let page = user.preview(file).await;
    user.accept(&page, &[]).await;
    user.get(&page).await.says("Download the refused rows");
    let refused = String::from_utf8(user.get(&format!("{page}/refused")).await.bytes).unwrap();
    assert!(
        refused.starts_with('\u{feff}') && refused.contains("\"'=é\"") && refused.contains("Line 4: “many”")
    );
    let corrected = refused.replace("nowhere", "a.example/2").replace("\"many\"", "3");
    assert_eq!(outcomes(&user.import(corrected, &[]).await), ["imported"; 2]);
    assert_eq!(
        summary(&user).await[1..],
        ["=é|https://a.example/2|Café; bar||2|", "b|https://a.example/3|B||3|"]
    );
}

#[tokio::test]
async fn every_old_address_is_followed_on_its_own_domain_and_none_is_counted() {
    let app = App::start().await;
    let admin = app.admin().await;
    admin.api("POST", "/domains", json!({ "host": "new.example" })).await.expect(201);
    admin.link("taken", "b.example").await;
    let file =
        "short link,url\ns.example/ok,a.example/1\ns.example/taken,a.example/2\nold.example/x,a.example/3";
    let page = admin.preview(file).await;
    admin.get(&page).await.says("The links on old.example, s.example go to");
    admin.accept(&page, &[("theirs", "old.example"), ("ours", "new.example")]).await;
    admin
        .get(&page)
        .await
        .says("2 of 3 old addresses don’t lead where they did.")
        .says("One of those that do is on a domain");
    let strays = admin.get(&format!("{page}/old-addresses")).await.text;
    let expected = [
        r#"3,"s.example/taken","a.example/2","leads somewhere else""#,
        r#"4,"old.example/x","a.example/3","leads nowhere""#,
    ];
    assert_eq!(Vec::from_iter(strays.lines().skip(1)), expected);
    assert!(admin.links().await.iter().all(|link| link["clicks"] == 0 && link["bot_clicks"] == 0));
}

#[tokio::test]
async fn a_link_that_is_closed_here_has_strayed_unless_its_row_was_closed_too() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file = |rows: &str| format!("alias,url,clicks,max_clicks,starts_at,expires_at\n{rows}");
    let both = "spent,a.example,2,2,,\nover,a.example,,,,2020-01-01\nlast,a.example,1,2,,";
    let here = "used,a.example,2,2,,\nended,a.example,,,,2020-01-01\nearly,a.example,,,2099-01-01,";
    let page = user.preview(file(&format!("{here}\n{both}"))).await;
    user.accept(&page, &[]).await;
    user.get(&page).await.says("All 6 old addresses lead where they did.");

    let there = "used,a.example,1,2,,\nended,a.example,,,,2099-01-01\nearly,a.example,,,,";
    let page = user.preview(file(&format!("{there}\n{both}"))).await;
    user.accept(&page, &[]).await;
    let strays = user.get(&format!("{page}/old-addresses")).await.text;
    let expected = [
        r#"2,"/used","a.example","has used up its click limit""#,
        r#"3,"/ended","a.example","has ended""#,
        r#"4,"/early","a.example","is yet to start""#,
    ];
    assert_eq!(Vec::from_iter(strays.lines().skip(1)), expected);
    assert_eq!(app.database.count("link_total WHERE admitted < click_limit").await, 1);
}

#[tokio::test]
async fn an_import_that_is_stopped_can_still_be_undone() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let page = user.preview(String::from_iter((0..20_000).map(|n| format!("https://a.example/{n}\n")))).await;
    user.form(&format!("{page}/start"), &[]).await.expect(303);
    eventually(true, async || app.database.count("url").await > 0).await;
    user.form(&format!("{page}/discard"), &[]).await.expect(303);
    user.get(&page).await.says("ada@example.com stopped it");
    super::undo(&user, &page).await;
    eventually(0, async || app.database.count("url").await).await;
}
