//! Certificates from a real ACME server.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use crate::rig::{
    Client, Install, MailServer, Outage, PASSWORD, Pebble, RenewalInfo, eventually, free_address, metric,
};

const MAIN: &str = "go.example.com";
const DAYS_90: u32 = 90 * 86_400;

/// An install with links, its admin's key, and its address for HTTPS.
async fn prepare(pebble: &Pebble) -> (Install, String, String) {
    let mut install = Install::migrated().await;
    let https = pebble.serve_with(&mut install, &pebble.http);
    let key = install.populate().await;
    (install, key, https)
}

async fn certificate(browser: &Client) -> Vec<u8> {
    eventually(true, async || browser.certificate().await.is_some()).await;
    browser.certificate().await.unwrap()
}

async fn doctor(install: &mut Install) -> String {
    // So that it asks for no name outside this machine.
    install.set("HTTPS_PROXY", format!("http://{}", free_address()));
    let report = String::from_utf8(install.output("doctor").await.stdout).unwrap();
    install.unset("HTTPS_PROXY");
    report
}

#[tokio::test]
async fn a_domain_is_the_whole_set_up() {
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (mut install, key, https) = prepare(&pebble).await;
    let server = install.serve().await;
    let admin = pebble.browser(MAIN, &https).with_key(&key);
    certificate(&admin).await;
    admin.sign_in("admin", PASSWORD).await.expect(303);
    assert_eq!(admin.follow("/sale").await, "https://a.example/sale");
    let locked =
        admin.create(json!({ "url": "https://a.example/", "alias": "shut", "password": "sesame" })).await;
    assert_eq!(locked.json()["short_url"], "https://go.example.com/shut");

    let plain = server.visitor.with("host", MAIN);
    assert_eq!(plain.follow("/sale").await, "https://a.example/sale");
    for (path, status) in [
        ("/shut?a=1", 307),
        ("/sale+", 307),
        ("/none", 307),
        ("/", 308),
        ("/app/sign-in", 308),
        ("/api/v1/links", 308),
    ] {
        for visitor in [&plain, &server.visitor] {
            assert_eq!(
                visitor.get(path).await.expect(status).header("location"),
                format!("https://{MAIN}{path}")
            );
        }
    }
    plain.with("x-forwarded-proto", "https").get("/shut").await.expect(200);
    // A bot that follows the redirect is one visit.
    for visitor in [&plain, &admin] {
        visitor.with("user-agent", "curl/8.0").get("/shut").await;
    }
    assert_eq!(metric(&admin, "pith_clicks_journalled_total").await, 3.0);
    assert!(metric(&admin, "pith_certificate_life_seconds").await > 89.0 * 86_400.0);
    admin.get("/app/admin/short-domains").await.says("Its HTTPS certificate lasts until");
    assert!(doctor(&mut install).await.contains("ok       The certificate of go.example.com lasts until"));
    // From another shell, which lacks the server's settings.
    ["PITH_DOMAIN", "PITH_HTTPS_LISTEN"].into_iter().for_each(|name| install.unset(name));
    let report = doctor(&mut install).await;
    assert!(report.contains("lasts until") && !report.contains("PITH_TRUSTED_PROXIES"), "{report}");
    assert_eq!(pebble.orders(), 1);
}

#[tokio::test]
async fn a_workspaces_domain_gets_one_when_it_is_proved_and_no_other_name_does() {
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (install, _, https) = prepare(&pebble).await;
    install.run("user add ana@example.com").await.unwrap();
    let _server = install.serve().await;
    let ana = pebble
        .browser(MAIN, &https)
        .with_key(&install.run("key add ana@example.com --scope write").await.unwrap());
    certificate(&ana).await;
    let claim = ana.api("POST", "/domains", json!({ "host": "a.example.org" })).await.expect(201).json();
    let theirs = pebble.browser("a.example.org", &https);
    for visitor in [&theirs, &pebble.browser("stranger.example.org", &https)] {
        assert_eq!(visitor.certificate().await, None);
    }

    let record = json!({ "host": "_pith.a.example.org.", "value": claim["record"]["value"] });
    pebble.tell_dns("set-txt", record).await;
    ana.api("POST", "/domains/a.example.org/verify", json!(null)).await.expect(200);
    certificate(&theirs).await;
    ana.create(json!({ "url": "https://b.example/", "alias": "sale", "domain": "a.example.org" }))
        .await
        .expect(201);
    assert_eq!(theirs.follow("/sale").await, "https://b.example/");
    assert!(ana.read("/domains").await["items"][0]["certificate"]["expires_at"].is_string());

    // Its visitors are told of a ban, and get no warning from their browser instead.
    let admin = pebble.browser(MAIN, &https);
    admin.sign_in("admin", PASSWORD).await.expect(303);
    admin.form("/app/admin/users/2", &[("value", "ban")]).await.expect(303);
    assert_eq!(pebble.browser("a.example.org", &https).follow("/sale").await, "410");
    assert_eq!(pebble.orders(), 2);
}

#[tokio::test]
async fn it_renews_by_itself_even_with_a_server_that_has_forgotten_it() {
    let pebble = Pebble::stopped().await.start(15).await;
    let (install, _, https) = prepare(&pebble).await;
    let _server = install.serve().await;
    // One that came back would resume its session, and be shown no certificate.
    let visitor = || pebble.browser(MAIN, &https);
    let first = certificate(&visitor()).await;
    eventually(true, async || visitor().certificate().await.is_some_and(|it| it != first)).await;
    let pebble = pebble.start(DAYS_90).await;
    certificate(&pebble.browser(MAIN, &https)).await;
}

/// So many days from now, in milliseconds since 1970.
fn in_days(days: i64) -> i64 {
    Timestamp::now().as_millisecond() + days * 86_400_000
}

fn window(start: i64, end: i64) -> Value {
    let [start, end] = [start, end].map(|at| Timestamp::from_millisecond(at).unwrap().to_string());
    json!({ "start": start, "end": end })
}

/// Has the authority asked as if six hours had passed, and gives the date of the renewal after that.
async fn renewal_after_asking(install: &Install) -> i64 {
    let database = &install.database;
    database.execute("DELETE FROM setting WHERE name = 'certificate_round'").await;
    let ended = r#"setting WHERE name = 'certificate_round' AND value LIKE '%"last_host":null%'"#;
    eventually(1, async || database.count(ended).await).await;
    eventually(1, async || database.count("certificate WHERE failures = 0 AND problem IS NULL").await).await;
    database.column::<i64>("SELECT next_at FROM certificate").await[0]
}

#[tokio::test]
async fn the_authority_can_bring_a_renewal_forward_but_only_twice_a_week() {
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let authority = RenewalInfo::before(&pebble).await;
    let (mut install, _, https) = prepare(&pebble).await;
    install.set("PITH_ACME_DIRECTORY", &authority.directory);
    let _server = install.serve().await;
    let visitor = || pebble.browser(MAIN, &https);
    let first = certificate(&visitor()).await;
    let planned = install.database.column::<i64>("SELECT next_at FROM certificate").await[0];

    for idle in [json!("nonsense"), window(in_days(-1), in_days(-2)), window(in_days(70), in_days(72))] {
        authority.suggest(idle);
        assert_eq!(renewal_after_asking(&install).await, planned);
    }
    let asked = authority.asked();
    assert_eq!(asked.len(), 3);
    // It is named by its authority's key and its serial number, each as the certificate encodes it.
    for (tag, part) in [0x80, 0x02].into_iter().zip(asked[0].split('.')) {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
        let encoded = [vec![tag, bytes.len() as u8], bytes].concat();
        assert!(first.windows(encoded.len()).any(|it| it == encoded), "{part}");
    }

    let sooner = in_days(10)..in_days(12);
    authority.suggest(window(sooner.start + 1_000, sooner.end));
    let drawn = renewal_after_asking(&install).await;
    assert!(sooner.contains(&drawn), "{drawn}");
    assert_eq!(renewal_after_asking(&install).await, drawn);
    assert_eq!(pebble.orders(), 1);

    authority.suggest(window(in_days(-2), in_days(-1)));
    renewal_after_asking(&install).await;
    eventually(true, async || visitor().certificate().await.is_some_and(|it| it != first)).await;
    assert_eq!(authority.replaced(), asked[..1]);

    // It says the same of the new one.
    assert!(renewal_after_asking(&install).await > in_days(59));
    assert_ne!(authority.asked().last(), asked.last());
    assert_eq!(pebble.orders(), 2);
}

#[tokio::test]
async fn an_authority_that_suggests_nothing_or_is_down_leaves_the_renewal_as_planned() {
    let mut pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (install, _, https) = prepare(&pebble).await;
    let server = install.serve().await;
    certificate(&pebble.browser(MAIN, &https)).await;
    let planned = renewal_after_asking(&install).await;
    assert!(planned > in_days(59));
    assert_eq!(pebble.orders(), 1);

    pebble.stop().await;
    assert_eq!(renewal_after_asking(&install).await, planned);
    assert!(server.output().contains("so the date stands"));
}

#[tokio::test]
async fn a_name_that_points_elsewhere_is_explained_and_backs_off_across_a_restart() {
    const HOST: &str = "a.example.org";
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (mut install, key, https) = prepare(&pebble).await;
    pebble.tell_dns("add-a", json!({ "host": HOST, "addresses": ["127.0.0.2"] })).await;
    let server = install.serve().await;
    let admin = pebble.browser(MAIN, &https).with_key(&key);
    certificate(&admin).await;
    admin.sign_in("admin", PASSWORD).await.expect(303);
    admin.api("POST", "/domains", json!({ "host": HOST })).await.expect(201);
    let advice = "a.example.org points to 127.0.0.2, and nothing answers on port 80";
    eventually(true, async || admin.get("/app/workspace/domains").await.text.contains(advice)).await;
    assert!(server.output().contains(advice) && doctor(&mut install).await.contains(advice));

    // Its links work over HTTP meanwhile, but no password is asked for there.
    for mut link in [json!({ "alias": "open" }), json!({ "alias": "shut", "password": "sesame" })] {
        (link["url"], link["domain"]) = (json!("https://b.example/"), json!(HOST));
        admin.create(link).await.expect(201);
    }
    assert_eq!(server.visitor.with("host", HOST).follow("/open").await, "https://b.example/");
    server
        .visitor
        .with("host", HOST)
        .get("/shut")
        .await
        .expect(503)
        .says("waiting for its HTTPS certificate");

    let next_try = async || admin.read("/domains").await["items"][0]["certificate"]["next_try_at"].take();
    let planned = next_try().await;
    server.kill().await;
    let server = install.serve().await;
    assert_eq!((next_try().await, pebble.orders()), (planned, 2));

    // However often it is asked, a name has three tries an hour.
    for orders in [3, 4, 4] {
        let before = next_try().await;
        admin.form("/app/workspace/domains/a.example.org/certificate", &[]).await.expect(303);
        let is_later =
            async || next_try().await.as_str().unwrap().parse::<Timestamp>().unwrap() > Timestamp::now();
        eventually(true, async || next_try().await != before && is_later().await).await;
        eventually(orders, async || pebble.orders()).await;
        eventually(orders - 2, async || server.output().matches(advice).count()).await;
    }
    eventually(1, async || install.database.count("certificate WHERE failures = 3").await).await;
    assert_eq!(pebble.orders(), 4);
    admin.get("/app/workspace/domains").await.says("waits its turn").says(advice);
}

#[tokio::test]
async fn mending_the_dns_is_noticed_before_the_backoff_ends() {
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (install, _, https) = prepare(&pebble).await;
    pebble.tell_dns("add-a", json!({ "host": MAIN, "addresses": ["127.0.0.2"] })).await;
    let server = install.serve().await;
    eventually(1, async || install.database.count("certificate WHERE addresses = '127.0.0.2'").await).await;
    server.visitor.get("/app/sign-in").await.expect(503).says("pith doctor");
    install.database.execute("UPDATE certificate SET next_at = next_at + 3600000").await;
    pebble.tell_dns("clear-a", json!({ "host": MAIN })).await;
    certificate(&pebble.browser(MAIN, &https)).await;
}

#[tokio::test]
async fn an_acme_server_that_is_down_is_waited_for_and_admins_hear_of_a_failing_renewal() {
    let mail = MailServer::stopped().start().await;
    let pebble = Pebble::stopped().await;
    let (mut install, key, https) = prepare(&pebble).await;
    let server = install.serve().await;
    eventually(true, async || server.output().contains("isn’t answering")).await;
    assert_eq!(server.visitor.follow("/sale").await, "https://a.example/sale");
    assert!(
        doctor(&mut install)
            .await
            .contains("FAULT    go.example.com has no certificate yet. The certificate authority")
    );
    let mut pebble = pebble.start(DAYS_90).await;
    let admin = pebble.browser(MAIN, &https).with_key(&key);
    certificate(&admin).await;

    server.kill().await;
    pebble.stop().await;
    let days_62 = 62 * 86_400_000_i64;
    let older =
        ["next_at", "starts_at", "expires_at"].map(|it| format!("{it} = {it} - {days_62}")).join(", ");
    install.database.execute(&format!("UPDATE certificate SET {older}")).await;
    install.set("PITH_SMTP_URL", mail.url()).set("PITH_MAIL_FROM", "pith@example.com");
    let _server = install.serve().await;
    let letter = mail.collect("admin@example.com", "HTTPS on go.example.com").await;
    assert!(letter.contains("lasts until") && letter.contains("isn’t answering"), "{letter}");
    admin.sign_in("admin", PASSWORD).await.expect(303);
    admin.get("/").await.says("The certificate of go.example.com lasts until");
}

#[tokio::test]
async fn https_outlasts_a_restart_in_an_outage_and_comes_along_in_a_backup() {
    let mut pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (mut install, key, https) = prepare(&pebble).await;
    install.shard_if_possible().await;
    let outage = Outage::possible_for(&mut install).await;
    let mut server = install.set("PITH_BASE_URL", format!("https://{MAIN}/s")).serve().await;
    let visitor = pebble.browser(MAIN, &https);
    let first = certificate(&visitor).await;
    server.has_snapshot(&key).await;
    let backup = install.file("backup", "");
    std::fs::remove_file(&backup).unwrap();
    install.run(&format!("backup {backup}")).await.unwrap();
    server.terminate().await;
    pebble.stop().await;

    outage.begin();
    let server = install.serve().await;
    assert_eq!(visitor.follow("/s/sale").await, "https://a.example/sale");
    let plain = server.visitor.with("host", MAIN).get("/s/app/sign-in").await.expect(308);
    assert_eq!(plain.header("location"), format!("https://{MAIN}/s/app/sign-in"));
    server.kill().await;

    let mut moved = Install::empty().await;
    let https = pebble.serve_with(&mut moved, &free_address());
    moved.run(&format!("restore {backup}")).await.unwrap();
    let _server = moved.serve().await;
    assert_eq!(pebble.browser(MAIN, &https).certificate().await, Some(first));
}

#[tokio::test]
async fn two_nodes_order_once_and_either_answers_the_challenge() {
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let mut first = Install::migrated().await;
    let key = first.populate().await;
    let mut second = first.another_node("second");
    let listens = [free_address(), free_address()];
    let https = [pebble.serve_with(&mut first, &listens[0]), pebble.serve_with(&mut second, &listens[1])];
    // Pebble asks three times, so both are asked.
    let balancer = TcpListener::bind(&pebble.http).await.unwrap();
    tokio::spawn(async move {
        for node in listens.into_iter().cycle() {
            let (mut client, _) = balancer.accept().await.unwrap();
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(node).await?).await
            });
        }
    });
    let _servers = tokio::join!(first.serve(), second.serve());
    let on_both = async |name| {
        [
            certificate(&pebble.browser(name, &https[0])).await,
            certificate(&pebble.browser(name, &https[1])).await,
        ]
    };
    let [one, other] = on_both(MAIN).await;
    assert_eq!(one, other);
    let hosts = ["a.example.org", "b.example.org", "c.example.org"];
    for host in hosts {
        pebble
            .browser(MAIN, &https[1])
            .with_key(&key)
            .api("POST", "/domains", json!({ "host": host }))
            .await
            .expect(201);
    }
    for host in hosts {
        on_both(host).await;
    }
    assert_eq!(pebble.orders(), 4);
}

#[tokio::test]
async fn a_port_that_is_taken_is_named_and_used_once_it_is_free() {
    let pebble = Pebble::stopped().await.start(DAYS_90).await;
    let (mut install, key, https) = prepare(&pebble).await;
    let [plain, secure] = [&pebble.http, &https].map(|address| std::net::TcpListener::bind(address).unwrap());
    let taken =
        |address: &str| format!("can't listen on {address}: port {} is taken", crate::rig::port_of(address));
    for report in [install.run("serve").await.unwrap_err(), doctor(&mut install).await] {
        assert!(report.contains(&taken(&https)) && report.contains(&taken(&pebble.http)), "{report}");
    }

    drop(plain);
    let server = install.serve().await;
    assert_eq!(server.visitor.follow("/sale").await, "https://a.example/sale");
    assert!(server.output().contains(&taken(&https)));
    let behind_a_proxy = server.visitor.with("x-forwarded-proto", "https").with_key(&key);
    behind_a_proxy.sign_in("admin", PASSWORD).await.expect(303);
    behind_a_proxy.api("POST", "/domains", json!({ "host": "a.example.org" })).await.expect(201);
    let problem =
        async || behind_a_proxy.read("/domains").await["items"][0]["certificate"]["problem"].to_string();
    eventually(true, async || problem().await.contains(&taken(&https))).await;
    assert!(doctor(&mut install).await.contains(&taken(&https)));
    drop(secure);
    certificate(&pebble.browser(MAIN, &https)).await;
    eventually("null", problem).await;
}
