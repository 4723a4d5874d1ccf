use std::fmt;

use icu_properties::props::{
    DefaultIgnorableCodePoint, EmojiComponent, ExtendedPictographic, GeneralCategory,
};
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::address;

const PUNCTUATION: [char; 7] = ['-', '_', '.', '~', '+', '&', '/'];
/// At an edge these would read as a relative path, a preview or the end of a sentence.
const INNER_ONLY: [char; 5] = ['.', '~', '+', '&', '/'];

/// An address that a person chose, composed (NFC) but otherwise as typed, or one that was imported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AliasError {
    #[error("Type an alias.")]
    Empty,
    #[error("An alias can have at most {} characters.", Alias::MAX_CHARS)]
    TooLong,
    #[error("An alias can’t contain spaces. Use - or _ between words.")]
    Space,
    #[error("An alias can’t contain “{0}”. Use letters, digits, emoji and - _ . ~ + & /")]
    Character(char),
    #[error("An alias can’t contain the invisible character U+{0:04X}. Type it again instead of pasting it.")]
    Invisible(u32),
    #[error("An alias can’t start or end with “{0}”.")]
    Edge(char),
    #[error("Pith itself answers at that address. Choose another alias.")]
    OwnRoute,
    #[error("An imported address can have at most {} characters.", Alias::MAX_IMPORTED_CHARS)]
    TooLongToImport,
    #[error("A browser would drop the “.” or “..” from that address.")]
    DotSegment,
    #[error("An alias needs something between its slashes.")]
    EmptyPart,
}

impl Alias {
    pub const MAX_CHARS: usize = 128;
    const MAX_IMPORTED_CHARS: usize = 255;

    pub fn parse(text: &str) -> Result<Self, AliasError> {
        // Composing joins at most four characters into one, so longer text needn't be looked at.
        if text.trim().chars().nth(4 * Self::MAX_CHARS).is_some() {
            return Err(AliasError::TooLong);
        }
        let alias = address::compose(text.trim()).into_owned();
        let (Some(first), Some(last)) = (alias.chars().next(), alias.chars().last()) else {
            return Err(AliasError::Empty);
        };
        if alias.chars().count() > Self::MAX_CHARS {
            return Err(AliasError::TooLong);
        }
        let mut previous = None;
        for c in alias.chars() {
            check_character(previous.replace(c), c)?;
        }
        if let Some(edge) = [first, last].into_iter().find(|c| INNER_ONLY.contains(c)) {
            return Err(AliasError::Edge(edge));
        }
        if alias.contains("//") {
            return Err(AliasError::EmptyPart);
        }
        if alias.split('/').any(|part| matches!(part, "." | "..")) {
            return Err(AliasError::DotSegment);
        }
        if address::is_own_route(&alias.to_ascii_lowercase()) {
            return Err(AliasError::OwnRoute);
        }
        Ok(Self(alias))
    }

    /// An address from another shortener, as it was spelled. Only one that could never be visited is refused.
    pub fn imported(text: &str) -> Result<Self, AliasError> {
        let spelling = text.trim_start_matches(|c: char| c == '/' || c.is_whitespace()).trim_end();
        if spelling.is_empty() {
            Err(AliasError::Empty)
        } else if spelling.chars().nth(Self::MAX_IMPORTED_CHARS).is_some() {
            Err(AliasError::TooLongToImport)
        } else if let Some(control) = spelling.chars().find(|c| c.is_control()) {
            Err(AliasError::Invisible(control.into()))
        } else if spelling.split('/').any(|segment| matches!(segment, "." | "..")) {
            Err(AliasError::DotSegment)
        } else if address::is_own_route(spelling) || spelling.ends_with('+') {
            Err(AliasError::OwnRoute)
        } else {
            Ok(Self(spelling.into()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn fold(&self) -> String {
        address::fold(&self.0)
    }
}

impl fmt::Display for Alias {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn check_character(previous: Option<char>, c: char) -> Result<(), AliasError> {
    if c.is_whitespace() {
        Err(AliasError::Space)
    } else if c.is_control() || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) {
        let shapes_previous = previous.is_some_and(|previous| match c {
            // The joiners shape emoji, and letters in Persian and Indic scripts.
            '\u{200c}' | '\u{200d}' => !previous.is_ascii(),
            // Emoji presentation (of keycap digits too), and the tags that spell a region's flag.
            '\u{fe0e}' | '\u{fe0f}' | '\u{e0020}'..='\u{e007f}' => {
                is_emoji(previous) || previous.is_ascii_digit()
            }
            _ => false,
        });
        shapes_previous.then_some(()).ok_or(AliasError::Invisible(c.into()))
    } else if c.is_alphanumeric()
        || PUNCTUATION.contains(&c)
        || is_emoji(c)
        || (is_mark(c) && previous.is_some())
    {
        Ok(())
    } else {
        Err(AliasError::Character(c))
    }
}

fn is_emoji(c: char) -> bool {
    // Unicode counts `#` and `*` as parts of emoji.
    !c.is_ascii()
        && (CodePointSetData::new::<ExtendedPictographic>().contains(c)
            || CodePointSetData::new::<EmojiComponent>().contains(c))
}

pub(crate) fn is_mark(c: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    matches!(category, GeneralCategory::NonspacingMark | GeneralCategory::SpacingMark)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn takes_any_script_and_emoji() {
        let longest = "봄".repeat(128);
        for text in [
            "R&D",
            "spring/sale",
            "apple/api",
            "a+b",
            "v1.2",
            "봄세일",
            "हिन्दी",
            "می\u{200c}روم",
            "👩🏽‍🚀",
            "🇸🇪",
            "1️⃣",
            "❤️",
            "_x-",
            &longest,
        ] {
            assert_eq!(Alias::parse(text).unwrap().as_str(), text);
        }
        assert_eq!(Alias::parse(" cafe\u{301}\n").unwrap().as_str(), "café");
    }

    #[test]
    fn says_why_it_refuses() {
        use AliasError::*;
        for (text, why) in [
            (" ", Empty),
            ("a?b", Character('?')),
            ("a#b", Character('#')),
            ("/a", Edge('/')),
            ("a/", Edge('/')),
            ("a//b", EmptyPart),
            ("a/../b", DotSegment),
            ("API/v2", OwnRoute),
            ("100%", Character('%')),
            ("a b", Space),
            (".", Edge('.')),
            ("..", Edge('.')),
            ("sale+", Edge('+')),
            ("~me", Edge('~')),
            ("Robots.txt", OwnRoute),
            ("a\0", Invisible(0)),
            ("pay\u{200d}pal", Invisible(0x200d)),
            ("a\u{202e}b", Invisible(0x202e)),
            ("\u{3164}", Invisible(0x3164)),
            (&"a".repeat(129), TooLong),
        ] {
            assert_eq!(Alias::parse(text), Err(why), "{text:?}");
        }
    }

    #[test]
    fn an_imported_address_keeps_any_spelling_that_can_be_visited() {
        for text in ["docs/2024/", "two words", "100%", "sale.", "cafe\u{301}", "app"] {
            assert_eq!(Alias::imported(text).unwrap().as_str(), text);
        }
        for text in ["app/x", "/api/v1", "robots.txt", "c++", "a/../b", "a\tb", "/", &"a".repeat(256)] {
            assert!(Alias::imported(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_alias_is_mistaken_for_a_route_or_the_end_of_a_sentence(text in "\\PC{1,3}") {
            if let Ok(alias) = Alias::parse(&text) {
                prop_assert_eq!(address::trim(alias.as_str()), alias.as_str());
                prop_assert!(!address::is_own_route(alias.as_str()));
            }
        }
    }
}
