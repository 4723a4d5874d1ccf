use std::io::Write;

use serde_json::json;

use super::{outcomes, summary};
use crate::rig::App;

const TO: &str = "https://a.example/?x=1,2";

#[tokio::test]
async fn each_products_export_is_recognised_and_carried_over() {
    let files = [
        (
            "Shlink",
            "createdAt,domain,shortCode,shortUrl,longUrl,title,tags,visits\n\
             2024-03-05T15:30:00+01:00,,s1,https://s.example/s1,\"$\",Sale,a|b c,12",
            "s1|$|Sale|a,b c|12|2024-03-05T14:30:00",
        ),
        ("Shlink", "shortCode;shortUrl;longUrl\ncaf%C3%A9;https://s.example/caf%C3%A9;$", "café|$|||0|"),
        ("Shlink", "Long URL;Tags;Domain;Short code;Title\n$;a|b;s.example;s2;Sale", "s2|$|Sale|a,b|0|"),
        (
            "Dub",
            "Short link,Destination URL,Clicks,Created at,Tags,Archived\n\
             https://dub.example/d1,\"$\",7,2024-03-05T14:30:00.000Z,\"'-a, b\",true",
            "d1|$||-a,b|7|2024-03-05T14:30:00",
        ),
        (
            "Dub",
            "link,url,clicks,createdAt\ndub.example/d2,\"$\",7,2024-03-05",
            "d2|$|||7|2024-03-05T00:00:00",
        ),
        (
            "YOURLS",
            "keyword\turl\ttitle\ttimestamp\tip\tclicks\ny1\t$\tNULL\t2024-03-05 14:30:00\t192.0.2.1\t3",
            "y1|$|||3|2024-03-05T14:30:00",
        ),
        ("YOURLS", "source,target,hits\n/y2,\"$\",4", "y2|$|||4|"),
        (
            "YOURLS",
            concat!(
                r#"{"links":{"link_1":{"shorturl":"https://y.example/y3","url":"$","title":"=1","#,
                r#""timestamp":"2024-03-05 14:30:00","ip":"::1","clicks":"5"}},"stats":{"total_links":"1"}}"#,
            ),
            "y3|$|=1||5|2024-03-05T14:30:00",
        ),
        (
            "YOURLS",
            "{\"keyword\":\"y4\",\"url\":\"$\",\"title\":null,\"timestamp\":\"2024-03-05 \
             14:30:00.000000\",\"ip\":\"\",\"clicks\":6}\n",
            "y4|$|||6|2024-03-05T14:30:00",
        ),
        (
            "Kutt",
            concat!(
                r#"{"total":1,"limit":10,"skip":0,"data":[{"address":"k1","target":"$","#,
                r#""link":"https://k.example/k1","domain":null,"description":"Sale","expire_in":null,"#,
                r#""visit_count":8,"password":false,"banned":false,"#,
                r#""created_at":"2024-03-05T14:30:00.000Z"}]}"#,
            ),
            "k1|$|Sale||8|2024-03-05T14:30:00",
        ),
        (
            "Bitly",
            "Link,Custom Link,Date created,Title,Destination URL,Engagements,Status\n\
             bit.example/3xYz,bit.example/b1,2024-03-05 14:30:00 +0000 UTC,Sale,\"$\",\"1,200\",Active",
            "b1,3xYz|$|Sale||1200|2024-03-05T14:30:00",
        ),
        (
            "Bitly",
            "Bitlink,Custom Bitlink,Long URL,Clicks,Status\nbit.example/b2,,\"$\",0,active",
            "b2|$|||0|",
        ),
        (
            "Rebrandly",
            "id,createdAt,shortUrl,domain,slashtag,destination\n\
             9f3a,2024-03-05T14:30:00.000Z,rb.example/r1,rb.example,r1,\"$\"",
            "r1|$|||0|2024-03-05T14:30:00",
        ),
        ("table of links", "Title,Source,Link,Alias\nSale,newsletter,\"$\",p1", "p1|$|Sale||0|"),
        ("list of URLs", "$", "|$|||0|"),
    ];
    let app = App::start().await;
    let user = app.user("ada").await;
    for (product, file, expected) in files {
        let file = file.replace('$', TO);
        let preview = user.upload("/app/imports", &[], file.as_bytes()).await.expect(303);
        user.get(preview.header("location")).await.says(&format!("This is a {product}"));
        user.form(&format!("{}/discard", preview.header("location")), &[]).await.expect(303);
        let report = user.import(&file, &[]).await;
        assert_eq!(outcomes(&report), ["imported"], "{report:?}");
        let links = summary(&user).await;
        assert!(links.contains(&expected.replace('$', TO)), "{expected} isn't in {links:#?}");
        assert_eq!(app.visitor.follow(&report[0][2]).await, TO);
    }
    assert_eq!(user.links().await.len(), files.len());
}

#[tokio::test]
async fn a_protected_link_does_not_arrive_open_nor_a_banned_one_at_all() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let link = |address, password, banned, end| {
        json!({
            "address": address, "target": TO, "visit_count": 0, "password": password, "banned": banned,
            "expire_in": end,
        })
    };
    let links = [
        link("shut", true, false, None),
        link("bad", false, true, None),
        link("over", false, false, Some("2020-01-01")),
    ];
    let report = user.import(json!({ "data": links }).to_string(), &[]).await;
    assert_eq!(outcomes(&report), ["imported", "refused", "imported"]);
    assert!(report[0][4].contains("password"));
    let asked = app.visitor.get("/shut").await;
    assert!(
        asked.text.contains("password")
            && !asked.text.contains("a.example")
            && asked.header("location").is_empty()
    );
    for guess in ["", "true"] {
        assert_ne!(app.visitor.form("/shut", &[("password", guess)]).await.status, 303);
    }
    assert_eq!([app.visitor.follow("/bad").await, app.visitor.follow("/over").await], ["404", "410"]);
}

#[tokio::test]
async fn a_link_that_had_ended_in_shlink_stays_ended() {
    let app = App::start().await;
    let link = |code, meta| {
        json!({
            "shortCode": code, "longUrl": TO, "visitsSummary": { "total": 5 }, "meta": meta,
        })
    };
    let links = [
        link("late", json!({ "validUntil": "2020-01-01T00:00:00+00:00" })),
        link("spent", json!({ "maxVisits": 5 })),
    ];
    app.user("ada").await.import(json!({ "shortUrls": { "data": links } }).to_string(), &[]).await;
    assert_eq!([app.visitor.follow("/late").await, app.visitor.follow("/spent").await], ["410", "410"]);
}

#[tokio::test]
async fn what_shlink_says_of_queries_and_rules_is_not_dropped_in_silence() {
    let app = App::start().await;
    let link =
        json!({ "shortCode": "a", "longUrl": "a.example", "forwardQuery": false, "hasRedirectRules": true });
    assert!(app.user("ada").await.import(link.to_string(), &[]).await[0][4].contains("redirect rules"));
    assert_eq!(app.visitor.follow("/a?x=1").await, "https://a.example/");
}

fn workbook(sheets: [&str; 2]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let relation = |id: &str, kind, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let sheet = |rows| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let [one, two] =
        [1, 2].map(|n| relation(&format!("r{n}"), "worksheet", &format!("worksheets/sheet{n}.xml")));
    let parts = [
        (
            "_rels/.rels",
            format!("<Relationships>{}</Relationships>", relation("r", "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{one}{two}</Relationships>")),
        (
            "xl/workbook.xml",
            format!(
                "<workbook xmlns:r=\"{OFFICE}\"><sheets>\
                 <sheet name=\"Notes\" sheetId=\"1\" r:id=\"r1\"/>\
                 <sheet name=\"Links\" sheetId=\"2\" r:id=\"r2\"/></sheets></workbook>"
            ),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into(),
        ),
        ("xl/worksheets/sheet1.xml", sheet(sheets[0])),
        ("xl/worksheets/sheet2.xml", sheet(sheets[1])),
    ];
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_workbook_is_read_with_its_numbers_and_dates() {
    let text = |at, text| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let notes = format!(r#"<row r="1">{}</row>"#, text("A1", "See the next sheet"));
    let heading =
        [text("B3", "Alias"), text("C3", "URL"), text("D3", "Created"), text("E3", "Clicks")].concat();
    let links = format!(
        "<row r=\"1\">{}</row><row r=\"3\">{heading}</row><row r=\"5\"><c r=\"B5\"><v>2024</v></c>{}\
         <c r=\"D5\" s=\"1\"><v>45356.5</v></c><c r=\"E5\"><v>1200</v></c></row>",
        text("A1", "Our links"),
        text("C5", TO)
    );
    let app = App::start().await;
    let user = app.user("ada").await;
    assert_eq!(user.import(workbook([&notes, &links]), &[]).await[0][..3], ["5", "imported", "/2024"]);
    assert_eq!(summary(&user).await, [format!("2024|{TO}|||1200|2024-03-05T12:00:00")]);
    for (bytes, refusal) in [(300_000, "256 KiB in a row"), (5 << 20, "longer than 4 MiB")] {
        let long = format!(r#"<row r="1">{}</row>"#, text("A1", "x".repeat(bytes).leak()));
        user.upload("/app/imports", &[], &workbook([&long, &links])).await.expect(422).says(refusal);
    }
}
