//! What the real binary does when things break around it.

mod connections;
mod crashes;
mod following;
mod journal;
mod load;
mod outages;
mod proxy;

use crate::rig::{Client, Install, eventually};

/// The sum of the metric's samples whose name and labels start with `series`.
async fn metric(admin: &Client, series: &str) -> f64 {
    let page = admin.get("/api/metrics").await.expect(200).says(series).text;
    page.lines()
        .filter(|line| line.starts_with(series))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

/// All the clicks in the database, once the journal has nothing more to count. The statistics must agree.
async fn counted(install: &Install, admin: &Client) -> u64 {
    eventually(200, async || admin.get("/api/v1/links?limit=1").await.status).await;
    eventually(0.0, async || metric(admin, "pith_journal_backlog_bytes").await).await;
    let clicks: i64 = install.database.column::<i64>("SELECT clicks FROM link_total").await.iter().sum();
    assert_eq!(admin.read("/stats").await["clicks"], clicks);
    assert_eq!(install.database.count("visit WHERE NOT is_bot").await, clicks);
    clicks as u64
}
