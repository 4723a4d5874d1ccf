mod addresses;
mod click_log;
mod columns;
mod command;
mod dumps;
mod formats;
mod from_servers;
mod old_servers;
mod previews;
mod redirects;
mod repeats;
mod spellings;
mod undoing;
mod uploads;
mod workbooks;

use serde_json::Value;

use crate::rig::Client;

/// Each link as `aliases | destination | title | tags | clicks | created`, leaving out a creation just now.
async fn summary(user: &Client) -> Vec<String> {
    let list =
        |it: &Value| Vec::from_iter(it.as_array().unwrap().iter().map(|it| it.as_str().unwrap())).join(",");
    let line = |link: &Value| {
        let [url, title, created] =
            ["url", "title", "created_at"].map(|name| link[name].as_str().unwrap_or_default());
        let created = if link["created_at"] == link["updated_at"] { "" } else { &created[..19] };
        format!(
            "{}|{url}|{title}|{}|{}|{created}",
            list(&link["aliases"]),
            list(&link["tags"]),
            link["clicks"]
        )
    };
    user.links().await.iter().map(line).collect()
}

fn outcomes(report: &[Vec<String>]) -> Vec<&str> {
    report.iter().map(|row| &*row[1]).collect()
}

/// Presses the button on an import's page.
async fn undo(user: &Client, page: &str) {
    let change = user.get(page).await.between("action=\"/app/changes/", "/undo");
    user.form(&format!("/app/changes/{change}/undo"), &[("page", page)]).await.expect(303);
    user.get(page).await.says("This import has been undone.").says("See the undoing");
    user.get("/app/imports").await.says("Undone");
}
