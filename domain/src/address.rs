//! An address is what follows the slash in a short link: a generated code or an alias.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// Paths that are Pith's own, without their leading slash.
const OWN_FILES: [&str; 3] = ["robots.txt", "favicon.ico", "yourls-api.php"];
const OWN_FOLDERS: [&str; 4] = ["app/", "api/", "rest/", ".well-known/"];

/// What a sentence leaves stuck to the end of a link. Only an imported alias can end in one of these.
const TRAILING: &[char] = &[
    '/', '.', ',', ';', ':', '!', '?', ')', ']', '}', '>', '\'', '"', '`', '*', '~', '&', '|', '\\', '…',
    '’', '”', '»', '›', '。', '，', '、', '！', '？', '；', '：', '）', '」', '』', '】', '،', '؟', '।',
    '\u{200b}',
];

/// All but the characters that mean nothing special anywhere in a URL.
pub(crate) const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'+').remove(b'&').remove(b'/');

/// Whether a request path belongs to Pith. Every other path is an address.
pub fn is_own_route(path: &str) -> bool {
    let path = path.strip_prefix('/').unwrap_or(path);
    path.is_empty() || OWN_FILES.contains(&path) || OWN_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// The spelling that a request path asks for, unless it is text that no address could be.
pub fn from_path(path: &str) -> Option<Cow<'_, str>> {
    let spelling = percent_decode_str(path.strip_prefix('/')?).decode_utf8().ok()?;
    (!spelling.contains('\0')).then_some(spelling)
}

/// A spelling as an ASCII path. None starts with a slash.
pub fn to_path(spelling: &str) -> String {
    utf8_percent_encode(spelling, ESCAPED_IN_PATH).to_string()
}

/// The addresses that a spelling lies under, longest first: `a/b` and `a` for `a/b/c`.
pub fn parents(spelling: &str) -> impl Iterator<Item = &str> {
    spelling.rmatch_indices('/').map(|(slash, _)| &spelling[..slash]).filter(|parent| !parent.is_empty())
}

/// The form in which spellings that a person would call the same are equal: case-folded and composed.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Keyboards and chat apps add and drop the selectors that ask for an emoji in colour or in outline.
    let plain = text.replace(['\u{fe0e}', '\u{fe0f}'], "");
    let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(&plain);
    compose(&caseless::default_case_fold_str(&decomposed)).into_owned()
}

/// Folded text as someone would type it who has no key for its accents.
pub fn without_accents(folded: &str) -> String {
    let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(folded);
    let mut plain = String::with_capacity(folded.len());
    for letter in decomposed.chars() {
        match letter {
            '\u{300}'..='\u{36f}' => {}
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            _ => plain.push(letter),
        }
    }
    compose(&plain).into_owned()
}

/// Unicode's NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// The spelling without the punctuation of the sentence that it was cut from.
pub fn trim(spelling: &str) -> &str {
    spelling.trim_end_matches(|c: char| c.is_whitespace() || TRAILING.contains(&c))
}

/// What a visit has in common with every address that it could reach.
pub fn family(spelling: &str) -> String {
    let mut family = fold(spelling);
    family.truncate(trim(&family).len());
    family
}

/// The shard key: the value of the last character as a base62 digit, or 62 for any other character.
pub fn shard(spelling: &str) -> u8 {
    let last = spelling.bytes().last();
    crate::code::DIGITS.iter().position(|digit| Some(*digit) == last).map_or(62, |value| value as u8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spellings_that_look_the_same_fold_alike() {
        for (a, b) in
            [("Sale", "sALE"), ("Straße", "STRASSE"), ("é", "E\u{301}"), ("❤\u{fe0f}", "❤"), ("Σ", "ς")]
        {
            assert_eq!(fold(a), fold(b));
        }
        assert_ne!(fold("é"), fold("e"));
    }

    #[test]
    fn pith_owns_its_folders_but_not_their_names() {
        for path in ["/", "/app/", "/api/v1/links", "/robots.txt", "/.well-known/x", "/rest/health"] {
            assert!(is_own_route(path), "{path}");
        }
        for path in ["/app", "/apple", "/api", "/robots", "/App/"] {
            assert!(!is_own_route(path), "{path}");
        }
    }

    #[test]
    fn the_shard_is_the_last_digit() {
        assert_eq!(["x0", "xa", "xZ", "x-", "봄"].map(shard), [0, 10, 61, 62, 62]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_spelling_survives_the_trip_through_a_path(spelling in "\\PC{1,20}") {
            let path = format!("/{}", to_path(&spelling));
            prop_assert_eq!(from_path(&path).unwrap(), spelling);
        }

        #[test]
        fn every_step_of_resolving_stays_in_the_family(asked in "\\PC{0,12}[.,)/ ]{0,3}") {
            for step in [fold(&asked), trim(&asked).to_owned(), fold(trim(&asked))] {
                prop_assert_eq!(family(&step), family(&asked));
            }
        }
    }
}
