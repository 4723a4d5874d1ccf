//! Background work that panics or fails.

use std::time::Duration;

use serde_json::json;
use service::tasks::Task;

use crate::rig::{App, eventually, metric};

#[tokio::test]
async fn each_task_that_panics_is_shown_and_started_again() {
    let app = App::start().await;
    let admin = app.admin().await;
    let link = admin.link("sale", "https://old.example/").await;
    let other_node = admin.at(&app.second_node().await);
    // The cache's loader has ended by now.
    let tasks = Vec::from_iter(
        app.pith.tasks.supervisor.tasks().into_keys().filter(|task| *task != Task::CacheLoader),
    );
    assert!(tasks.len() >= 6, "{tasks:?}");
    tasks.iter().for_each(|task| app.pith.tasks.supervisor.crash(*task));
    let health = async || app.visitor.get("/api/health").await;
    eventually(503, async || health().await.status).await;
    health().await.says("follower");
    assert_eq!(app.visitor.follow("/sale").await, "https://old.example/");

    eventually(200, async || health().await.status).await;
    for task in tasks {
        assert_eq!(
            metric(&admin, &format!("pith_task_panics_total{{task=\"{}\"", task.name())).await,
            1.0,
            "{task:?}"
        );
    }
    admin.get("/").await.says("it was told to crash");
    other_node.api("PATCH", &link, json!({ "url": "new.example" })).await.expect(200);
    eventually(1, async || admin.read("/stats").await["clicks"].take()).await;
    eventually("https://new.example/", async || app.visitor.follow("/sale").await).await;
}

#[tokio::test]
async fn a_job_that_always_fails_backs_off_ends_and_is_shown() {
    let app = App::start().await;
    let admin = app.admin().await;
    app.database
        .execute("INSERT INTO job (task, lane, priority, attempts, run_at) VALUES ('{', 'odd', 1, 0, 0)")
        .await;
    let mut waits = Vec::new();
    for attempts in 1..=8 {
        let failed = format!("FROM job WHERE lane = 'odd' AND attempts = {attempts} AND node IS NULL");
        eventually(1, async || app.database.count(&failed[5..]).await).await;
        waits.push(app.database.column::<i64>(&format!("SELECT run_at - set_at {failed}")).await[0]);
        app.clock.advance(Duration::from_hours(6));
    }
    assert!(waits.is_sorted() && waits[0] < waits[3] / 100 && waits[7] > 1 << 60, "{waits:?}");
    assert_eq!(metric(&admin, "pith_jobs_failing").await, 1.0);
    let page = admin.get("/app/admin/machines").await.says("Given up").says("its task can’t be read");
    admin.form_in(&page, "/discard").send().await.expect(303);
    assert_eq!(app.database.count("job WHERE lane = 'odd'").await, 0);
}
