use std::net::IpAddr;

/// A line of a hosts file is the address that its names are sunk to, and then the names, as far as any `#`.
/// Those that every such file has for the machine itself are left out.
pub(crate) fn names_on_hosts_line(line: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = line.split('#').next()?.split_whitespace().peekable();
    let address_without_zone = words.next()?.split('%').next()?;
    address_without_zone.parse::<IpAddr>().ok().and(words.peek())?;
    Some(words.filter(|name| name.contains('.') && !matches!(*name, "localhost.localdomain" | "0.0.0.0")))
}
