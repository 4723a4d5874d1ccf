use std::net::{IpAddr, SocketAddr};

use axum::http::{HeaderMap, HeaderName};
use ipnet::IpNet;

use super::state::ServerState;

static FORWARDED_PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");
static FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// The other end of a connection.
#[derive(Clone, Copy)]
pub(super) struct Peer {
    pub ip: IpAddr,
    pub is_https: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub ip: IpAddr,
    pub via_trusted_proxy: bool,
    /// It has come over plain HTTP, and this server has HTTPS for its pages.
    pub needs_https: bool,
}

pub(super) fn identify(state: &ServerState, headers: &HeaderMap, peer: Peer) -> Client {
    let trusted = &state.options.trusted_proxies;
    let via_trusted_proxy = is_in(trusted, peer.ip);
    let is_forwarded = || headers.contains_key(&FORWARDED_FOR);
    if !via_trusted_proxy && is_forwarded() {
        service::runtime::health::saw_untrusted_proxy(&state.pith, peer.ip);
    }
    // Anyone is believed about the scheme, since a lie harms only the liar. Doubting a proxy would make a
    // loop.
    let came_by_https = || match headers.get(&FORWARDED_PROTO) {
        Some(scheme) => scheme == "https",
        None => via_trusted_proxy && is_forwarded(),
    };
    Client {
        ip: if via_trusted_proxy { nearest_untrusted(trusted, headers, peer.ip) } else { peer.ip },
        via_trusted_proxy,
        needs_https: state.tls.is_some() && !peer.is_https && state.base_url.is_https() && !came_by_https(),
    }
}

/// Each proxy appends the peer that it saw, so the list can be believed from its end, as far as the
/// first hop that isn't ours. Whatever lies before that, the visitor wrote.
fn nearest_untrusted(trusted: &[IpNet], headers: &HeaderMap, peer: IpAddr) -> IpAddr {
    let hops = headers
        .get_all(&FORWARDED_FOR)
        .iter()
        .rev()
        .flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let mut nearest = peer;
    for hop in hops.map_while(parse_hop) {
        nearest = hop;
        if !is_in(trusted, hop) {
            break;
        }
    }
    nearest
}

/// Some proxies add the port.
pub(super) fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let ip = hop
        .trim_matches(['[', ']'])
        .parse()
        .or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip()));
    Some(IpAddr::to_canonical(&ip.ok()?))
}

pub(super) fn is_in(networks: &[IpNet], ip: IpAddr) -> bool {
    networks.iter().any(|network| network.contains(&ip))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_visitor_is_the_nearest_hop_that_is_not_ours() {
        for (lines, visitor) in [
            (&["192.0.2.9, 192.0.2.1, 10.0.0.2"][..], "192.0.2.1"),
            (&["192.0.2.9", "192.0.2.1:4711", "10.0.0.2"], "192.0.2.1"),
            (&["näive, [2001:db8::1]:80"], "2001:db8::1"),
            (&["::ffff:192.0.2.1"], "192.0.2.1"),
            (&["192.0.2.9, unknown, 10.0.0.2"], "10.0.0.2"),
            (&[], "10.0.0.1"),
        ] {
            let headers = lines
                .iter()
                .map(|line| (FORWARDED_FOR.clone(), line.as_bytes().try_into().unwrap()))
                .collect();
            let found = nearest_untrusted(&["10.0.0.0/8".parse().unwrap()], &headers, [10, 0, 0, 1].into());
            assert_eq!(found.to_string(), visitor, "{lines:?}");
        }
    }
}
