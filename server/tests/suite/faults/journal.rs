use std::cell::Cell;
use std::fs;

use crate::rig::{Client, Install, Server, counted, eventually, metric};

async fn click(server: &Server, times: u64) {
    let visitor = server.visitor.with("referer", "r".repeat(1_000));
    for _ in 0..times {
        visitor.get("/sale").await.expect(302);
    }
}

/// Makes counting fail, so that clicks pile up in the journal.
async fn set_counting(install: &Install, on: bool) {
    let (from, to) = if on { ("hidden", "journal_position") } else { ("journal_position", "hidden") };
    install.database.execute(&format!("ALTER TABLE {from} RENAME TO {to}")).await;
}

async fn lost(admin: &Client, cause: &str) -> u64 {
    metric(admin, &format!("pith_clicks_lost_total{{cause=\"{cause}\"}}")).await as u64
}

/// Leaves a segment of 100 uncounted clicks, and returns the admin's key.
async fn leave_a_segment(install: &Install) -> String {
    let key = install.populate().await;
    set_counting(install, false).await;
    let mut server = install.serve().await;
    click(&server, 100).await;
    assert!(server.terminate().await.success());
    set_counting(install, true).await;
    key
}

#[tokio::test]
async fn damage_costs_only_the_clicks_that_it_touches_and_is_reported() {
    type Damage = fn(&mut Vec<u8>);
    let cases: [(Damage, u64, &str); 4] = [
        (|bytes| bytes[50_000] ^= 1, 99, "1 click went uncounted"),
        (|bytes| bytes.truncate(bytes.len() / 2), 49, "51 clicks went uncounted"),
        (|bytes| bytes[..56].fill(0), 100, "Some clicks may have gone uncounted"),
        (Vec::clear, 0, "Some clicks may have gone uncounted"),
    ];
    for (damage, kept, report) in cases {
        let install = Install::migrated().await;
        let key = leave_a_segment(&install).await;
        let segment = install.segments().remove(0);
        let mut bytes = fs::read(&segment).unwrap();
        damage(&mut bytes);
        fs::write(&segment, bytes).unwrap();

        let server = install.serve().await;
        let admin = server.admin(&key).await;
        click(&server, 1).await;
        assert_eq!(counted(&install, [&admin]).await, kept + 1);
        admin.get("/").await.says(report).says("a journal file was damaged");
        assert!(!segment.exists());
    }
}

#[tokio::test]
async fn another_instances_segment_is_set_aside_and_reported() {
    let theirs = Install::empty().await;
    let ours = Install::migrated().await;
    leave_a_segment(&theirs).await;
    let key = ours.populate().await;
    let server = ours.serve().await;
    let stray = ours.database.data_dir().join("journal").join(theirs.segments()[0].file_name().unwrap());
    fs::rename(&theirs.segments()[0], &stray).unwrap();

    let admin = server.admin(&key).await;
    eventually(100, async || lost(&admin, "foreign").await).await;
    assert!(stray.with_extension("set-aside").exists());
    assert_eq!(counted(&ours, [&admin]).await, 0);
}

#[tokio::test]
async fn a_newer_releases_segment_that_is_set_aside_and_given_back_counts_once() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.serve().await;
    click(&server, 5).await;
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, 5);
    server.kill().await;

    let segment = install.segments().remove(0);
    let ours = fs::read(&segment).unwrap();
    let aside = segment.with_extension("set-aside");
    let mut newer = ours.clone();
    newer[8] += 1;
    let mut crc = flate2::Crc::new();
    crc.update(&newer[..52]);
    newer[52..56].copy_from_slice(&crc.sum().to_le_bytes());
    fs::write(&segment, newer).unwrap();
    let mut server = install.serve().await;
    eventually(true, async || aside.exists()).await;
    assert!(server.terminate().await.success());

    fs::write(&segment, ours).unwrap();
    let server = install.serve().await;
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, 5);
}

#[tokio::test]
async fn at_its_limit_the_journal_counts_what_it_loses_and_redirects_go_on() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    set_counting(&install, false).await;
    let mut server = install.set("PITH_JOURNAL_MB", 1).serve().await;
    let admin = server.admin(&key).await;
    click(&server, 1_200).await;
    let lost = lost(&admin, "limit").await;
    assert!((200..400).contains(&lost), "{lost}");
    admin.get("/").await.says(&format!("{lost} clicks went uncounted because the journal reached its limit"));

    assert!(server.terminate().await.success());
    set_counting(&install, true).await;
    let server = install.serve().await;
    let admin = admin.at(&server.visitor.base);
    eventually(vec![lost as i64], async || {
        install.database.column::<i64>("SELECT clicks FROM click_loss").await
    })
    .await;
    assert_eq!(counted(&install, [&admin]).await, 1_200 - lost);
    eventually(1, async || install.segments().len()).await;
    click(&server, 10).await;
    assert_eq!(counted(&install, [&admin]).await, 1_210 - lost);
}

#[tokio::test]
async fn on_a_full_disk_with_no_reserve_redirects_go_on_and_every_click_is_counted_or_reported() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    // The journal gets a small disk of its own, which only the server's namespace has.
    let folder = install.database.data_dir().join("journal");
    fs::create_dir_all(&folder).unwrap();
    let mount = format!("mount -t tmpfs -o size=256k tmpfs '{}' && exec \"$@\"", folder.display());
    install.wrapper =
        ["unshare", "--mount", "--map-root-user", "sh", "-c", &mount, "sh"].map(String::from).into();
    let server = install.set("PITH_JOURNAL_RESERVE_MB", 0).serve().await;
    let admin = server.admin(&key).await;
    click(&server, 10).await;

    let filler = format!("/proc/{}/root{}/filler", server.child.id().unwrap(), folder.display());
    assert_eq!(fs::write(&filler, vec![0; 1 << 20]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    click(&server, 50).await;
    assert!(lost(&admin, "disk").await >= 45);
    admin.get("/").await.says("disk was full");

    fs::remove_file(filler).unwrap();
    // A segment that was finished for being full has no successor until the journal's next upkeep.
    let sent = Cell::new(60);
    eventually(0, async || {
        let before = lost(&admin, "disk").await;
        click(&server, 1).await;
        sent.set(sent.get() + 1);
        lost(&admin, "disk").await - before
    })
    .await;
    click(&server, 10).await;
    let lost = lost(&admin, "disk").await;
    assert_eq!(counted(&install, [&admin]).await, sent.get() + 10 - lost);
    eventually(vec![lost as i64], async || {
        install.database.column::<i64>("SELECT clicks FROM click_loss").await
    })
    .await;
}

#[tokio::test]
async fn the_open_segment_goes_on_while_the_next_cannot_be_started() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.set("PITH_JOURNAL_MB", 1).serve().await;
    fs::create_dir(install.database.data_dir().join("journal/next")).unwrap();
    click(&server, 300).await;
    eventually(true, async || server.output().contains("can't start a journal segment")).await;
    click(&server, 10).await;
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, 310);
}

#[tokio::test]
async fn clicks_on_a_link_that_is_gone_for_good_do_not_block_the_others() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.serve().await;
    install.database.execute("DELETE FROM link_total WHERE link_id = (SELECT max(id) FROM url)").await;
    for path in ["/sale", "/news", "/sale"] {
        server.visitor.get(path).await.expect(302);
    }
    assert_eq!(counted(&install, [&server.visitor.with_key(&key)]).await, 2);
}

#[tokio::test]
async fn statistics_that_cannot_keep_up_cost_the_totals_nothing() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.set("PITH_JOURNAL_MB", 2).serve().await;
    let admin = server.admin(&key).await;
    install.database.execute("ALTER TABLE visit_block RENAME TO hidden").await;
    for round in 1..=5 {
        // Each round fills a segment.
        let open = install.segments().pop();
        click(&server, 480).await;
        eventually(true, async || install.segments().pop() != open).await;
        eventually(round * 480, async || {
            install.database.column::<i64>("SELECT max(clicks) FROM link_total").await[0]
        })
        .await;
        eventually(true, async || metric(&admin, "pith_journal_backlog_bytes").await < 1.5 * 1_048_576.0)
            .await;
    }
    install.database.execute("ALTER TABLE hidden RENAME TO visit_block").await;
    eventually(0.0, async || metric(&admin, "pith_journal_backlog_bytes").await).await;
    let given_up = lost(&admin, "behind").await;
    assert_eq!(install.database.visits().await as u64 + given_up, 2_400);
    admin.get("/").await.says("The statistics fell behind");
}

#[tokio::test]
async fn a_range_that_0_1_left_half_done_is_finished() {
    let install = Install::migrated().await;
    let key = install.populate().await;
    install.database.execute("ALTER TABLE visit_block RENAME TO hidden").await;
    let server = install.serve().await;
    for path in ["/news", "/sale", "/news", "/sale", "/news"] {
        server.visitor.get(path).await.expect(302);
    }
    server.kill().await;
    let segment = install.segments().pop().unwrap();
    let id = segment.file_stem().unwrap().to_str().unwrap().split_once('-').unwrap().1;
    let three_done = format!(
        "ALTER TABLE hidden RENAME TO visit_block;
         INSERT INTO journal_position (reader, segment, start_byte, record, end_byte, done)
         VALUES ('statistics', '{id}', 56, 0, {}, 3)",
        i64::MAX
    );
    install.database.execute(&three_done).await;
    let server = install.serve().await;
    let rest = serde_json::json!([{ "name": "news", "clicks": 2 }]);
    eventually(rest, async || server.visitor.with_key(&key).read("/stats").await["aliases"].take()).await;
}
