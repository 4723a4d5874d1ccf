use serde_json::json;

use crate::rig::{App, Client};

async fn entries(client: &Client, page: &str) -> Vec<String> {
    let text = client.get(page).await.expect(200).text;
    text.split("<li><p><bdi>")
        .skip(1)
        .map(|rest| rest.split('<').next().unwrap().replace(client.base.trim_start_matches("http://"), ""))
        .collect()
}

#[tokio::test]
async fn owners_see_who_changed_what_in_their_workspace_and_admins_everywhere() {
    let app = App::start().await;
    let admin = app.admin().await;
    let owner = app.team("owner").await;
    let ana = app.teammate(&owner, "ana", "editor").await;
    let link = ana.link("sale", "https://a.example/").await;
    ana.api("PATCH", &link, json!({ "url": "https://b.example/", "password": "open sesame" }))
        .await
        .expect(200);
    admin.form(&format!("/app/admin{link}/disable"), &[]).await.expect(303);
    admin.form("/app/admin/domains", &[("domains", "bad.example")]).await.expect(303);
    app.user("other").await.link("secret", "c.example").await;

    let changed = "Changed /sale: password; destination from https://a.example/ to https://b.example/";
    assert_eq!(
        entries(&owner, "/app/workspace/audit?q=SALE").await,
        ["Disabled /sale.", changed, "Made /sale, leading to https://a.example/"]
    );
    assert_eq!(
        entries(&owner, "/app/workspace/audit?q=joined&by=ana@example.com").await,
        ["Joined as editor."]
    );
    for hidden in
        ["q=secret", "q=bad.example", "q=argon2", "q=admin@", "by=admin@example.com", "by=nobody@example.com"]
    {
        assert_eq!(entries(&owner, &format!("/app/workspace/audit?{hidden}")).await, [""; 0], "{hidden}");
    }
    assert_eq!(
        entries(&admin, "/app/admin/audit?by=admin@example.com&q=bad").await,
        ["Added to the blocks: bad.example"]
    );
    assert_eq!(entries(&admin, "/app/admin/audit?q=secret+other@").await.len(), 1);
}

#[tokio::test]
async fn its_pages_miss_and_repeat_nothing() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let links: Vec<_> = (0..700)
        .map(|n| json!({ "url": format!("https://a.example/{}", if n % 5 == 0 { "needle" } else { "hay" }) }))
        .collect();
    ana.api("POST", "/links/bulk", json!({ "links": links })).await.expect(200);
    let first = "/app/workspace/audit?q=needle";
    let second = format!("{first}&cursor={}", ana.get(first).await.between("cursor=", "\""));
    let all = [entries(&ana, first).await, entries(&ana, &second).await].concat();
    assert_eq!((all.len(), std::collections::BTreeSet::from_iter(&all).len()), (140, 140));
}
