//! Links that are served with no Pith at all.

use std::io::{Cursor, Read};

use domain::address::to_path;
use serde_json::json;

use crate::rig::{App, Client, Daemon, Install};

/// Addresses and destinations that mean something in a configuration file.
fn awkward() -> Vec<(&'static str, String)> {
    let pairs = [
        ("sale", "https://a.example/sale"),
        ("aB", "https://a.example/1"),
        ("Ab", "https://a.example/2"),
        ("봄-세일", "https://bücher.example/é?q=ü#ö"),
        ("a\"b'c", "https://a.example/it's?x=';return%20200;"),
        ("$uri", "https://a.example/$uri?$filter=${host}&$1$"),
        ("{path}", "https://a.example/?a={path}&b={http.request.host}&c={args.0}#{"),
        ("{$SECRET}", "https://a.example/?a={$SECRET}&b={env.SECRET}}"),
        ("a; } #b", "https://a.example/;#}"),
        ("back\\", "https://a.example/?a=\\{b\\n\\"),
        ("deep/er*", "https://a.example/?</a><script>&amp;"),
        (":name", "mailto:\"a b\"@a.example?subject=`$x`"),
        ("100%", "https://a.example/%25%2F"),
    ];
    let long = ("long", format!("https://a.example/?{}", "$\\{x".repeat(3_000)));
    pairs.into_iter().map(|(address, url)| (address, url.to_owned())).chain([long]).collect()
}

/// Each of those links as a path and the destination that Pith gives it.
async fn furnish(ana: &Client) -> Vec<(String, String)> {
    let mut file = csv::Writer::from_writer(Vec::new());
    file.write_record(["alias", "url"]).unwrap();
    awkward().iter().for_each(|(address, url)| file.write_record([*address, url]).unwrap());
    ana.import(file.into_inner().unwrap(), &[]).await;
    let mut answers = Vec::new();
    for link in ana.links().await {
        for address in [&link["aliases"][0], &link["code"]] {
            answers.push((
                format!("/{}", to_path(address.as_str().unwrap())),
                link["url"].as_str().unwrap().into(),
            ));
        }
    }
    assert_eq!(answers.len(), awkward().len() * 2);
    for (alias, mut link) in [
        ("shut", json!({ "password": "sesame" })),
        ("few", json!({ "max_clicks": 5 })),
        ("pressed", json!({ "confirm": true })),
        ("early", json!({ "starts_at": "2900-01-01T00:00:00Z" })),
        ("ending", json!({ "expires_at": "2900-01-01T00:00:00Z" })),
    ] {
        link["alias"] = json!(alias);
        link["url"] = json!("https://secret.example/");
        ana.create(link).await.expect(201);
    }
    let rules = json!([{ "url": "https://b.example/", "query": "b" }]);
    ana.create(json!({ "url": "https://a.example/", "alias": "ruled", "rules": rules })).await.expect(201);
    ana.create(json!({ "url": "https://a.example/", "alias": "moved", "redirect_status": 308 }))
        .await
        .expect(201);
    answers
}

#[tokio::test]
async fn nginx_and_caddy_give_the_same_redirects_and_open_nothing_up() {
    let app = App::start().await;
    let ana = app.admin().await;
    let empty = ana.get("/app/export?format=caddy").await.expect(200);
    assert_eq!(Client::new(&Daemon::caddy(&empty.bytes).await.url).follow("/sale").await, "404");
    let answers = furnish(&ana).await;
    for format in ["nginx", "caddy"] {
        let file = ana.get(&format!("/api/v1/export?format={format}")).await.expect(200);
        let file = file.says("/shut: it has a password").says("/ruled: it leads to its default destination");
        assert!(!file.text.contains("secret.example"));
        let server = if format == "nginx" {
            Daemon::nginx(&file.bytes).await
        } else {
            Daemon::caddy(&file.bytes).await
        };
        let visitor = Client::new(&server.url);
        for (path, destination) in &answers {
            assert_eq!(&visitor.follow(path).await, destination, "{format} {path}");
        }
        for (path, answer) in [
            ("/SALE/", "https://a.example/sale"),
            ("/sale?qr=1", "https://a.example/sale"),
            ("/AB", "https://a.example/1"),
            ("/ruled?b", "https://a.example/"),
            ("/moved", "308"),
        ] {
            assert_eq!(visitor.follow(path).await, answer, "{format} {path}");
        }
        for path in ["/shut", "/few", "/pressed", "/early", "/ending", "/deep/error", "/sales", "/"] {
            assert_eq!(visitor.follow(path).await, "404", "{format} {path}");
        }
    }
}

#[tokio::test]
async fn pages_and_a_redirects_file_hold_the_same() {
    let app = App::start().await;
    let ana = app.admin().await;
    let answers = furnish(&ana).await;
    let file = ana.get("/app/export?format=redirects").await.expect(200).says("/few: it has a click limit");
    let rules = Vec::from_iter(file.text.lines().filter(|line| !line.starts_with('#')));
    assert_eq!(rules.len(), answers.len() + 4);
    for (path, destination) in &answers {
        assert!(rules.contains(&&*format!("{path} {} 302", destination.replace(' ', "%20"))), "{path}");
    }

    let mut zip = zip::ZipArchive::new(Cursor::new(ana.get("/app/export?format=html").await.bytes)).unwrap();
    let mut text = |name: &str| {
        let mut text = String::new();
        zip.by_name(name).ok()?.read_to_string(&mut text).ok().map(|_| text)
    };
    for (path, destination) in answers.iter().filter(|(path, _)| path != "/back%5C") {
        let page = text(&format!("site/{}/index.html", domain::address::from_path(path).unwrap())).unwrap();
        let to = page.split_once("content=\"0; url=").unwrap().1.split('"').next().unwrap();
        assert_eq!(&html_escape::decode_html_entities(to), destination);
        assert!(!page.contains("<script"));
    }
    assert_eq!(text("site/shut/index.html"), None);
    assert!(text("notes.txt").unwrap().contains("/back%5C: this format can’t hold that address"));
}

#[tokio::test]
async fn each_domain_has_its_own_export() {
    let app = App::start().await;
    let admin = app.admin().await;
    admin.api("POST", "/domains", json!({ "host": "go.example" })).await.expect(201);
    admin.form("/app/admin/short-domains/1/decide", &[("value", "approve")]).await;
    let own = json!({ "url": "https://own.example/", "alias": "sale", "domain": "go.example" });
    admin.create(own).await.expect(201);
    admin.get("/app/export?format=redirects").await.says("/sale https://own.example/ 302");
    admin.link("sale", "https://main.example/").await;
    let main = admin.get("/app/export?format=redirects").await.says("/sale https://main.example/ 302");
    assert!(!main.says("Left out go.example/sale: it is on another domain").text.contains("own.example"));
    admin.get("/app/export?format=redirects&domain=go.example").await.says("/sale https://own.example/ 302");
    assert_eq!(
        admin.get("/api/v1/export?format=nginx&domain=no.example").await.problem(),
        "422 invalid_request domain"
    );
}

#[tokio::test]
async fn the_command_writes_everyones_pages_to_a_folder_that_nginx_serves() {
    let install = Install::migrated().await;
    install.populate().await;
    install.run("user add bo@example.com").await.unwrap();
    install.run("shorten https://b.example/ --user bo@example.com --alias 봄").await.unwrap();
    let folder = install.database.data_dir().with_file_name("site").display().to_string();
    let export = format!("export --everyone --format html --out {folder}");
    let told = String::from_utf8(install.output(&export).await.stderr).unwrap();
    assert!(told.contains("exported: 3. Left out: 0."), "{told}");
    let nginx = Daemon::nginx(format!("location / {{ root {folder}; }}").as_bytes()).await;
    Client::new(&nginx.url).get("/봄/").await.expect(200).says("url=https://b.example/");

    assert!(install.run(&export).await.unwrap_err().contains("isn't empty"));
    assert!(install.run("export --everyone --format html").await.unwrap_err().contains("--out"));
    assert_eq!(install.run("export --everyone").await.unwrap().lines().count(), 4);
    assert!(!install.run("export --user bo@example.com --format nginx").await.unwrap().contains("a.example"));
}
