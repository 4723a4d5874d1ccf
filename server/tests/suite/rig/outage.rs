use std::fs;
use std::path::PathBuf;

use super::{Install, Line, Proxy, postgres_server};

/// Takes an install's database away while no server runs, and gives it back.
pub struct Outage {
    proxy: Option<Proxy>,
    file: PathBuf,
}

impl Outage {
    pub async fn possible_for(install: &mut Install) -> Self {
        let file = install.database.data_dir().join("pith.db");
        if postgres_server().is_none() {
            return Self { proxy: None, file };
        }
        let proxy = Proxy::before(&install.database.url).await;
        install.set("DATABASE_URL", &proxy.url);
        Self { proxy: Some(proxy), file }
    }

    pub fn begin(&self) {
        match &self.proxy {
            Some(proxy) => proxy.set(Line::Cut),
            None => {
                self.swap("", ".away");
                fs::write(&self.file, [b'x'; 4_096]).unwrap();
            }
        }
    }

    pub fn end(&self) {
        match &self.proxy {
            Some(proxy) => proxy.set(Line::Open),
            None => self.swap(".away", ""),
        }
    }

    /// The log goes first, so that the file is never there without it.
    fn swap(&self, from: &str, to: &str) {
        let name = |suffix: &str, part: &str| format!("{}{suffix}{part}", self.file.display());
        let _ = fs::rename(name(from, "-wal"), name(to, "-wal"));
        fs::rename(name(from, ""), name(to, "")).unwrap();
    }
}
