//! Looking names up. Each is given a final dot, which keeps the machine's search domains off it.

use std::collections::BTreeSet;
use std::time::Duration;

use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::{Resolver, TokioResolver};

use super::Domains;

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(10);

/// A new one each time remembers no earlier answer.
pub(super) fn resolver(domains: &Domains) -> Result<TokioResolver, NetError> {
    let mut builder = match domains.dns_server {
        None => Resolver::builder_tokio()?,
        Some(address) => {
            let mut server = NameServerConfig::udp_and_tcp(address.ip());
            server.connections.iter_mut().for_each(|connection| connection.port = address.port());
            Resolver::builder_with_config(
                ResolverConfig::from_name_servers(vec![server]),
                TokioRuntimeProvider::default(),
            )
        }
    };
    builder.options_mut().ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
    builder.build()
}

/// Where a name points, as a list for people to read. With `None`, it couldn't be looked up.
pub(crate) async fn addresses(domains: &Domains, host: &str) -> Option<String> {
    let resolver = resolver(domains).ok()?;
    let found =
        match tokio::time::timeout(TIME_LIMIT / 2, resolver.lookup_ip(format!("{host}."))).await.ok()? {
            Ok(found) => BTreeSet::from_iter(found.iter()),
            Err(error) if error.is_no_records_found() => BTreeSet::new(),
            Err(_) => return None,
        };
    Some(Vec::from_iter(found.iter().take(8).map(ToString::to_string)).join(", "))
}
