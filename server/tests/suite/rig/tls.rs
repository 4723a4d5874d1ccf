//! A certificate authority of one test's own, and a certificate from it for `localhost`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::Site;

pub struct Authority(TempDir);

impl Authority {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for arguments in [
            "-subj /CN=Test -keyout authority.key -out authority.pem",
            "-subj /CN=localhost -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \
             -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
        ] {
            let all =
                format!("req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 {arguments}");
            let output = Command::new("openssl").args(all.split(' ')).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        Self(folder)
    }

    /// `authority.pem`, `server.pem` or `server.key`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn root(&self) -> Vec<u8> {
        std::fs::read(self.file("authority.pem")).unwrap()
    }

    /// Serves a site over HTTPS too, and gives that address.
    pub async fn front(&self, site: &Site) -> String {
        let chain = vec![CertificateDer::from_pem_file(self.file("server.pem")).unwrap()];
        let key = PrivateKeyDer::from_pem_file(self.file("server.key")).unwrap();
        #[expect(deprecated, reason = "it has the provider that every `Client` installs")]
        let config =
            rustls::ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).unwrap();
        let acceptor = TlsAcceptor::from(Arc::new(config));
        let upstream = ("127.0.0.1", site.port);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("https://localhost:{}", listener.local_addr().unwrap().port());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let handshake = acceptor.accept(client);
                tokio::spawn(async move {
                    tokio::io::copy_bidirectional(
                        &mut handshake.await?,
                        &mut TcpStream::connect(upstream).await?,
                    )
                    .await
                });
            }
        });
        address
    }
}
