use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::{Install, Load};

#[tokio::test]
async fn idle_and_slow_connections_are_closed_and_busy_ones_are_not() {
    let mut install = Install::migrated().await;
    install.populate().await;
    let server = install.set("PITH_IDLE_TIMEOUT", 2).serve().await;
    let busy = Load::start(&server.visitor, 1, |_| "/sale".into());

    // Each sends its opening, then keeps sending its drip, and returns when the server hangs up.
    let until_closed = async |(opening, drip): (&str, &str)| {
        let mut stream = TcpStream::connect(&server.visitor.base["http://".len()..]).await.unwrap();
        stream.write_all(opening.as_bytes()).await.unwrap();
        let mut buffer = [0; 1_024];
        while let Ok(Ok(1..)) | Err(_) =
            tokio::time::timeout(Duration::from_millis(100), stream.read(&mut buffer)).await
        {
            let _ = stream.write_all(drip.as_bytes()).await;
        }
    };
    let lingerers = [("", ""), ("GET /sale HTTP/1.1\r\n\r\n", ""), ("GET /sale HTTP/1.1\r\nSlow: ", "x")];
    tokio::time::timeout(Duration::from_secs(60), join_all(lingerers.map(until_closed))).await.unwrap();
    busy.sees_more(10).await;
    let (sent, redirected) = busy.stop().await;
    assert_eq!(sent, redirected);

    server.visitor.with("cookie", "x".repeat(200_000)).get("/sale").await.expect(431);
}

#[tokio::test]
async fn a_long_answer_arrives_whole_on_a_slow_line() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.set("PITH_IDLE_TIMEOUT", 3).serve().await;
    let links = vec![json!({ "url": "a.example" }); 200];
    server.visitor.with_key(&key).api("POST", "/links/bulk", json!({ "links": links })).await.expect(200);
    // A page of these is several times what the sockets can hold, and takes little work to make.
    install.database.execute(&format!("UPDATE url SET title = '{}'", "x".repeat(100_000))).await;
    let request = format!(
        "GET /api/v1/links?limit=200 HTTP/1.1\r\nAuthorization: Bearer {key}\r\nConnection: close\r\n\r\n"
    );
    let mut stream = TcpStream::connect(&server.visitor.base["http://".len()..]).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();

    let mut answer = Vec::new();
    while (&mut stream).take(64 << 10).read_to_end(&mut answer).await.unwrap() > 0 {
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
    assert_eq!(String::from_utf8(answer).unwrap().matches("short_url").count(), 200);
}

#[tokio::test]
async fn a_flood_of_sign_ins_and_unknown_addresses_is_shed_while_redirects_go_on() {
    let mut install = Install::migrated().await;
    install.populate().await;
    let server = install.set("PITH_TRUSTED_PROXIES", "127.0.0.1").serve().await;
    let load = Load::start(&server.visitor, 4, |_| "/sale".into());
    let sign_in = async |n| {
        server
            .visitor
            .with("x-forwarded-for", format!("192.0.2.{n}"))
            .sign_in(&format!("u{n}"), "guess")
            .await
            .status
    };
    let scan = async |n| server.visitor.get(&format!("/guess{n}")).await.status;

    let flood = async { tokio::join!(join_all((0..200).map(sign_in)), join_all((0..200).map(scan))) };
    let ((sign_ins, scans), ()) = tokio::join!(flood, load.sees_more(1_000));
    assert!(
        sign_ins.iter().all(|status| [401, 429, 503].contains(status)) && sign_ins.contains(&429),
        "{sign_ins:?}"
    );
    assert!(scans.iter().all(|status| [404, 503].contains(status)), "{scans:?}");
    let (sent, redirected) = load.stop().await;
    assert_eq!(sent, redirected);
}
