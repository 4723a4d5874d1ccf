use crate::{Destination, Schemes};

/// A domain name or IP address as a block list holds it: ASCII, lower case, with no trailing dot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HostError {
    #[error("That isn’t a domain. Type one such as example.com")]
    Invalid,
    #[error("Leave out the path, and type only {0}")]
    HasPath(String),
    #[error("That would cover every site that ends in .{0}. If you mean to, type *.{0}")]
    TopLevel(String),
}

impl Host {
    /// Takes a domain as people write one: bare, as `*.example.com`, or as the address of its front page.
    pub fn parse(text: &str) -> Result<Self, HostError> {
        let name = text.trim().trim_start_matches("*.").trim_start_matches('.');
        let address = if name.contains("://") { name.to_owned() } else { format!("http://{name}") };
        let destination =
            Destination::parse(&address, &Schemes::default()).map_err(|_| HostError::Invalid)?;
        let is_name = |host: &String| {
            host.split('.').all(|label| !label.is_empty() && !label.contains(['*', ',', ';']))
        };
        let host = destination.host().filter(|host| is_name(host) && destination.url().username().is_empty());
        let host = host.ok_or(HostError::Invalid)?;
        if &destination.url()[url::Position::BeforePath..] != "/" {
            Err(HostError::HasPath(host))
        } else if !host.contains(['.', ':']) && host != "localhost" && name == text.trim() {
            // The slip `example,com` mustn't stop every link to `.com`.
            Err(HostError::TopLevel(host))
        } else {
            Ok(Self(host))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it is a name that DNS can hold a record for.
    pub fn is_name(&self) -> bool {
        self.0.contains('.') && matches!(url::Host::parse(&self.0), Ok(url::Host::Domain(_)))
    }

    /// Every name whose block would cover `host`: itself, then each parent, by whole labels.
    pub fn covering(host: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(host), |name| name.split_once('.').map(|(_, parent)| parent))
    }
}

/// An international name as it reads. Any other is itself.
pub fn host_as_read(host: &str) -> String {
    let (readable, valid) = idna::domain_to_unicode(host);
    if valid.is_ok() && !readable.is_ascii() { readable } else { host.to_owned() }
}

/// The same, and beside it the spelling that is really used, if that differs.
pub fn readable_host(host: &str) -> String {
    let readable = host_as_read(host);
    if readable == host { readable } else { format!("{readable} ({host})") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_domain_as_people_write_it() {
        for text in
            ["t.example", " T.EXAMPLE. ", "*.t.example", ".t.example", "https://t.example/", "t.example:8080"]
        {
            assert_eq!(Host::parse(text).unwrap().as_str(), "t.example", "{text}");
        }
        assert_eq!(Host::parse("münchen.example").unwrap().as_str(), "xn--mnchen-3ya.example");
        assert_eq!(Host::parse("t.example/page"), Err(HostError::HasPath("t.example".into())));
        assert_eq!(Host::parse("com"), Err(HostError::TopLevel("com".into())));
        assert_eq!(Host::parse("*.zip").unwrap().as_str(), "zip");
        for text in ["", "two words", "a..example", "*", "me@t.example"] {
            assert_eq!(Host::parse(text), Err(HostError::Invalid), "{text}");
        }
    }

    #[test]
    fn parents_go_by_whole_labels() {
        assert_eq!(
            Host::covering("x.reddit.example").collect::<Vec<_>>(),
            ["x.reddit.example", "reddit.example", "example"]
        );
    }
}
