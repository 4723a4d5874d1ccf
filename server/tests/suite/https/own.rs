//! The operator's own certificate, HTTP/2, and the limits on both.

use rustls::crypto::ring;
use std::fs;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::rig::{Authority, Client, Install, PASSWORD, eventually, free_address, port_of};

struct Site {
    install: Install,
    authority: Authority,
    address: String,
    base: String,
}

impl Site {
    async fn new() -> Self {
        let (mut install, authority, address) = (Install::migrated().await, Authority::new(), free_address());
        install.populate().await;
        install.set("PITH_HTTPS_LISTEN", &address);
        install.set("PITH_TLS_CERT_FILE", authority.file("server.pem").display());
        install.set("PITH_TLS_KEY_FILE", authority.file("server.key").display());
        let base = format!("https://localhost:{}", port_of(&address));
        install.set("PITH_BASE_URL", &base);
        Self { install, authority, address, base }
    }

    fn browser(&self, authority: &Authority) -> Client {
        Client::new("").by_name(&self.base, &self.address, &authority.root())
    }

    async fn http2(&self) -> TlsStream<TcpStream> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(&self.authority.root()).unwrap()).unwrap();
        #[expect(deprecated, reason = "it is the provider that the product uses")]
        let mut provider = ring::default_provider();
        // As a browser does, it sends a key only for the first.
        provider.kx_groups =
            vec![ring::kx_group::X25519, ring::kx_group::SECP256R1, ring::kx_group::SECP384R1];
        let builder = rustls::ClientConfig::builder_with_provider(Arc::new(provider));
        let mut config = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.alpn_protocols = vec![b"h2".into()];
        let stream = TcpStream::connect(&self.address).await.unwrap();
        TlsConnector::from(Arc::new(config)).connect("localhost".try_into().unwrap(), stream).await.unwrap()
    }
}

#[tokio::test]
async fn its_files_are_read_again_once_they_are_a_pair() {
    let site = Site::new().await;
    let server = site.install.serve().await;
    assert_eq!(site.browser(&site.authority).follow("/sale").await, "https://a.example/sale");
    let (old, newer) = (site.browser(&site.authority), Authority::new());
    fs::copy(newer.file("server.pem"), site.authority.file("server.pem")).unwrap();
    eventually(true, async || server.output().contains("the key isn't that of the first certificate")).await;
    assert!(old.certificate().await.is_some());
    assert!(site.install.run("serve").await.unwrap_err().contains("PITH_TLS_KEY_FILE: the key isn't"));
    fs::copy(newer.file("server.key"), site.authority.file("server.key")).unwrap();
    eventually(true, async || site.browser(&newer).certificate().await.is_some()).await;
    assert_eq!(site.install.database.count("certificate").await, 0);
}

#[tokio::test]
async fn links_pages_and_forms_work_over_http2() {
    let site = Site::new().await;
    let _server = site.install.serve().await;
    let admin = site.browser(&site.authority);
    admin.sign_in("admin", PASSWORD).await.expect(303);
    let session = admin.cookie.lock().unwrap().clone().unwrap();
    let stream = site.http2().await;
    assert_eq!(
        stream.get_ref().1.handshake_kind(),
        Some(rustls::HandshakeKind::Full),
        "it asked for another key"
    );
    let handshake = hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(stream));
    let (mut sender, connection) = handshake.await.unwrap();
    tokio::spawn(connection);
    let mut send = async |method: &str, path: &str, form: &'static str| {
        let request = Request::builder().method(method).uri(format!("{}{path}", site.base));
        let request =
            request.header("cookie", "other=1").header("cookie", &session).header("origin", &site.base);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        sender.send_request(request.body(Body::from(form)).unwrap()).await.unwrap()
    };
    assert_eq!(send("POST", "/app/links", "url=https://b.example/&alias=two").await.status(), 303);
    assert_eq!(send("GET", "/two", "").await.headers()["location"], "https://b.example/");
    // curl and browsers refuse an answer that says its length twice.
    assert_eq!(send("GET", "/api/health", "").await.headers().get_all("content-length").iter().count(), 1);
    let page = to_bytes(Body::new(send("GET", "/", "").await.into_body()), usize::MAX).await.unwrap();
    assert!(String::from_utf8_lossy(&page).contains("b.example"));
}

#[tokio::test]
async fn a_stalled_handshake_and_a_connection_that_only_pings_are_closed() {
    let mut site = Site::new().await;
    let _server = site.install.set("PITH_IDLE_TIMEOUT", 2).serve().await;
    let mut stalled = TcpStream::connect(&site.address).await.unwrap();
    stalled.write_all(b"\x16\x03\x01").await.unwrap();

    let (mut reading, mut writing) = tokio::io::split(site.http2().await);
    writing.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").await.unwrap();
    tokio::spawn(async move {
        while writing.write_all(b"\0\0\x08\x06\0\0\0\0\0a ping..").await.is_ok() {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    });
    let mut frames = Vec::new();
    let both = async { tokio::join!(reading.read_to_end(&mut frames), stalled.read_u8()) };
    let (_, byte) = tokio::time::timeout(std::time::Duration::from_mins(1), both).await.unwrap();
    assert!(byte.is_err());
    // Its first frame has its settings, of which the third is the most streams at once.
    assert!(frames[9..9 + usize::from(frames[2])].chunks(6).any(|setting| setting == [0, 3, 0, 0, 0, 100]));
}

#[tokio::test]
async fn a_socket_that_is_passed_for_the_https_port_speaks_https() {
    let mut site = Site::new().await;
    let plain = free_address();
    site.install.set("PITH_LISTEN", &plain);
    let mut wrapper = vec![
        "systemd-socket-activate".into(),
        format!("--listen={}", site.address),
        format!("--listen={plain}"),
    ];
    wrapper.extend(site.install.variables().map(|name| format!("--setenv={name}")));
    let quiet = std::process::Stdio::null;
    let _server =
        site.install.command(&wrapper).arg("serve").stdout(quiet()).stderr(quiet()).spawn().unwrap();
    eventually(true, async || site.browser(&site.authority).certificate().await.is_some()).await;
    eventually(302, async || Client::new(&format!("http://{plain}")).get("/sale").await.status).await;
}

#[tokio::test]
async fn settings_that_can_not_work_say_what_is_missing() {
    for (name, value, advice) in [
        ("PITH_DOMAIN", "192.0.2.1", "one name with no path"),
        ("PITH_DOMAIN", "a.example,b.example", "one name with no path"),
        ("PITH_HTTPS_LISTEN", "127.0.0.1:0", "needs a certificate"),
        ("PITH_TLS_CERT_FILE", "cert.pem", "tls-key-file"),
    ] {
        let refusal = Install::empty().await.set(name, value).run("serve").await.unwrap_err();
        assert!(refusal.contains(advice), "{refusal}");
    }
}
