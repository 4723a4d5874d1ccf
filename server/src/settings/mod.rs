//! Every setting is a flag and a variable.

mod environment;
mod links;
mod machines;
mod sign_in;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::HeaderName;
use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use domain::BaseUrl;
use ipnet::IpNet;
use service::links::Idling;
use service::stats::Dimension;
use service::{Config, Database, GeoFile, Topology};

pub use environment::{blaming_variable, file, load_file, misspelt};
pub use links::Links;
pub use machines::Machines;
pub use sign_in::SignIn;

use crate::{http, logging};

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// The folder of the SQLite file, the click journal and uploads; each server needs its own
    #[arg(long, env = "PITH_DATA_DIR", default_value = "./data", global = true, value_name = "FOLDER")]
    pub data_dir: PathBuf,
    /// postgres://user:password@host/database, for PostgreSQL 13 or later [default: SQLite in the data folder]
    #[arg(long, env = "DATABASE_URL", hide_env_values = true, global = true, value_name = "URL")]
    database_url: Option<String>,
    /// A file that holds the database URL
    #[arg(long, env = "DATABASE_URL_FILE", global = true, value_name = "FILE")]
    database_url_file: Option<PathBuf>,
    /// An empty PostgreSQL database for the statistics [default: they are in the main one]
    #[arg(
        long,
        env = "PITH_ANALYTICS_DATABASE_URL",
        hide_env_values = true,
        global = true,
        value_name = "URL"
    )]
    analytics_database_url: Option<String>,
    /// A file that holds that URL
    #[arg(long, env = "PITH_ANALYTICS_DATABASE_URL_FILE", global = true, value_name = "FILE")]
    analytics_database_url_file: Option<PathBuf>,
    /// The databases are behind a PgBouncer that pools transactions, and keeps no prepared statements
    #[arg(long, env = "PITH_PGBOUNCER", global = true, value_parser = BoolishValueParser::new())]
    pgbouncer: bool,
}

impl Storage {
    pub fn config(&self) -> Result<Config> {
        let url = secret("DATABASE_URL", &self.database_url, &self.database_url_file)?;
        let database =
            url.map(|url| url.parse()).transpose()?.unwrap_or_else(|| Database::in_folder(&self.data_dir));
        const ANALYTICS: &str = "PITH_ANALYTICS_DATABASE_URL";
        let analytics = secret(ANALYTICS, &self.analytics_database_url, &self.analytics_database_url_file)?;
        let analytics = analytics.map(|url| url.parse()).transpose().context(ANALYTICS)?;
        let topology = Topology { is_bounced: self.pgbouncer, analytics, ..Topology::default() };
        topology.check(&database)?;
        Ok(Config { topology, ..Config::new(database, self.data_dir.clone()) })
    }
}

/// A setting that is given, or else is in a file. Blank means none.
fn secret(name: &str, given: &Option<String>, file: &Option<PathBuf>) -> Result<Option<String>> {
    let text = match (given.clone().filter(|text| !text.is_empty()), file) {
        (Some(_), Some(_)) => anyhow::bail!("set {name} or {name}_FILE, not both"),
        (None, Some(file)) => {
            std::fs::read_to_string(file).with_context(|| format!("can't read {}", file.display()))?
        }
        (given, None) => given.unwrap_or_default(),
    };
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}

#[derive(Args)]
pub struct GeoIp {
    /// A MaxMind or DB-IP .mmdb file, for visitors' countries and cities; read again when it changes
    #[arg(long, env = "PITH_GEOIP_FILE", value_name = "FILE")]
    geoip_file: Option<PathBuf>,
}

impl GeoIp {
    pub fn open(&self) -> Result<Option<GeoFile>> {
        let open = |file: &PathBuf| {
            GeoFile::open(file).with_context(|| format!("can't read the GeoIP file {}", file.display()))
        };
        self.geoip_file.as_ref().map(open).transpose()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct Server {
    /// The address and port to listen on
    #[arg(long, env = "PITH_LISTEN", default_value = "127.0.0.1:3000", value_name = "ADDRESS")]
    pub listen: String,
    /// The networks whose X-Forwarded-For is believed, with commas between them
    #[arg(long, env = "PITH_TRUSTED_PROXIES", value_name = "NETWORKS", value_parser = networks)]
    trusted_proxies: Option<Networks>,
    #[command(flatten)]
    geo_ip: GeoIp,
    /// Days that single visits are kept; totals and breakdowns are kept for good
    #[arg(long, env = "PITH_VISIT_DAYS", default_value_t = 90, value_name = "N", value_parser = value_parser!(u32).range(1..=36_500))]
    visit_days: u32,
    /// Days without a click after which a link expires, unless it is pinned or has an alias [default: never]
    #[arg(long, env = "PITH_IDLE_DAYS", value_name = "N", value_parser = value_parser!(u32).range(1..=36_500))]
    idle_days: Option<u32>,
    /// Days after that when the link is deleted, and another may get its code [default: never]
    #[arg(long, env = "PITH_IDLE_REUSE_DAYS", value_name = "N", value_parser = value_parser!(u32).range(1..=36_500))]
    #[arg(requires = "idle_days")]
    idle_reuse_days: Option<u32>,
    /// Hours between checks that each link's destination is still there [default: never]
    #[arg(long, env = "PITH_CHECK_HOURS", value_name = "N", value_parser = value_parser!(u32).range(1..=8_760))]
    pub check_hours: Option<u32>,
    /// The name server that is asked for a domain's proof [default: the system's]
    #[arg(long, env = "PITH_DNS_SERVER", value_name = "ADDRESS", value_parser = name_server)]
    dns_server: Option<SocketAddr>,
    /// The header in which a trusted proxy gives the visitor's country, such as CF-IPCountry
    #[arg(long, env = "PITH_LOCATION_HEADER", value_name = "NAME")]
    location_header: Option<HeaderName>,
    /// The header in which a trusted proxy gives the visitor's city, such as CF-IPCity
    #[arg(long, env = "PITH_CITY_HEADER", value_name = "NAME", requires = "location_header")]
    city_header: Option<HeaderName>,
    /// The private networks that titles, checks, webhooks and block lists may reach, with commas between them
    #[arg(long, env = "PITH_FETCH_ALLOW", value_name = "NETWORKS", value_parser = networks)]
    fetch_allow: Option<Networks>,
    /// Requests a second per API key; 0 turns the limit off
    #[arg(long, env = "PITH_API_RATE", default_value_t = 600, value_name = "N")]
    api_rate: u32,
    /// Memory for cached links, in MiB
    #[arg(long, env = "PITH_CACHE_MB", default_value_t = 256, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    cache_mb: u32,
    /// Disk for clicks that wait to be counted, in MiB; each takes about 250 bytes
    #[arg(long, env = "PITH_JOURNAL_MB", default_value_t = 4096, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    journal_mb: u32,
    /// Seconds that a connection may stay idle, or take to send its headers
    #[arg(long, env = "PITH_IDLE_TIMEOUT", default_value_t = 30, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    idle_timeout: u32,
    /// The least severe messages to log: error, warn, info or debug
    #[arg(long, env = "PITH_LOG", default_value = "info", value_name = "LEVEL")]
    pub log: tracing::Level,
    /// text or json
    #[arg(long, env = "PITH_LOG_FORMAT", default_value = "text", value_name = "FORMAT", ignore_case = true)]
    pub log_format: logging::Format,
}

impl Server {
    pub fn config(&self, storage: &Storage) -> Result<Config> {
        let told = [(&self.location_header, Dimension::Country), (&self.city_header, Dimension::City)];
        Ok(Config {
            geo_file: self.geo_ip.open()?,
            told_places: told.into_iter().filter_map(|(header, by)| header.as_ref().map(|_| by)).collect(),
            dns_server: self.dns_server,
            visit_days: self.visit_days,
            cache_bytes: u64::from(self.cache_mb) << 20,
            journal_bytes: u64::from(self.journal_mb) << 20,
            api_rate: NonZeroU32::new(self.api_rate),
            fetch_allow: self.fetch_allow.clone().unwrap_or_default().0,
            ..storage.config()?
        })
    }

    pub fn idling(&self) -> Idling {
        Idling::new(self.idle_days, self.idle_reuse_days)
    }

    pub fn http(&self) -> http::Options {
        http::Options {
            trusted_proxies: self.trusted_proxies.clone().unwrap_or_default().0,
            location_header: self.location_header.clone(),
            city_header: self.city_header.clone(),
            idle_timeout: Duration::from_secs(self.idle_timeout.into()),
        }
    }
}

/// Where this machine's browser finds a server that listens on `address`.
pub fn local_url(address: SocketAddr) -> Result<BaseUrl> {
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    Ok(format!("http://{host}").parse()?)
}

fn name_server(text: &str) -> Result<SocketAddr> {
    text.parse()
        .or_else(|_| text.parse().map(|ip| SocketAddr::new(ip, 53)))
        .context("give an IP address, with a port unless it is 53")
}

#[derive(Clone, Default)]
struct Networks(Vec<IpNet>);

fn networks(list: &str) -> Result<Networks> {
    let network = |text: &str| {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.ok().with_context(|| format!("{text} isn't an address or a network such as 10.0.0.0/8"))
    };
    list.split([',', ';', ' '])
        .filter(|text| !text.is_empty())
        .map(network)
        .collect::<Result<_>>()
        .map(Networks)
}
