use std::net::{IpAddr, SocketAddr};

use axum::http::{HeaderMap, HeaderName};
use ipnet::IpNet;

use super::state::ServerState;

static FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub ip: IpAddr,
    pub via_trusted_proxy: bool,
}

pub(super) fn identify(state: &ServerState, headers: &HeaderMap, peer: IpAddr) -> Client {
    let trusted = &state.options.trusted_proxies;
    if is_in(trusted, peer) {
        return Client { ip: nearest_untrusted(trusted, headers, peer), via_trusted_proxy: true };
    }
    if headers.contains_key(&FORWARDED_FOR) {
        service::runtime::health::saw_untrusted_proxy(&state.pith, peer);
    }
    Client { ip: peer, via_trusted_proxy: false }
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
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let ip = hop
        .trim_matches(['[', ']'])
        .parse()
        .or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip()));
    Some(IpAddr::to_canonical(&ip.ok()?))
}

fn is_in(networks: &[IpNet], ip: IpAddr) -> bool {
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
