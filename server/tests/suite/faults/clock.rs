//! A clock that runs ahead, and is then corrected.

use std::time::Duration;

use crate::rig::{App, eventually};

const DAY: Duration = Duration::from_hours(24);

#[tokio::test]
async fn erasing_while_it_is_ahead_drops_no_later_click() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "a.example").await;
    app.clock.advance(DAY);
    ana.delete(&format!("{link}/stats")).await;
    app.clock.put_back(DAY);
    for _ in 0..50 {
        app.visitor.get("/sale").await.expect(302);
    }
    eventually(50, async || ana.read(&link).await["clicks"].take()).await;
    eventually(50, async || ana.read("/stats").await["clicks"].take()).await;
}

#[tokio::test]
async fn housekeeping_is_not_put_off() {
    let app = App::start().await;
    app.pass(DAY * 365, "tidy").await;
    app.clock.put_back(DAY * 365);
    let late = format!("job WHERE task LIKE '%tidy%' AND run_at > {}", app.clock.now().plus(DAY).0);
    eventually(0, async || app.database.count(&late).await).await;
}

#[tokio::test]
async fn a_brief_jump_of_years_deletes_nothing() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "a.example").await;
    let trashed = ana.link("old", "a.example").await;
    ana.delete(&trashed).await;
    app.visitor.get("/sale").await.expect(302);
    eventually(1, async || app.database.visits().await).await;
    app.clock.advance(DAY * 1_000);
    let due = format!("job WHERE node IS NOT NULL OR run_at < {}", app.clock.now().0);
    eventually(0, async || app.database.count(&due).await).await;
    app.clock.put_back(DAY * 1_000);
    assert_eq!(ana.read("/stats?browser=Firefox").await["clicks"], 1);
    assert_eq!(ana.read(&format!("{link}/history")).await["items"].as_array().unwrap().len(), 1);
    assert_eq!(ana.read(&trashed).await["status"], "deleted");
}

#[tokio::test]
async fn erasing_takes_the_clicks_that_it_put_in_the_future() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "a.example").await;
    app.clock.advance(DAY * 2);
    app.visitor.get("/sale").await.expect(302);
    eventually(1, async || app.database.visits().await).await;
    app.clock.put_back(DAY * 2);
    ana.delete(&format!("{link}/stats")).await;
    assert_eq!([app.database.visits().await, app.database.count("summary").await], [0, 0]);
}
