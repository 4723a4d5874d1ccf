use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

/// Stands before PostgreSQL, and on cue passes nothing on while keeping every connection open.
pub struct Proxy {
    pub url: String,
    frozen: watch::Sender<bool>,
}

impl Proxy {
    pub async fn before(url: &str) -> Self {
        let upstream = url.split(['@', '/']).nth(3).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = url.replace(&upstream, &listener.local_addr().unwrap().to_string());
        let (frozen, state) = watch::channel(false);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&upstream).await.unwrap();
                client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
                let (client, server) = (client.into_split(), server.into_split());
                tokio::spawn(pass(client.0, server.1, state.clone()));
                tokio::spawn(pass(server.0, client.1, state.clone()));
            }
        });
        Self { url, frozen }
    }

    pub fn freeze(&self, frozen: bool) {
        self.frozen.send_replace(frozen);
    }
}

async fn pass(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    mut frozen: watch::Receiver<bool>,
) -> Option<()> {
    let mut buffer = vec![0; 65_536];
    loop {
        let size = from.read(&mut buffer).await.ok().filter(|size| *size > 0)?;
        frozen.wait_for(|frozen| !frozen).await.ok()?;
        to.write_all(&buffer[..size]).await.ok()?;
    }
}
