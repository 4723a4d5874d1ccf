//! Where a visitor is: as a trusted proxy says, or else as the GeoIP file does.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use maxminddb::{MaxMindDbError, geoip2};
use parking_lot::Mutex;

use crate::clicks::Click;

type Reader = maxminddb::Reader<Vec<u8>>;
type Stamp = Option<(SystemTime, u64)>;

/// A MaxMind or DB-IP file, held in memory so that it can be replaced or rewritten at any moment.
pub struct GeoFile {
    path: PathBuf,
    loaded: Mutex<(Stamp, Arc<Reader>)>,
}

impl GeoFile {
    pub fn open(path: &Path) -> Result<Self, MaxMindDbError> {
        let loaded = (stamp(path), Arc::new(Reader::open_readfile(path)?));
        Ok(Self { path: path.to_owned(), loaded: Mutex::new(loaded) })
    }

    /// Reads it again if it has changed. While it is missing or half written, the last good one serves.
    fn current(&self) -> Arc<Reader> {
        let ((seen, reader), now) = (&mut *self.loaded.lock(), stamp(&self.path));
        if std::mem::replace(seen, now) != now {
            match Reader::open_readfile(&self.path) {
                Ok(newer) => *reader = Arc::new(newer),
                Err(error) => tracing::warn!(%error, "can't read the changed GeoIP file; keeping the last"),
            }
        }
        reader.clone()
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

pub(super) struct Places(Option<Arc<Reader>>);

impl Places {
    pub fn new(file: Option<&GeoFile>) -> Self {
        Self(file.map(GeoFile::current))
    }

    /// The country's code, and the city with that code. Either is empty if it isn't known.
    pub fn of(&self, click: &Click) -> (String, String) {
        let (country, city) = match (told(click), self.look_up(click.ip)) {
            (Some(told), Some(found)) if told.1.is_empty() && told.0 == found.0 => found,
            (told, found) => told.or(found).unwrap_or_default(),
        };
        let city = if city.trim().is_empty() { String::new() } else { format!("{}, {country}", city.trim()) };
        (country, city)
    }

    fn look_up(&self, ip: IpAddr) -> Option<(String, String)> {
        /// Decoding only these takes a fraction of the time of a whole record.
        #[derive(Default, serde::Deserialize)]
        #[serde(default)]
        struct Record<'a> {
            #[serde(borrow)]
            country: geoip2::city::Country<'a>,
            city: geoip2::city::City<'a>,
        }
        let Record { country, city } = self.0.as_ref()?.lookup(ip).ok()?.decode().ok()??;
        Some((country.iso_code?.into(), city.names.english.unwrap_or_default().into()))
    }
}

/// Proxies send `XX` or `ZZ` for unknown and `T1` for Tor, and some percent-encode the city.
fn told(click: &Click) -> Option<(String, String)> {
    let country = str::from_utf8(click.country).ok()?.to_ascii_uppercase();
    let is_country = country.len() == 2 && country.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_country && country != "XX" && country != "ZZ")
        .then(|| (country, percent_encoding::percent_decode(click.city).decode_utf8_lossy().into()))
}
