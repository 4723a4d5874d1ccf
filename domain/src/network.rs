use std::net::IpAddr;

/// What stays the same of a subscriber's address: all of it in IPv4, and in IPv6 the /64.
pub fn network_of(ip: IpAddr) -> u128 {
    match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits() | u128::from(u64::MAX),
    }
}
