//! The operator's own certificate, which is read again when its files change.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;

use super::Certificates;
use super::certificate::{Certificate, CertificateError, read_file};
use crate::tasks::off_thread;

pub struct OwnCertificate {
    /// The chain's, and the key's.
    files: [PathBuf; 2],
    current: ArcSwap<Certificate>,
}

impl OwnCertificate {
    pub fn open(chain: PathBuf, key: PathBuf) -> Result<Self, CertificateError> {
        let files = [chain, key];
        Ok(Self { current: ArcSwap::from_pointee(read(&files)?), files })
    }

    pub(super) fn current(&self) -> Arc<Certificate> {
        self.current.load_full()
    }
}

fn read([chain, key]: &[PathBuf; 2]) -> Result<Certificate, CertificateError> {
    Certificate::parse(&read_file(chain)?, &read_file(key)?)
}

/// While the files are missing, half written or of two different certificates, the last good one serves.
pub(super) async fn watch(certificates: Arc<Certificates>) {
    let Some(own) = &certificates.sources.own else { return };
    let mut last_error = None;
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let files = own.files.clone();
        let found = off_thread(move || read(&files)).await.map_err(|error| error.to_string());
        let error = found.as_ref().err().cloned();
        match found {
            Ok(found) if found.key.cert != own.current().key.cert => {
                tracing::info!(expires = %found.validity.expires_at, "serving the changed certificate");
                own.current.store(Arc::new(found));
            }
            Err(error) if last_error.as_ref() != Some(&error) => {
                tracing::warn!(error, "can't use the changed certificate files; keeping the last");
            }
            _ => {}
        }
        last_error = error;
    }
}
