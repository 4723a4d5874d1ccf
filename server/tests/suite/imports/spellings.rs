//! Files as people really save them.

use super::{outcomes, summary};
use crate::rig::App;

const CLEAN: &str = "url,alias,title,created\nhttps://a.example/1,one,\"Café \"\"Öl\"\"\",2024-01-02\n\
    https://a.example/2,two,Two,2024-01-30\n";

#[tokio::test]
async fn how_a_file_was_saved_makes_no_difference() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.import(CLEAN, &[]).await;
    let expected = [
        "one|https://a.example/1|Café \"Öl\"||0|2024-01-02T00:00:00",
        "two|https://a.example/2|Two||0|2024-01-30T00:00:00",
    ];
    assert_eq!(summary(&user).await, expected);

    let dated = |first, second| CLEAN.replace("2024-01-02", first).replace("2024-01-30", second);
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", ").replace("\"Café \"\"Öl\"\"\"", "Café \"Öl\""),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace("url,alias", " U R L ,ALIAS"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("sep=,\n[Draft] Links, spring\nURL\n\n{CLEAN}"),
        dated("02/01/2024", "30/01/2024"),
        dated("1/2/24", "1/30/24"),
        dated("2.1.2024", "30 Jan 2024"),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (place, file) in texts.map(String::into_bytes).into_iter().chain([utf16]).enumerate() {
        let own = app.user(&format!("user{place}")).await;
        app.database.execute("DELETE FROM address; DELETE FROM custom_url").await;
        own.import(&file, &[]).await;
        assert_eq!(summary(&own).await, expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[tokio::test]
async fn a_date_that_can_be_read_two_ways_is_named_until_someone_decides() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file = "url,date\nhttps://a.example/,01/02/2024 10:00\nhttps://b.example/,2024-05-06";
    let preview = user.upload("/app/imports", &[], file.as_bytes()).await;
    user.get(preview.header("location")).await.says("“01/02/2024 10:00” on line 2 can be read two ways");
    let report = user.import(file, &[]).await;
    assert_eq!(outcomes(&report), ["refused", "imported"]);
    assert!(report[0][4].contains("“01/02/2024 10:00” could be 1 February or 2 January"), "{report:?}");
    let report = user.import(file, &[("dates", "day_first"), ("zone", "Europe/Berlin")]).await;
    assert_eq!(outcomes(&report), ["imported", "already here"]);
    assert_eq!(user.links().await[0]["created_at"], "2024-02-01T09:00:00.000Z");
}

#[tokio::test]
async fn a_bad_row_is_reported_by_its_line_and_the_others_land() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let lines: [&[u8]; 10] = [
        b"url,clicks,title",
        b"https://a.example/,1,\"Two\r\nlines\"",
        b"",
        b"not a link,1,",
        b"https://a.example/?a=1,2,3,Comma",
        b"https://a.example/,many,",
        b"https://a.example/1 https://a.example/2,1,",
        b"https://b.example/,,",
        b"https://c.example/,1,\"Open",
        b"https://d.example/,1,Lost",
    ];
    let report = user.import(lines.join(&b"\r\n"[..]), &[]).await;
    let expected = [
        ("2", ""),
        ("5", "web address"),
        ("6", "more cells"),
        ("7", "“many”"),
        ("8", "two addresses"),
        ("9", ""),
        ("10", "quote"),
    ];
    assert_eq!(report.len(), expected.len(), "{report:#?}");
    for (row, (line, reason)) in report.iter().zip(expected) {
        assert!(
            row[0] == line && row[4].contains(reason) && (row[1] == "imported") == reason.is_empty(),
            "{row:?}"
        );
    }
    assert_eq!(user.links().await.len(), 2);
}

#[tokio::test]
async fn a_list_keeps_its_commas_and_what_is_no_file_of_links_is_refused() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.import("My links\n\nhttps://a.example/@1,2;3\n# later\nb.example/x\n", &[]).await;
    assert_eq!(summary(&user).await, ["|https://a.example/@1,2;3|||0|", "|https://b.example/x|||0|"]);
    let long_row = format!("url\n\"{}", "x".repeat(5 << 20));
    for (file, cause) in [
        ("Ziel;Kürzel\nirgendwo;eins", "header row"),
        ("url,alias\n", "no rows"),
        ("{\"data\":[{\"url\":\"https://a.example/\"},", "EOF"),
        ("// Spring\n[{\"url\":\"a.example\"}]", "has a comment"),
        ("[ /* Spring */ {\"url\":\"a.example\"}]", "has a comment"),
        ("[{\"url\":\"a.example\", // Spring\n\"title\":\"A\"}]", "has a comment"),
        ("[{\"url\":\"a.example\",\"tags\":[\"a\" /* Spring */]}]", "has a comment"),
        ("{\"url\":\"a.example\"}\n# Spring", "has a comment"),
        ("[{\"url\":/spring}]", "expected value"),
        ("PK\x03\x04 and no more", "can’t be read"),
        (&long_row, "longer than 4 MiB"),
    ] {
        user.upload("/app/imports", &[("page", "/app/imports")], file.as_bytes())
            .await
            .expect(422)
            .says(cause);
    }
}

#[tokio::test]
async fn no_row_is_misread_or_lost_without_a_word() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let a = "https://a.example/";
    let b = "https://b.example/";
    for (file, expected) in [
        (format!("Links\nURL,Notes\n{a},flyer"), vec![(a, "")]),
        (format!("{a}\n# Website\n{b}"), vec![(a, ""), (b, "")]),
        (format!("Link (short),Link (long)\n{b}x,{a}"), vec![(a, "")]),
        (format!(r#"[{{"url":"{a}","data":null}}]"#), vec![(a, "")]),
        (format!("url,title\n{a},\"Best of\n{b},Pizza 12\"\n{b},"), vec![(a, "left open"), (b, "")]),
        (format!("url, title, tags\n{a}, \"Hello, world\""), vec![(a, "space")]),
    ] {
        let report = user.import(&file, &[]).await;
        let is_so = |(row, (url, reason)): (&Vec<String>, &(&str, &str))| {
            row[3] == *url && row[4].contains(reason) && row[4].is_empty() == reason.is_empty()
        };
        assert!(
            report.len() == expected.len() && report.iter().zip(&expected).all(is_so),
            "{file}: {report:?}"
        );
    }
}

#[tokio::test]
async fn a_row_with_too_many_parts_is_refused_by_name() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let fields = |count| String::from_iter((1..count).map(|n| format!(r#","x{n}":0"#)));
    let files = |more: usize| {
        [
            (format!("url,title\na.example{}", ",".repeat(16_383 + more)), "16,384 cells"),
            (format!(r#"[{{"url":"a.example"{}}}]"#, fields(16_384 + more)), "16,384 fields"),
            (format!(r#"[{{"url":"a.example","x":[{}0]}}]"#, "0,".repeat(69_999 + more)), "70,000 values"),
        ]
    };
    for ((most, _), (too_many, says)) in files(0).into_iter().zip(files(1)) {
        ana.upload("/app/imports", &[], most.as_bytes()).await.expect(303);
        ana.upload("/app/imports", &[], too_many.as_bytes()).await.expect(422).says(says);
    }
}

#[tokio::test]
async fn a_broken_character_in_json_is_placed_by_its_line_in_the_file() {
    let app = App::start().await;
    let file = [r#"[{"url":"a.example"},"#, "", r#"{"url":"a.example","title":"cut \ud83d"}]"#].join("\n");
    app.user("ana").await.upload("/app/imports", &[], file.as_bytes()).await.expect(422).says("at line 3 ");
}

#[tokio::test]
async fn text_that_is_not_utf8_waits_for_its_encoding() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.get(&user.preview(b"url\na.example/caf\xe9").await).await.says("Line 2 isn’t in UTF-8");
    user.get(&user.preview(b"url\ra.example/caf\x8e").await).await.says("Line 2 isn’t in UTF-8");
    let page = user.preview(b"url,title\r\na.example/1,Plain\r\na.example/2,Caf\xe9 \x80").await;
    user.form(&format!("{page}/start"), &[]).await.expect(303);
    user.get(&page).await.says("Line 3 isn’t in UTF-8").says("Western (Windows-1252)");
    assert_eq!(user.links().await.len(), 0);
    user.accept(&page, &[("encoding", "windows-1252")]).await;
    assert_eq!(summary(&user).await, ["|https://a.example/1|Plain||0|", "|https://a.example/2|Café €||0|"]);
}

#[tokio::test]
async fn what_a_failed_formula_leaves_is_no_address_and_no_count() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let file = "alias,url,clicks\n#N/A,a.example/1,1\n#WERT!,a.example/1,1\nNaN,a.example/1,1\n\
        a,a.example/2,NaN\nb,a.example/3,#DIV/0!";
    let report = user.import(file, &[]).await;
    assert_eq!(outcomes(&report), ["refused", "refused", "refused", "imported", "imported"]);
    assert!(report[0][4].contains("formula") && report[4][4].contains("“#DIV/0!”"), "{report:?}");
    assert_eq!(summary(&user).await, ["a|https://a.example/2|||0|", "b|https://a.example/3|||0|"]);
}

#[tokio::test]
async fn times_are_in_the_browsers_zone_unless_another_is_chosen() {
    let app = App::start().await;
    let user = app.user("ada").await;
    *user.device.lock().unwrap() = Some("pith_zone=America/New_York".into());
    user.import("url,created\na.example,2024-03-01", &[]).await;
    assert_eq!(user.links().await[0]["created_at"], "2024-03-01T05:00:00.000Z");
}
