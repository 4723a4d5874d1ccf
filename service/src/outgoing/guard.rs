//! Which addresses are public, after IANA's special-purpose address registries.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;
use url::{Host, Url};

static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let networks = [
        "0.0.0.0/8",        // this network
        "10.0.0.0/8",       // private
        "100.64.0.0/10",    // carrier-grade NAT
        "127.0.0.0/8",      // loopback
        "168.63.129.16/32", // Azure's channel from a machine to its host, which no registry lists
        "169.254.0.0/16",   // link-local, where clouds serve metadata
        "172.16.0.0/12",    // private
        "192.0.0.0/24",     // protocol assignments
        "192.0.2.0/24",     // documentation
        "192.88.99.0/24",   // 6to4 relays
        "192.168.0.0/16",   // private
        "198.18.0.0/15",    // benchmarking
        "198.51.100.0/24",  // documentation
        "203.0.113.0/24",   // documentation
        "224.0.0.0/3",      // multicast, reserved and broadcast
        "::/3",             // with the next two, all but global unicast
        "4000::/2",
        "8000::/1",
        "2001::/23",     // protocol assignments, Teredo among them
        "2001:db8::/32", // documentation
        "2002::/16",     // 6to4, which embeds any IPv4 address
        "3fff::/20",     // documentation
    ];
    networks.iter().map(|network| network.parse().expect("the table is valid")).collect()
});

#[derive(Debug, thiserror::Error)]
#[error("the address isn't public, and PITH_FETCH_ALLOW doesn't list it")]
pub(super) struct Refused;

pub(super) struct Guard {
    pub allowed: Vec<IpNet>,
}

impl Guard {
    pub fn allows(&self, ip: IpAddr) -> bool {
        let ip = unwrap_ipv4(ip);
        self.allowed.iter().any(|network| network.contains(&ip))
            || !NOT_PUBLIC.iter().any(|network| network.contains(&ip))
    }

    /// A host that is an IP address never reaches the resolver, so it is checked here.
    pub fn check_literal(&self, url: &Url) -> Result<(), Refused> {
        let is_allowed = match url.host() {
            Some(Host::Domain(_)) => true,
            Some(Host::Ipv4(ip)) => self.allows(ip.into()),
            Some(Host::Ipv6(ip)) => self.allows(ip.into()),
            None => false,
        };
        is_allowed.then_some(()).ok_or(Refused)
    }
}

/// The IPv4 address that a mapped or NAT64 address reaches.
fn unwrap_ipv4(ip: IpAddr) -> IpAddr {
    match ip {
        IpAddr::V6(ip) if ip.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            Ipv4Addr::from(ip.to_bits() as u32).into()
        }
        _ => ip.to_canonical(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(allowed: &[&str], host: &str) -> bool {
        let guard = Guard { allowed: allowed.iter().map(|network| network.parse().unwrap()).collect() };
        guard.check_literal(&format!("http://{host}/").parse().unwrap()).is_ok()
    }

    #[test]
    fn refuses_what_is_not_public_in_any_spelling() {
        let v4 = "127.0.0.1 127.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.31.255.255 192.168.0.1 169.254.1.1 \
            100.64.0.1 224.0.0.1 255.255.255.255";
        let v6 = "[::1] [::] [::ffff:127.0.0.1] [::10.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::] [fd00::1] \
            [fe80::1] [fec0::1] [ff0e::1] [2001::1]";
        for host in v4.split(' ').chain(v6.split(' ')) {
            assert!(!allows(&[], host), "{host}");
        }
    }

    #[test]
    fn allows_public_addresses_and_listed_networks() {
        for host in [
            "172.32.0.1",
            "100.128.0.1",
            "223.255.255.1",
            "[2a00::1]",
            "[::ffff:172.32.0.1]",
            "[64:ff9b::172.32.0.1]",
        ] {
            assert!(allows(&[], host), "{host}");
        }
        assert!(allows(&["10.1.0.0/16"], "10.1.2.3"));
        assert!(!allows(&["10.1.0.0/16"], "10.2.0.1"));
    }
}
