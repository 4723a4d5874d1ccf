use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use url::{ParseError, Url};

use crate::Schemes;

/// The longest name that DNS can look up.
const MAX_HOST_BYTES: usize = 253;

/// Where a link leads: the WHATWG serialisation of what was typed, and so always printable ASCII.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination(Url);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DestinationError {
    #[error("Paste the address that the link should lead to.")]
    Empty,
    #[error("A destination can have at most 16,384 bytes once it is percent-encoded.")]
    TooLong,
    #[error("No site can have a name of more than 253 characters.")]
    HostTooLong,
    #[error("That isn’t a web address. Paste one such as https://example.com/page")]
    NotAnAddress,
    #[error("That address can’t be opened: {0}. Check it for a typing mistake.")]
    Malformed(ParseError),
    #[error("That looks like an email address. Put mailto: in front of it.")]
    BareEmail,
    #[error("{0}: addresses can run code or read files, so they can never be shortened.")]
    Dangerous(String),
    #[error("{0}: addresses aren’t allowed here. The operator can add the scheme to PITH_SCHEMES.")]
    Scheme(String),
    #[error("{0}: looks like a slip. A web address starts with https://")]
    MistypedScheme(String),
    #[error("Only a web address can carry UTM parameters.")]
    UtmOffTheWeb,
}

impl Destination {
    pub const MAX_BYTES: usize = 16_384;

    pub fn parse(text: &str, schemes: &Schemes) -> Result<Self, DestinationError> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        if text.is_empty() {
            return Err(DestinationError::Empty);
        }
        if text.len() > Self::MAX_BYTES {
            return Err(DestinationError::TooLong);
        }
        let url = match Url::parse(text) {
            Ok(url) if schemes.allows(url.scheme()) => url,
            Ok(url) if Schemes::is_dangerous(url.scheme()) => {
                return Err(DestinationError::Dangerous(url.scheme().into()));
            }
            Ok(url) if is_slip_for_web(url.scheme()) && url.as_str().contains(":/") => {
                return Err(DestinationError::MistypedScheme(url.scheme().into()));
            }
            // `a.example:8443/page` parses with `a.example` as its scheme.
            Ok(url) if url.has_host() => return Err(DestinationError::Scheme(url.scheme().into())),
            Ok(url) => assume_https(text).map_err(|_| DestinationError::Scheme(url.scheme().into()))?,
            Err(ParseError::RelativeUrlWithoutBase) => assume_https(text)?,
            Err(error) => return Err(DestinationError::Malformed(error)),
        };
        if !schemes.allows(url.scheme()) {
            Err(DestinationError::Scheme(url.scheme().into()))
        } else if url[url::Position::AfterScheme..].len() <= 1 {
            Err(DestinationError::NotAnAddress)
        } else if url.host_str().is_some_and(|host| host.trim_end_matches('.').len() > MAX_HOST_BYTES) {
            Err(DestinationError::HostTooLong)
        } else if url.as_str().len() > Self::MAX_BYTES {
            Err(DestinationError::TooLong)
        } else {
            Ok(Self(url))
        }
    }

    /// For an address that is fetched, which must be on the web whatever schemes links may have.
    pub fn parse_web(text: &str) -> Option<Self> {
        Self::parse(text, &Schemes::default()).ok().filter(Self::is_web)
    }

    /// A destination that passed `parse` before it was stored, under the schemes of that day.
    pub fn stored(text: &str) -> Result<Self, DestinationError> {
        Url::parse(text).map(Self).map_err(DestinationError::Malformed)
    }

    /// A quick test that text is as [`Self::as_str`] gives it, for where parsing would cost too much.
    pub fn could_be_stored(text: &str) -> bool {
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_lowercase())
                && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        };
        text.len() <= Self::MAX_BYTES
            && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
            && text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
            && !(text.starts_with("http") && text.contains(' '))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn is_web(&self) -> bool {
        matches!(self.0.scheme(), "http" | "https")
    }

    /// The host as block lists spell it: lower case, with no trailing dot.
    pub fn host(&self) -> Option<String> {
        Some(self.0.host_str()?.trim_end_matches('.').to_ascii_lowercase())
    }

    /// The host in its own script, if it is an international name.
    pub fn readable_host(&self) -> Option<String> {
        let ascii = self.0.domain()?;
        Some(crate::host_as_read(ascii)).filter(|readable| !readable.is_ascii())
    }
}

impl Serialize for Destination {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// For what was stored. Input goes through [`Destination::parse`].
impl<'de> Deserialize<'de> for Destination {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::stored(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// `htp`, `htps`, `ttps`, `hhtp` and the like, which have only the letters of `https`.
fn is_slip_for_web(scheme: &str) -> bool {
    !matches!(scheme, "http" | "https") && scheme.len() > 2 && scheme.chars().all(|c| "htps".contains(c))
}

/// Reads text with no scheme as a browser's address bar would, if it clearly starts with a host.
fn assume_https(text: &str) -> Result<Url, DestinationError> {
    let text = text.strip_prefix("//").unwrap_or(text);
    let url = Url::parse(&format!("https://{text}")).map_err(|_| DestinationError::NotAnAddress)?;
    if !url.username().is_empty() {
        return Err(DestinationError::BareEmail);
    }
    let starts_with_host = match url.host() {
        Some(url::Host::Domain(name)) => {
            !text.starts_with(['/', '\\', '.'])
                && (name == "localhost" || name.trim_end_matches('.').contains('.'))
        }
        // `1.5` and `4912` are valid IPv4 addresses, but nobody means them so.
        Some(ip) => text.starts_with(&ip.to_string()),
        None => false,
    };
    starts_with_host.then_some(url).ok_or(DestinationError::NotAnAddress)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Result<Destination, DestinationError> {
        Destination::parse(text, &Schemes::default())
    }

    #[test]
    fn puts_https_before_a_host() {
        for text in ["a.example/page", "a.example:8443/page", "localhost:8080/", "192.0.2.1:81/x", "[::1]/"] {
            assert_eq!(parse(text).unwrap().as_str(), format!("https://{text}"));
        }
        assert_eq!(parse("//a.example/x").unwrap().as_str(), "https://a.example/x");
    }

    #[test]
    fn says_why_it_refuses() {
        use DestinationError::*;
        for (text, why) in [
            (" \n", Empty),
            ("hello world", NotAnAddress),
            ("hello", NotAnAddress),
            ("1.5", NotAnAddress),
            ("/files/a.pdf", NotAnAddress),
            ("/a.pdf", NotAnAddress),
            ("mailto:", NotAnAddress),
            ("team@a.example", BareEmail),
            ("https://", Malformed(ParseError::EmptyHost)),
            (" JaVa\tScRiPt:alert(1)", Dangerous("javascript".into())),
            ("myapp://open/7", Scheme("myapp".into())),
            ("com.example.app://open", Scheme("com.example.app".into())),
            (&format!("https://{}example", "a.".repeat(124)), HostTooLong),
            ("sms:4912", Scheme("sms".into())),
            ("htp:/broken", MistypedScheme("htp".into())),
            ("ttps://a.example", MistypedScheme("ttps".into())),
        ] {
            assert_eq!(parse(text), Err(why), "{text:?}");
        }
    }

    #[test]
    fn the_limit_applies_to_the_encoded_form() {
        let padded = |pad: &str, count| format!("https://a.example/{}", pad.repeat(count));
        assert!(parse(&padded("a", 16_384 - 18)).is_ok());
        assert_eq!(parse(&padded("a", 16_384 - 17)), Err(DestinationError::TooLong));
        assert_eq!(parse(&padded("é", 3_000)), Err(DestinationError::TooLong));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_accepted_fits_a_header(
            text in "(https://a.example/|mailto:|tel:|a.example)[\\PC\\x00-\\x20]{0,30}"
        ) {
            if let Ok(destination) = parse(&text) {
                prop_assert!(destination.as_str().bytes().all(|byte| (b' '..=b'~').contains(&byte)));
            }
        }
    }
}
