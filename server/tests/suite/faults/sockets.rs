//! Restarts on a socket that stays open.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufStream};
use tokio::net::TcpStream;

use crate::rig::{BROWSER, Client, Install, counted, eventually, free_address};

/// Visits until told to stop, and never tries anything twice. Like a browser, it keeps its connection unless
/// either side has said that it closes.
async fn visit(address: String, keeps_alive: bool, visits: Arc<AtomicU64>, stop: Arc<AtomicBool>) {
    let closing = if keeps_alive { "" } else { "Connection: close\r\n" };
    let request = format!("GET /sale HTTP/1.1\r\nHost: go.example\r\nUser-Agent: {BROWSER}\r\n{closing}\r\n");
    while !stop.load(SeqCst) {
        let mut stream = BufStream::new(TcpStream::connect(&address).await.unwrap());
        let mut head = String::new();
        while !head.contains("connection: close") && !stop.load(SeqCst) {
            stream.write_all(request.as_bytes()).await.unwrap();
            stream.flush().await.unwrap();
            head.clear();
            while !head.ends_with("\r\n\r\n") {
                assert_ne!(stream.read_line(&mut head).await.unwrap(), 0, "it hung up");
            }
            assert!(head.starts_with("HTTP/1.1 302"), "{head}");
            visits.fetch_add(1, SeqCst);
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn restarts_under_load_fail_no_visit_and_lose_no_click() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    install.unset("PITH_LISTEN");
    let address = free_address();
    let pid_file = install.file("pid", "");
    // As systemd does, this holds the socket and starts one server after another.
    let again = r#"while :; do sh -c 'echo $$ >"$0"; LISTEN_PID=$$ exec "$@"' "$0" "$@"; done"#;
    let mut wrapper = vec!["systemd-socket-activate".into(), format!("--listen={address}")];
    wrapper.extend(install.variables().map(|name| format!("--setenv={name}")));
    wrapper.extend(["sh", "-c", again, &pid_file].map(String::from));
    let mut command = install.command(&wrapper);
    let quiet = std::process::Stdio::null;
    let holder = command.arg("serve").process_group(0).stdout(quiet()).stderr(quiet()).spawn().unwrap();
    let _group = Group(Pid::from_raw(holder.id().unwrap() as i32).unwrap());
    eventually(true, async || TcpStream::connect(&address).await.is_ok()).await;
    let admin = Client::new(&format!("http://{address}")).with_key(&key).with("connection", "close");
    eventually(200, async || admin.get("/api/ready").await.status).await;
    eventually(1.0, async || crate::rig::metric(&admin, "pith_snapshot_whole").await).await;

    let visits = Arc::new(AtomicU64::new(0));
    let stop = Arc::new(AtomicBool::new(false));
    let visitors = (0..12).map(|n| visit(address.clone(), n % 3 > 0, visits.clone(), stop.clone()));
    let visitors = tokio::task::JoinSet::from_iter(visitors);
    let server = || std::fs::read_to_string(&pid_file).unwrap().trim().parse().ok().and_then(Pid::from_raw);
    for _ in 0..3 {
        let old = server();
        kill_process(old.unwrap(), Signal::TERM).unwrap();
        eventually(true, async || server().is_some() && server() != old).await;
        let goal = visits.load(SeqCst) + 200;
        eventually(true, async || visits.load(SeqCst) > goal).await;
    }
    stop.store(true, SeqCst);
    visitors.join_all().await;
    assert_eq!(counted(&install, [&admin]).await, visits.load(SeqCst));
}

#[test]
fn the_packages_socket_follows_the_settings_file() {
    let generator = crate::rig::in_checkout("deploy/debian/socket-generator");
    for (settings, listens_on) in [
        ("PITH_LISTEN=127.0.0.1:3000\nPITH_LISTEN='0.0.0.0:80'\n", Some("0.0.0.0:80")),
        ("export PITH_LISTEN=\"[::1]:3001\" # here\r\n", Some("[::1]:3001")),
        ("PITH_LISTEN=localhost:8080", Some("127.0.0.1:8080")),
        ("#PITH_LISTEN=10.0.0.1:80", None),
        ("PITH_DOMAIN=go.example.com", Some("80\nListenStream=443")),
        (
            "PITH_DOMAIN=go.example.com\nPITH_LISTEN=10.0.0.1:80\nPITH_HTTPS_LISTEN=10.0.0.1:443",
            Some("10.0.0.1:80\nListenStream=10.0.0.1:443"),
        ),
        ("PITH_TLS_CERT_FILE=/etc/pith/cert.pem", Some("127.0.0.1:3000\nListenStream=443")),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("pith.env");
        std::fs::write(&file, settings).unwrap();
        let mut command = std::process::Command::new(&generator);
        assert!(command.arg(folder.path()).env("PITH_CONFIG", file).status().unwrap().success());
        let written = std::fs::read_to_string(folder.path().join("pith.socket.d/listen.conf")).ok();
        assert_eq!(written, listens_on.map(|on| format!("[Socket]\nListenStream=\nListenStream={on}\n")));
    }
}
