//! The settings for running on more than one machine.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use service::Config;
use service::storage::shards;

use super::secrets::{filled, secret};

#[derive(Args)]
#[command(next_help_heading = "Many machines")]
pub struct Machines {
    /// Streaming replicas, for cache misses and statistics, with commas between them; the first that is well
    /// is used
    #[arg(long, env = "PITH_REPLICA_URLS", hide_env_values = true, value_name = "URLS")]
    replica_urls: Option<String>,
    /// A file that holds those URLs
    #[arg(long, env = "PITH_REPLICA_URLS_FILE", value_name = "FILE")]
    replica_urls_file: Option<PathBuf>,
    /// A Valkey or Redis that nodes share as a cache: redis://host, or rediss:// for TLS
    #[arg(long, env = "PITH_VALKEY_URL", hide_env_values = true, value_name = "URL")]
    valkey_url: Option<String>,
    /// A file that holds that URL
    #[arg(long, env = "PITH_VALKEY_URL_FILE", value_name = "FILE")]
    valkey_url_file: Option<PathBuf>,
    /// This node's region, whose shards it reads directly
    #[arg(long, env = "PITH_REGION", value_name = "NAME")]
    region: Option<String>,
    /// What the admins' page calls this node [default: its host name and port]
    #[arg(long, env = "PITH_NODE_NAME", value_name = "NAME")]
    node_name: Option<String>,
    /// Seconds that a stopping node goes on serving while /api/ready tells its balancer to stop
    #[arg(long, env = "PITH_STOP_DELAY", default_value_t = 0, value_name = "N")]
    stop_delay: u32,
    /// Seconds that it then spends counting its journal; what is left waits for its next start [default: 5,
    /// or 1 with a socket from systemd, where visitors are waiting]
    #[arg(long, env = "PITH_DRAIN_TIMEOUT", value_name = "N")]
    drain_timeout: Option<u32>,
}

impl Machines {
    pub fn over(&self, mut config: Config, listen: &str) -> Result<Config> {
        let replicas =
            secret("PITH_REPLICA_URLS", &self.replica_urls, &self.replica_urls_file)?.unwrap_or_default();
        let replicas = replicas.split([',', ' ', '\r', '\n']).filter(|url| !url.is_empty());
        let valkey = secret("PITH_VALKEY_URL", &self.valkey_url, &self.valkey_url_file)?;

        let topology = &mut config.topology;
        topology.replicas =
            replicas.map(str::parse).collect::<Result<_, _>>().context("PITH_REPLICA_URLS")?;
        topology.valkey = valkey.map(|url| url.parse()).transpose()?;
        topology.region =
            filled(&self.region).as_deref().map(shards::parse_name).transpose().context("PITH_REGION")?;
        topology.check(&config.database)?;

        let system = rustix::system::uname();
        let port = listen.rsplit(':').next().unwrap_or_default();
        let node_name =
            filled(&self.node_name).unwrap_or(format!("{}:{port}", system.nodename().to_string_lossy()));
        Ok(Config { node_name, ..config })
    }

    pub fn drain_timeout(&self, has_passed_sockets: bool) -> Duration {
        Duration::from_secs(self.drain_timeout.unwrap_or(if has_passed_sockets { 1 } else { 5 }).into())
    }

    pub fn stop_delay(&self) -> Duration {
        Duration::from_secs(self.stop_delay.into())
    }
}
