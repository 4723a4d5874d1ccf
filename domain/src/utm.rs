//! The UTM parameters of a destination, which tell the site's analytics where a visit came from.

use percent_encoding::utf8_percent_encode;
use url::form_urlencoded;

use crate::address::ESCAPED;
use crate::{Destination, DestinationError};

/// For each of [`Utm::NAMES`]: `None` leaves it as it is, and a blank value takes it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Utm(pub [Option<String>; 5]);

impl Utm {
    pub const NAMES: [&str; 5] = ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"];

    pub fn of(destination: &Destination) -> Self {
        let value =
            |name: &str| destination.url().query_pairs().find(|(key, _)| key.eq_ignore_ascii_case(name));
        Self(Self::NAMES.map(|name| value(name).map(|(_, value)| value.into())))
    }

    /// Gives a web address those of these that it has no value for.
    pub fn fill_in(&self, destination: &Destination) -> Result<Destination, DestinationError> {
        let own = Self::of(destination).0;
        let is_lacking = |at: usize| own[at].is_none() && destination.is_web();
        Self(std::array::from_fn(|at| self.0[at].clone().filter(|_| is_lacking(at)))).put_on(destination)
    }

    /// Every other part of the destination stays byte for byte, and so does a value that is already right.
    pub fn put_on(&self, destination: &Destination) -> Result<Destination, DestinationError> {
        let mut url = destination.url().clone();
        let mut pairs: Vec<String> =
            url.query().into_iter().flat_map(|it| it.split('&')).map(String::from).collect();
        for ((name, wanted), held) in Self::NAMES.into_iter().zip(&self.0).zip(Self::of(destination).0) {
            let held = held.unwrap_or_default();
            let Some(wanted) = wanted.as_deref().map(str::trim).filter(|it| *it != held.trim()) else {
                continue;
            };
            if !destination.is_web() {
                return Err(DestinationError::UtmOffTheWeb);
            }
            let is_it = |pair: &String| {
                form_urlencoded::parse(pair.as_bytes()).any(|it| it.0.eq_ignore_ascii_case(name))
            };
            pairs.retain(|pair| !pair.is_empty() && !is_it(pair));
            pairs.extend(
                (!wanted.is_empty()).then(|| format!("{name}={}", utf8_percent_encode(wanted, ESCAPED))),
            );
        }
        url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
        if url.as_str().len() > Destination::MAX_BYTES {
            return Err(DestinationError::TooLong);
        }
        Destination::stored(url.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn touches_only_the_parameters_that_change() {
        for (before, source, campaign, after) in [
            ("?a+b&x=%2B#top", Some("fish & chips"), None, "?a+b&x=%2B&utm_source=fish%20%26%20chips#top"),
            ("?UTM_Source=old&utm_source=older&x", Some("new"), Some(""), "?x&utm_source=new"),
            ("?utm_source=a+b&utm_campaign=c", Some("a b"), Some(" "), "?utm_source=a+b"),
            ("?utm_source=a#/route", Some(""), None, "#/route"),
            ("?", Some(""), Some(""), "?"),
        ] {
            let utm = Utm([source, None, campaign, None, None].map(|it| it.map(String::from)));
            let built = utm.put_on(&Destination::stored(&format!("https://a.example/{before}")).unwrap());
            assert_eq!(built.unwrap().as_str(), format!("https://a.example/{after}"));
        }
    }
}
