//! Where a visitor is: as a trusted proxy says, or else the GeoIP file, or else the built-in table.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use arc_swap::ArcSwap;
use maxminddb::{LookupResult, MaxMindDbError, PathElement, path};
use parking_lot::Mutex;
use tor_geoip::GeoipDb;

use super::Redirector;

/// When the built-in table was made. `scripts/dependencies.sh` checks it against the crate that holds it.
pub const COUNTRIES_DATE: &str = "2026-09-23";

type Reader = maxminddb::Reader<Vec<u8>>;
type Stamp = Option<(SystemTime, u64)>;

/// A MaxMind, DB-IP or IPinfo file, held in memory so that it can be replaced or rewritten at any moment.
pub struct GeoFile {
    path: PathBuf,
    seen: Mutex<Stamp>,
    reader: ArcSwap<Reader>,
}

impl GeoFile {
    pub fn open(path: &Path) -> Result<Self, GeoFileError> {
        let seen = Mutex::new(stamp(path));
        let reader = ArcSwap::from_pointee(read(path)?);
        Ok(Self { path: path.to_owned(), seen, reader })
    }

    /// Reads it again if it has changed. While it is missing or half written, the last good one serves.
    fn refresh(&self) {
        let mut seen = self.seen.lock();
        let now = stamp(&self.path);
        if std::mem::replace(&mut *seen, now) != now {
            match read(&self.path) {
                Ok(newer) => self.reader.store(Arc::new(newer)),
                Err(error) => tracing::warn!(%error, "can't read the changed GeoIP file; keeping the last"),
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum GeoFileError {
    #[error(transparent)]
    Unreadable(#[from] MaxMindDbError),
    #[error("it names no countries; use a country or a city database")]
    NoCountries,
}

fn read(path: &Path) -> Result<Reader, GeoFileError> {
    let reader = Reader::open_readfile(path)?;
    let mut sample = reader.networks(Default::default())?.take(10_000).flatten();
    let has_countries = sample.any(|found| place_in(&found).is_some());
    if has_countries { Ok(reader) } else { Err(GeoFileError::NoCountries) }
}

/// MaxMind and DB-IP nest each name in a record, and IPinfo and others give it as a plain field.
fn place_in(found: &LookupResult<Vec<u8>>) -> Option<(String, String)> {
    let text = |path: &[PathElement]| found.decode_path::<&str>(path).ok().flatten();
    let countries: [&[PathElement]; 3] =
        [&path!["country", "iso_code"], &path!["country_code"], &path!["country"]];
    let country = countries.into_iter().filter_map(text).find(|code| is_country(code))?;
    let city = text(&path!["city", "names", "en"]).or_else(|| text(&path!["city"]));
    Some((country.to_ascii_uppercase(), city.unwrap_or_default().into()))
}

fn is_country(code: &str) -> bool {
    code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

pub(crate) struct Locator(Option<Arc<Reader>>);

impl Locator {
    /// It may read the file again, so it isn't for the threads that answer visitors.
    pub fn current(redirector: &Redirector) -> Self {
        redirector.geo_file.iter().for_each(GeoFile::refresh);
        Self::at_hand(redirector)
    }

    pub fn at_hand(redirector: &Redirector) -> Self {
        Self(redirector.geo_file.as_ref().map(|file| file.reader.load_full()))
    }

    /// The country's code, and the city with that code. Either is empty if it isn't known.
    pub fn of(&self, ip: IpAddr, told_country: &[u8], told_city: &[u8]) -> (String, String) {
        let (country, city) = match (told(told_country, told_city), self.look_up(ip)) {
            (Some(told), Some(found)) if told.1.is_empty() && told.0 == found.0 => found,
            (told, found) => told.or(found).unwrap_or_default(),
        };
        let city = if city.trim().is_empty() { String::new() } else { format!("{}, {country}", city.trim()) };
        (country, city)
    }

    fn look_up(&self, ip: IpAddr) -> Option<(String, String)> {
        let in_file = || place_in(&self.0.as_ref()?.lookup(ip).ok()?);
        in_file().or_else(|| Some((built_in_country(ip)?.into(), String::new())))
    }
}

/// The table is read where it lies in the binary. A few of its codes are regions, or countries that are no
/// more.
fn built_in_country(ip: IpAddr) -> Option<&'static str> {
    static TABLE: LazyLock<Arc<GeoipDb>> = LazyLock::new(GeoipDb::new_embedded);
    match TABLE.lookup_country_code(ip.to_canonical())?.get() {
        "AB" | "AN" | "AP" | "CS" | "EU" | "NT" | "OS" | "SU" | "ZZ" => None,
        "UK" => Some("GB"),
        code => Some(code),
    }
}

/// Proxies send `XX` or `ZZ` for unknown and `T1` for Tor, and some percent-encode the city.
fn told(country: &[u8], city: &[u8]) -> Option<(String, String)> {
    let country = str::from_utf8(country).ok()?.to_ascii_uppercase();
    (is_country(&country) && country != "XX" && country != "ZZ")
        .then(|| (country, percent_encoding::percent_decode(city).decode_utf8_lossy().into()))
}
