use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufStream};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use super::client::BROWSER;
use super::{Client, eventually};

/// Connections that each visit one address over and over, until told to stop or the server dies.
pub struct Load {
    counts: Arc<Counts>,
    connections: JoinSet<()>,
}

#[derive(Default)]
struct Counts {
    sent: AtomicU64,
    redirected: AtomicU64,
    stop: AtomicBool,
    is_gentle: AtomicBool,
}

impl Load {
    pub fn start(visitor: &Client, connections: usize, path: impl Fn(usize) -> String) -> Self {
        let counts = Arc::<Counts>::default();
        let address = visitor.base["http://".len()..].to_owned();
        let tasks = (0..connections).map(|n| {
            let visits = visit(address.clone(), path(n), counts.clone());
            async { drop(visits.await) }
        });
        Self { connections: tasks.collect(), counts }
    }

    /// For a test that takes long, and would otherwise spend most of it counting.
    pub fn gently(visitor: &Client, path: &'static str) -> Self {
        let load = Self::start(visitor, 4, |_| path.into());
        load.counts.is_gentle.store(true, SeqCst);
        load
    }

    /// Proves that redirects are being answered now.
    pub async fn sees_more(&self, redirects: u64) {
        let goal = self.counts.redirected.load(SeqCst) + redirects;
        eventually(goal, async || self.counts.redirected.load(SeqCst).min(goal)).await;
    }

    /// The requests that were sent, and those that were answered. Every answer was a redirect.
    pub async fn stop(self) -> (u64, u64) {
        self.counts.stop.store(true, SeqCst);
        self.connections.join_all().await;
        (self.counts.sent.load(SeqCst), self.counts.redirected.load(SeqCst))
    }
}

async fn visit(address: String, path: String, counts: Arc<Counts>) -> std::io::Result<()> {
    let mut stream = BufStream::new(TcpStream::connect(address).await?);
    let request = format!("GET {path} HTTP/1.1\r\nHost: go.example\r\nUser-Agent: {BROWSER}\r\n\r\n");
    while !counts.stop.load(SeqCst) {
        counts.sent.fetch_add(1, SeqCst);
        stream.write_all(request.as_bytes()).await?;
        stream.flush().await?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        assert!(head.starts_with("HTTP/1.1 302"), "{head}");
        counts.redirected.fetch_add(1, SeqCst);
        if counts.is_gentle.load(SeqCst) {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    }
    Ok(())
}
