//! Notices when the address that a visitor is taken to have is really a proxy's.

use std::net::IpAddr;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use ipnet::IpNet;
use service::runtime::health;

use super::client_ip::{is_in, parse_hop};
use super::state::ServerState;

/// From <https://www.cloudflare.com/ips/>. `deploy/Caddyfile` has them too.
const CLOUDFLARE: &str = "103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 \
    108.162.192.0/18 131.0.72.0/22 141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 \
    188.114.96.0/20 190.93.240.0/20 197.234.240.0/22 198.41.128.0/17 2400:cb00::/32 2405:8100::/32 \
    2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32";
/// Any visitor can give one sign, so it takes this many visits in a row.
const CONVINCING: u32 = 20;

pub fn cloudflare() -> &'static [IpNet] {
    static NETWORKS: LazyLock<Vec<IpNet>> =
        LazyLock::new(|| CLOUDFLARE.split(' ').flat_map(str::parse).collect());
    &NETWORKS
}

/// `told` is the address in a header such as `CF-Connecting-IP`, if the visit had one.
pub(super) fn notice(state: &ServerState, ip: IpAddr, told: Option<&[u8]>) {
    let is_contradicted = told.and_then(parse_hop).is_some_and(|told| told != ip);
    let is_cloudflare = is_in(cloudflare(), ip);
    // A proxy on this machine that adds no header at all. Nobody else comes from there to a public name.
    let is_local = ip.is_loopback() && !state.base_url.is_loopback();
    if !(is_contradicted || is_cloudflare || is_local) {
        state.proxy_signs.store(0, Relaxed);
    } else if (is_contradicted && is_cloudflare) || state.proxy_signs.fetch_add(1, Relaxed) >= CONVINCING {
        state.proxy_signs.store(0, Relaxed);
        health::saw_hidden_visitors(&state.pith, health::Proxy { ip, is_cloudflare });
    }
}
