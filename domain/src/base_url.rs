use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Destination, address};

/// The scheme and host that short links start with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct BaseUrl(Url);

#[derive(Debug, thiserror::Error)]
#[error("give a scheme and a host with no path, such as https://go.example.com")]
pub struct BaseUrlError;

impl BaseUrl {
    /// Without a trailing slash, as an `Origin` header has it.
    pub fn as_str(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    /// The host and port, as people read a short link.
    pub fn authority(&self) -> &str {
        &self.0[url::Position::BeforeHost..url::Position::AfterPort]
    }

    /// As block lists spell a host.
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_end_matches('.')
    }

    /// The same scheme and port under another name.
    pub fn at(&self, host: &str) -> Self {
        let mut url = self.0.clone();
        url.set_host(Some(host)).map_or_else(|_| self.clone(), |()| Self(url))
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Whether only this machine can follow our links.
    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.0)
    }

    pub fn short_url(&self, spelling: &str) -> String {
        format!("{self}/{}", address::to_path(spelling))
    }

    /// The spelling that a destination asks us for, if it is one of our own short links.
    pub fn address_in(&self, destination: &Destination) -> Option<String> {
        let ours = &self.0;
        let theirs = destination.url();
        let same_host = ours.host_str().map(|host| host.trim_end_matches('.'))
            == destination.host().as_deref()
            || (is_loopback(ours) && is_loopback(theirs));
        // Default ports count as equal, since the other scheme usually redirects to ours.
        let same_port =
            ours.port() == theirs.port() || ours.port_or_known_default() == theirs.port_or_known_default();
        let is_ours = destination.is_web() && same_host && same_port && !address::is_own_route(theirs.path());
        is_ours.then(|| address::from_path(theirs.path()).unwrap_or_default().into_owned())
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(url::Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        Some(url::Host::Ipv6(ip)) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        None => false,
    }
}

impl FromStr for BaseUrl {
    type Err = BaseUrlError;

    fn from_str(text: &str) -> Result<Self, BaseUrlError> {
        let url = Url::parse(text).map_err(|_| BaseUrlError)?;
        let is_bare_origin = url.origin().ascii_serialization() + "/" == url.as_str();
        (is_bare_origin && matches!(url.scheme(), "http" | "https")).then_some(Self(url)).ok_or(BaseUrlError)
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = BaseUrlError;

    fn try_from(text: String) -> Result<Self, BaseUrlError> {
        text.parse()
    }
}

impl From<BaseUrl> for String {
    fn from(base: BaseUrl) -> Self {
        base.as_str().to_owned()
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schemes;

    fn address_in(base: &str, destination: &str) -> Option<String> {
        base.parse::<BaseUrl>()
            .unwrap()
            .address_in(&Destination::parse(destination, &Schemes::default()).unwrap())
    }

    #[test]
    fn is_an_origin_and_nothing_more() {
        assert_eq!("HTTPS://Go.Example/".parse::<BaseUrl>().unwrap().as_str(), "https://go.example");
        for text in
            ["go.example", "https://go.example/s", "https://u@go.example", "https://go.example?x", "ftp://x"]
        {
            assert!(text.parse::<BaseUrl>().is_err(), "{text}");
        }
    }

    #[test]
    fn knows_its_own_links_however_they_are_spelled() {
        for link in ["https://go.example/x", "http://GO.example./x?y", "go.example:443/%78"] {
            assert_eq!(address_in("https://go.example", link).as_deref(), Some("x"), "{link}");
        }
        assert!(address_in("http://127.0.0.1:3000", "http://localhost:3000/x").is_some());
        for other in ["https://go.example:8443/x", "https://www.go.example/x", "https://go.example/api/docs"]
        {
            assert_eq!(address_in("https://go.example", other), None, "{other}");
        }
    }
}
