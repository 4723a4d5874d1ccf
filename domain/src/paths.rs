//! Passing on to a destination what a visitor adds after a link's address.
//!
//! The visitor's text is decoded, checked and encoded again, so it can only ever be the text of some
//! segments, of a parameter or of the fragment.

use std::borrow::Cow;
use std::ops::Range;

use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::{AsciiSet, percent_decode_str, utf8_percent_encode};

use crate::Destination;
use crate::address::ESCAPED;

const IN_A_SEGMENT: &AsciiSet = &ESCAPED
    .remove(b'!')
    .remove(b'$')
    .remove(b'&')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b'+')
    .remove(b',')
    .remove(b';')
    .remove(b'=')
    .remove(b':')
    .remove(b'@');
/// Between segments, since a segment may hold a slash but no control character.
const SEPARATOR: char = '\n';
/// How many times over a server on the way is taken to decode a path.
const MOST_DECODINGS: usize = 4;

/// What a visitor has added after an address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AddedPath(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("A path can’t have “.” or “..” between its slashes, or a character that can’t be seen.")]
    Unsafe,
    #[error("A path can have at most 4,096 bytes.")]
    TooLong,
    #[error("A visitor mustn’t choose the site, so {{1}} and {{path}} can stand only after its name.")]
    InHost,
    #[error("Only an address with a host, such as https://example.com/, can be given a path.")]
    NoHost,
}

#[derive(Clone, Copy, PartialEq)]
enum Placeholder {
    /// Counted from 0.
    Segment(usize),
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Path,
    Query,
    Fragment,
}

impl AddedPath {
    pub const MAX_BYTES: usize = 4_096;

    /// From a request's path, after the address and its slash.
    pub fn parse(encoded: &str) -> Result<Self, PathError> {
        if encoded.len() > Self::MAX_BYTES {
            return Err(PathError::TooLong);
        }
        let mut path = String::with_capacity(encoded.len());
        for (place, segment) in encoded.trim_start_matches('/').split('/').enumerate() {
            let segment = percent_decode_str(segment).decode_utf8().map_err(|_| PathError::Unsafe)?;
            if could_climb(&segment, MOST_DECODINGS) {
                return Err(PathError::Unsafe);
            }
            path.extend((place > 0).then_some(SEPARATOR));
            path.push_str(&segment);
        }
        Ok(Self(path))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fills the destination's placeholders, or with none adds to its path. The path ends before the first
    /// of its segments that there is nothing to fill with. An address with no host stays as it is.
    pub fn onto<'a>(&self, destination: &'a str) -> Cow<'a, str> {
        let Some((origin, parts)) = split(destination) else { return destination.into() };
        let has_placeholders = placeholders(destination).next().is_some();
        let mut address = String::with_capacity(destination.len() + self.0.len() + 1);
        address.push_str(origin);
        for (part, text) in parts {
            if has_placeholders {
                self.fill(&mut address, part, text);
                continue;
            }
            address.push_str(text);
            if part == Part::Path && !self.is_empty() {
                address.extend((!text.ends_with('/')).then_some('/'));
                write(&mut address, part, &self.0);
            }
        }
        address.into()
    }

    fn fill(&self, address: &mut String, part: Part, text: &str) {
        let mut done = 0;
        for (place, placeholder) in placeholders_in(part, text) {
            address.push_str(&text[done..place.start]);
            let value = match placeholder {
                Placeholder::Segment(number) => self.0.split(SEPARATOR).nth(number).unwrap_or_default(),
                Placeholder::Whole => &self.0,
            };
            if value.is_empty() && part == Part::Path {
                return address.truncate(address.rfind('/').map_or(0, |slash| slash + 1));
            }
            write(address, part, value);
            done = place.end;
        }
        address.push_str(&text[done..]);
    }
}

/// Whether any server could read a step upwards in it: after decoding it again, with a backslash for a slash,
/// with look-alike dots, or without the parameters and blanks that some ignore.
fn could_climb(segment: &str, decodings: usize) -> bool {
    if segment.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'.' | b'%')) {
        return false;
    }
    let plain = ComposingNormalizerBorrowed::new_nfkc().normalize(segment);
    let is_step =
        |piece: &str| matches!(piece.split([';', '?', '#']).next().map(str::trim), Some("." | ".."));
    if plain.contains(char::is_control) || plain.split(['/', '\\']).any(is_step) {
        return true;
    }
    let decoded = percent_decode_str(&plain).decode_utf8_lossy();
    decoded != plain && (decodings == 0 || could_climb(&decoded, decodings - 1))
}

fn write(address: &mut String, part: Part, segments: &str) {
    let escaped = if part == Part::Path { IN_A_SEGMENT } else { ESCAPED };
    for (place, segment) in segments.split(SEPARATOR).enumerate() {
        address.extend((place > 0).then_some(if part == Part::Query { "%2F" } else { "/" }));
        address.extend(utf8_percent_encode(segment, escaped));
    }
}

/// The scheme and authority, and the rest with the `?` and the `#` that start its parts.
fn split(destination: &str) -> Option<(&str, [(Part, &str); 3])> {
    let (scheme, rest) = destination.split_once(':')?;
    let authority = rest.strip_prefix("//")?;
    let end = scheme.len() + 3 + authority.find(['/', '?', '#']).unwrap_or(authority.len());
    let (origin, rest) = destination.split_at(end);
    let (rest, fragment) = crate::split_fragment(rest);
    let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
    Some((origin, [(Part::Path, path), (Part::Query, query), (Part::Fragment, fragment)]))
}

/// A stored destination has its braces percent-encoded in the path, and as they were typed after it.
fn placeholders_in(part: Part, text: &str) -> impl Iterator<Item = (Range<usize>, Placeholder)> {
    let (open, close) = if part == Part::Path { ("%7B", "%7D") } else { ("{", "}") };
    let starts = text.match_indices(if part == Part::Path { '%' } else { '{' });
    starts.filter_map(move |(start, _)| {
        let inside = text[start..].strip_prefix(open)?;
        let (length, placeholder) = match inside.as_bytes() {
            [digit @ b'1'..=b'9', ..] => (1, Placeholder::Segment(usize::from(digit - b'1'))),
            [b'p', b'a', b't', b'h', ..] => (4, Placeholder::Whole),
            _ => return None,
        };
        let end = start + open.len() + length + close.len();
        inside[length..].starts_with(close).then_some((start..end, placeholder))
    })
}

fn placeholders(destination: &str) -> impl Iterator<Item = Placeholder> {
    let parts = split(destination).into_iter().flat_map(|(_, parts)| parts);
    parts.flat_map(|(part, text)| placeholders_in(part, text)).map(|(_, placeholder)| placeholder)
}

/// The highest of a destination's `{1}` to `{9}`, or 0.
pub fn segments_wanted(destination: &str) -> usize {
    let number = |it| if let Placeholder::Segment(place) = it { place + 1 } else { 0 };
    placeholders(destination).map(number).max().unwrap_or(0)
}

/// A destination with the braces of its placeholders as people type them. It parses to the same.
pub fn as_typed(destination: &str) -> String {
    let Some((origin, [(_, path), (_, query), (_, fragment)])) = split(destination) else {
        return destination.into();
    };
    let mut typed = path.to_owned();
    for (place, _) in Vec::from_iter(placeholders_in(Part::Path, path)).into_iter().rev() {
        typed.replace_range(place.clone(), &format!("{{{}}}", &path[place.start + 3..place.end - 3]));
    }
    [origin, &typed, query, fragment].concat()
}

/// For each destination of a link that forwards paths.
pub fn check(destination: &Destination) -> Result<(), PathError> {
    let (origin, _) = split(destination.as_str()).ok_or(PathError::NoHost)?;
    let has_any =
        [Part::Path, Part::Query].into_iter().any(|part| placeholders_in(part, origin).next().is_some());
    if has_any { Err(PathError::InHost) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use url::Url;

    use super::*;

    fn stored(typed: &str) -> Destination {
        Destination::parse(typed, &"http,https,mailto,myapp".parse().unwrap()).unwrap()
    }

    fn forward(destination: &str, added: &str) -> Result<String, PathError> {
        Ok(AddedPath::parse(added)?.onto(stored(destination).as_str()).into())
    }

    #[test]
    fn adds_to_the_path_or_fills_each_placeholder_for_its_place() {
        for (destination, added, expected) in [
            ("/wiki?a=1#top", "Team/Plans/", "/wiki/Team/Plans/?a=1#top"),
            ("/wiki/", "C++/a%2Fb/%3F%23%25 é", "/wiki/C++/a%2Fb/%3F%23%25%20%C3%A9"),
            ("/", "//evil.example", "/evil.example"),
            ("/wiki", "", "/wiki"),
            ("/browse/OPS-{1}?from=go", "12/more", "/browse/OPS-12?from=go"),
            ("/browse/OPS-{1}?from=go", "", "/browse/?from=go"),
            ("/{1}/issues/{2}/view", "pith", "/pith/issues/"),
            ("/find?q={path}&in={2}", "a&b=c/d+e", "/find?q=a%26b%3Dc%2Fd%2Be&in=d%2Be"),
            ("/find?q={path}", "", "/find?q="),
            ("/#/doc/{path}", "a/b%23", "/#/doc/a/b%23"),
            ("/{2}/{1}", "%7B2%7D/b", "/b/%7B2%7D"),
            ("/{0}?a={10}&b=%7B1%7D", "x", "/%7B0%7D/x?a={10}&b=%7B1%7D"),
        ] {
            let found = forward(&format!("https://a.example{destination}"), added);
            assert_eq!(found.unwrap(), format!("https://a.example{expected}"));
        }
        assert_eq!(forward("myapp://open", "7").unwrap(), "myapp://open/7");
        assert_eq!(forward("mailto:a@a.example", "x").unwrap(), "mailto:a@a.example");
    }

    #[test]
    fn refuses_every_spelling_of_a_step_upwards_but_no_ordinary_dot() {
        for added in [
            "..",
            "a/./b",
            "%2e%2E",
            "%252e%252e",
            "..%2fa",
            "a%5c..",
            "..;/a",
            "..%20",
            "．．",
            "%0d%0a",
            "%c0%ae",
        ] {
            assert_eq!(AddedPath::parse(added), Err(PathError::Unsafe), "{added}");
        }
        for added in ["a..b", "main...next", ".gitignore", "v1.2/notes.md", "100%25"] {
            assert!(AddedPath::parse(added).is_ok(), "{added}");
        }
    }

    #[test]
    fn a_placeholder_stands_only_after_the_host() {
        for typed in
            ["https://{1}.a.example/", "https://a.example{path}/", "https://{1}@a.example/", "myapp://{1}/"]
        {
            assert_eq!(check(&stored(typed)), Err(PathError::InHost), "{typed}");
        }
        assert_eq!(check(&stored("mailto:a@a.example")), Err(PathError::NoHost));
        let typed = "https://a.example/{1}-{path}/%7Bx%7D?q={2}";
        assert_eq!((check(&stored(typed)), as_typed(stored(typed).as_str())), (Ok(()), typed.into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4_000, ..crate::seeded() })]

        #[test]
        fn a_visitor_can_not_leave_the_destinations_site_or_folder(
            tail in prop::sample::select(vec!["", "/", "/{1}", "/{1}{2}/x", "/{path}", "?q={1}#{path}"]),
            added in r"(\.|\.\.|/|\\|%2[eEfF5]|%5[cC]|%252[ef]|%255c|%0[09ad]|%3[fb]|%23|[;:@ a．／]|%){0,8}",
        ) {
            let destination = format!("https://a.example/in/here{tail}");
            let Ok(address) = forward(&destination, &added) else { return Ok(()) };
            prop_assert!(address.bytes().all(|byte| byte.is_ascii_graphic()));
            let url = Url::parse(&address).unwrap();
            prop_assert_eq!(url.query_pairs().count(), usize::from(tail.contains('?')));
            // As a browser reads it, and then servers that each decode its path again.
            let mut path = url.path().to_owned();
            for _ in 0..3 {
                let read = Url::parse(&format!("{}{path}", url.origin().ascii_serialization())).unwrap();
                prop_assert!(read.as_str().starts_with("https://a.example/in/here"), "{address}");
                path = percent_decode_str(&path).decode_utf8_lossy().into();
            }
        }
    }
}
