//! What a server has counted.

use super::{Client, Install, eventually};

/// The sum of the metric's samples whose name and labels start with `series`.
pub async fn metric(admin: &Client, series: &str) -> f64 {
    let page = admin.get("/api/metrics").await.expect(200).says(series).text;
    page.lines()
        .filter(|line| line.starts_with(series))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

/// All the clicks in the database, once no node's journal has more to count. The statistics must agree.
pub async fn counted(install: &Install, nodes: impl IntoIterator<Item = &Client> + Clone) -> u64 {
    for admin in nodes.clone() {
        eventually(200, async || admin.get("/api/v1/links?limit=1").await.status).await;
        eventually(0.0, async || metric(admin, "pith_journal_backlog_bytes").await).await;
    }
    let clicks: i64 = install.database.column::<i64>("SELECT clicks FROM link_total").await.iter().sum();
    let admin = nodes.into_iter().next().unwrap();
    let stats = admin.read("/stats").await;
    assert_eq!(stats["clicks"], clicks);
    assert_eq!(install.database.visits().await, clicks + stats["bot_clicks"].as_i64().unwrap());
    clicks as u64
}
