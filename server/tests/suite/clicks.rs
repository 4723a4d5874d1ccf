use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::rig::{App, Client, eventually};

async fn totals(owner: &Client, link: &str) -> Value {
    let link = owner.read(link).await;
    json!({ "people": link["clicks"], "bots": link["bot_clicks"] })
}

#[tokio::test]
async fn bots_previews_and_prefetches_are_counted_apart() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://a.example/").await;
    let bots = [
        "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
        "WhatsApp/2.23.20.0 A",
        "TelegramBot (like TwitterBot)",
        "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
        "facebookexternalhit/1.1 Facebot Twitterbot/1.0",
        "Mastodon/4.3.0 (http.rb/5.2.0; +https://social.example/)",
        "Misskey/2024.11.0 (https://social.example)",
        "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
        "Microsoft Office Existence Discovery",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/56.0 Safari/537.36 \
         GoogleMessages/20.1",
        "Mozilla/5.0 (Windows NT 5.1; rv:11.0) Gecko Firefox/11.0 (via ggpht.com GoogleImageProxy)",
    ];
    let people = [
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
         Version/18.1 Mobile/15E148 Safari/604.1",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) \
         Mobile/15E148 Instagram 360.0",
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
         Chrome/140.0.0.0 Mobile Safari/537.36",
    ];
    for agent in bots.iter().chain(&people) {
        app.visitor.with("user-agent", agent).get("/sale").await.expect(302);
    }
    app.visitor.send("HEAD", "/sale", "").await.expect(302);
    app.visitor.without("user-agent").get("/sale").await.expect(302);
    // A browser keeps no refused prefetch, so it asks again when the person opens the link.
    app.visitor.with("sec-purpose", "prefetch;prerender").get("/sale").await.expect(403);
    app.visitor.get("/sale+").await.expect(200);
    app.visitor.get("/sale?qr=1").await.expect(302);
    eventually(json!({ "people": 4, "bots": 14 }), async || totals(&ana, &link).await).await;
}

#[tokio::test]
async fn an_odd_visitor_is_counted_and_so_are_those_around_them() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://a.example/").await;
    let visitor = &app.visitor;
    let odd = [
        visitor.with("referer", "r".repeat(6_000)),
        visitor.with("accept-language", b"\xff;q=x"),
        visitor.with("user-agent", b"Mozilla/5.0 (\xff\xfe)"),
    ];
    for client in odd.iter().flat_map(|odd| [odd, visitor]) {
        client.get(&format!("/sale?{}", "q".repeat(9_000))).await.expect(302);
    }
    eventually(json!({ "people": 6, "bots": 0 }), async || totals(&ana, &link).await).await;
}

#[tokio::test]
async fn the_count_equals_the_redirects_answered_over_64_connections() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("sale", "https://a.example/").await;
    let visit_often = async |_| {
        for _ in 0..25 {
            app.visitor.get("/sale").await.expect(302);
        }
    };
    join_all((0..64).map(visit_often)).await;
    eventually(json!({ "people": 1_600, "bots": 0 }), async || totals(&ana, &link).await).await;
}

#[tokio::test]
async fn the_journal_has_what_statistics_need_and_believes_only_a_trusted_proxy() {
    for is_trusted in [true, false] {
        let app = App::with(|it| {
            it.http.location_header = Some("cf-ipcountry".parse().unwrap());
            it.http.trusted_proxies.retain(|_| is_trusted);
        });
        let app = app.await;
        app.user("ana").await.link("Sale", "https://a.example/chosen").await;
        let visitor = app.visitor.with("referer", "https://from.example/").with("accept-language", "sv-SE");
        visitor
            .with("x-forwarded-for", "198.51.100.1, 192.0.2.77")
            .with("cf-ipcountry", "QZplace")
            .get("/sale?utm=x")
            .await;

        let files = std::fs::read_dir(app.database.data_dir().join("journal")).unwrap();
        let segments = files
            .map(|file| file.unwrap().path())
            .filter(|path| path.extension().is_some_and(|it| it == "clicks"));
        let journal: Vec<u8> = segments.flat_map(|path| std::fs::read(path).unwrap()).collect();
        let has = |part: &[u8]| journal.windows(part.len()).any(|window| window == part);
        for part in
            ["Sale", "https://a.example/chosen", "Firefox/140", "https://from.example/", "sv-SE", "utm=x"]
        {
            assert!(has(part.as_bytes()), "{part}");
        }
        assert_eq!([has(&[192, 0, 2, 77]), has(b"QZplace"), !has(&[127, 0, 0, 1])], [is_trusted; 3]);
    }
}
