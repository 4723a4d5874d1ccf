use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::{Destination, Host, HostError, Schemes};

const MAX_BYTES: usize = 2_000;

/// What a block or an exception covers: a host with its subdomains,
/// and with a path only what lies under that.
///
/// The scheme and the port make no difference. A path goes by whole steps, so `/bad` doesn't cover `/badge`.
/// With parameters, it covers that very path with all of them, in any order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlaceError {
    #[error(transparent)]
    Host(#[from] HostError),
    #[error("A prefix can have at most 2,000 characters, in 32 steps.")]
    TooLong,
}

impl Place {
    const MOST_STEPS: usize = 32;

    pub fn parse(text: &str) -> Result<Self, PlaceError> {
        let host = match Host::parse(text) {
            Err(HostError::HasPath(host)) => host,
            host => return Ok(Self(host?.as_str().into())),
        };
        let text = text.trim().trim_end_matches('*').trim_start_matches("*.").trim_start_matches('.');
        let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
        let address = if has_scheme { text.to_owned() } else { format!("http://{text}") };
        let address = Destination::parse(&address, &Schemes::default()).map_err(|_| HostError::Invalid)?;
        let rest = Self::rest_of(address.as_str()).trim_end_matches(['/', '?', '&', '#']);
        if rest.len() > MAX_BYTES || Self::steps(rest).0.chain(Self::steps(rest).1).count() > Self::MOST_STEPS
        {
            return Err(PlaceError::TooLong);
        }
        // With no step left it covers the host, which must then pass as one.
        Ok(Self(if rest.is_empty() { Host::parse(&host)?.as_str().into() } else { host + rest }))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Text that parses to the same place.
    pub fn as_typed(&self) -> String {
        if self.0.contains(['.', ':']) { self.0.clone() } else { format!("*.{}", self.0) }
    }

    /// The host of a place's text, and what follows it.
    pub fn split(place: &str) -> (&str, &str) {
        place.split_at(place.find('/').unwrap_or(place.len()))
    }

    /// What follows the host and port of a destination's text.
    pub fn rest_of(destination: &str) -> &str {
        let after_scheme = destination.split_once("://").map_or("", |(_, rest)| rest);
        after_scheme.find(['/', '?', '#']).map_or("", |start| &after_scheme[start..])
    }

    /// The path's segments, and then the parameters and fragment. Each is decoded, since a site takes
    /// `/%62ad` and `//bad` for `/bad`.
    pub fn steps(rest: &str) -> (impl Iterator<Item = Cow<'_, [u8]>>, impl Iterator<Item = Cow<'_, [u8]>>) {
        let (path, extras) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
        (pieces(path), pieces(extras))
    }
}

fn pieces(text: &str) -> impl Iterator<Item = Cow<'_, [u8]>> {
    text.split(['/', '?', '&', '#'])
        .filter(|piece| !piece.is_empty())
        .map(|piece| percent_decode_str(piece).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_with_a_path_is_never_its_host() {
        for (text, place) in [
            ("https://A.example:8443/Bad/", "a.example/Bad"),
            ("a.example/bad/*", "a.example/bad"),
            ("a.example/go?to=https://b.example", "a.example/go?to=https://b.example"),
            ("a.example?id=1", "a.example/?id=1"),
            ("http://a.example/#/login", "a.example/#/login"),
            ("https://a.example/", "a.example"),
            ("a.example/*", "a.example"),
        ] {
            assert_eq!(Place::parse(text).unwrap().as_str(), place, "{text}");
        }
        assert!(Place::parse("com//").is_err());
        assert_eq!(Place::parse(&format!("a.example{}", "/x".repeat(33))), Err(PlaceError::TooLong));
    }
}
