mod addresses;
mod click_log;
mod command;
mod formats;
mod repeats;
mod spellings;
mod uploads;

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
