use std::net::IpAddr;

/// The addresses that one person can easily come by: a /24 in IPv4, and a /48 in IPv6.
pub fn neighbourhood_of(ip: IpAddr) -> u128 {
    network_of(ip) | if ip.is_ipv4() { 0xff } else { u128::MAX >> 48 }
}

/// What stays the same of a subscriber's address: all of it in IPv4, and in IPv6 the /64.
pub fn network_of(ip: IpAddr) -> u128 {
    match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits() | u128::from(u64::MAX),
    }
}
