use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

/// Stands before a server, and breaks the way to it on cue.
pub struct Proxy {
    pub url: String,
    state: watch::Sender<Line>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Line {
    Open,
    /// It passes nothing on, and keeps every connection open.
    Frozen,
    /// It closes every connection.
    Cut,
}

impl Proxy {
    pub async fn before(url: &str) -> Self {
        let upstream = host_of(url).to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = url.replace(&upstream, &listener.local_addr().unwrap().to_string());
        let (state, line) = watch::channel(Line::Open);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&upstream).await.unwrap();
                client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
                let client = client.into_split();
                let server = server.into_split();
                let mut line = line.clone();
                let ways = (pass(client.0, server.1, line.clone()), pass(server.0, client.1, line.clone()));
                tokio::spawn(async move {
                    tokio::select! {
                        biased;
                        _ = async { line.wait_for(|line| *line == Line::Cut).await.is_ok() } => {}
                        _ = async { tokio::join!(ways.0, ways.1) } => {}
                    }
                });
            }
        });
        Self { url, state }
    }

    pub fn set(&self, line: Line) {
        self.state.send_replace(line);
    }
}

/// With its port.
pub fn host_of(url: &str) -> &str {
    url.split('/').nth(2).unwrap().rsplit('@').next().unwrap()
}

async fn pass(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    mut line: watch::Receiver<Line>,
) -> Option<()> {
    let mut buffer = vec![0; 65_536];
    loop {
        let size = from.read(&mut buffer).await.ok().filter(|size| *size > 0)?;
        line.wait_for(|line| *line == Line::Open).await.ok()?;
        to.write_all(&buffer[..size]).await.ok()?;
    }
}
