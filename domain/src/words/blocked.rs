use std::collections::HashMap;

use super::likeness;
use crate::alias::is_mark;

/// Blocked words, indexed so that a check costs the same however long the list is.
#[derive(Debug, Default)]
pub struct BlockedWords {
    as_words: Index,
    anywhere: Index,
    in_codes: Index,
}

impl BlockedWords {
    /// Blocks a word in generated codes and aliases: in the latter as a word of its own, or `anywhere`.
    pub fn insert(&mut self, word: &str, anywhere: bool) {
        let index = if anywhere { &mut self.anywhere } else { &mut self.as_words };
        // A phrase is also blocked when it is run together.
        for spelling in [word.to_owned(), word.replace(is_separator, "")] {
            index.insert(alias_key(&likeness::of(&spelling)), word);
        }
        self.insert_for_codes(word);
    }

    /// Keeps a word out of generated codes, while people stay free to choose it.
    pub fn insert_for_codes(&mut self, word: &str) {
        self.in_codes.insert(code_key(word), word);
    }

    /// The blocked word in an alias, which is split at punctuation, digits and changes of case.
    pub fn in_alias(&self, alias: &str) -> Option<&str> {
        let edges = word_edges(alias);
        let as_word = edges.iter().enumerate().find_map(|(at, &start)| {
            let runs = edges[at + 1..].iter().map(|&end| likeness::readings(&alias[start..end]));
            runs.take_while(|[plain, ..]| plain.len() <= self.as_words.longest)
                .flatten()
                .find_map(|reading| self.as_words.get(&alias_key(&reading)))
        });
        as_word.or_else(|| {
            likeness::readings(alias).iter().find_map(|reading| self.anywhere.within(&alias_key(reading)))
        })
    }

    /// The blocked word anywhere in a generated code, in any case or with digits for letters.
    pub fn in_code(&self, code: &str) -> Option<&str> {
        self.in_codes.within(&code_key(code))
    }
}

#[derive(Debug, Default)]
struct Index {
    words: HashMap<String, String>,
    longest: usize,
}

impl Index {
    fn insert(&mut self, key: String, word: &str) {
        if !key.is_empty() {
            self.longest = self.longest.max(key.len());
            self.words.insert(key, word.to_owned());
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.words.get(key).map(String::as_str)
    }

    fn within(&self, text: &str) -> Option<&str> {
        let spans =
            (0..text.len()).flat_map(|start| (1..=self.longest).map(move |length| start..start + length));
        spans.filter_map(|span| text.get(span)).find_map(|part| self.get(part))
    }
}

fn is_separator(c: char) -> bool {
    c.is_ascii_punctuation()
}

fn alias_key(likeness: &str) -> String {
    likeness.replace(is_separator, "-")
}

/// Gives each digit, and each letter that it can stand for, one spelling.
fn code_key(text: &str) -> String {
    let letters = text.chars().filter(|c| !is_separator(*c)).map(|c| match c.to_ascii_lowercase() {
        digit @ '0'..='9' => char::from(b"oizeasgtbg"[usize::from(digit as u8 - b'0')]),
        'l' => 'i',
        letter => letter,
    });
    letters.collect()
}

/// The byte offsets at which a word of the alias can begin or end.
fn word_edges(alias: &str) -> Vec<usize> {
    let chars: Vec<_> = alias.char_indices().filter(|(_, c)| !is_mark(*c)).collect();
    let inner = (1..chars.len()).filter(|&at| {
        let before = chars[at - 1].1;
        let here = chars[at].1;
        let starts_capitalised_word = chars.get(at + 1).is_some_and(|(_, next)| next.is_lowercase());
        !(before.is_alphabetic() && here.is_alphabetic())
            || (here.is_uppercase() && (!before.is_uppercase() || starts_capitalised_word))
    });
    [0].into_iter().chain(inner.map(|at| chars[at].0)).chain([alias.len()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list() -> BlockedWords {
        let mut words = BlockedWords::default();
        for word in ["scam", "ass", "free-money", "lol"] {
            words.insert(word, false);
        }
        words.insert("casino", true);
        words
    }

    #[test]
    fn finds_a_word_of_an_alias() {
        for alias in [
            "scam", "SCAM", "ScAm", "big-scam", "bigScam", "BIGScam", "scam2024", "x.scam_y", "ѕсаm",
            "🎉scam",
        ] {
            assert_eq!(list().in_alias(alias), Some("scam"), "{alias}");
        }
        for alias in ["free_money", "getFreeMoney", "freemoney"] {
            assert_eq!(list().in_alias(alias), Some("free-money"), "{alias}");
        }
    }

    #[test]
    fn lets_a_word_inside_another_pass_unless_it_is_marked_anywhere() {
        for alias in ["scampi", "classic", "ClassAssignment", "as-s", "money"] {
            assert_eq!(list().in_alias(alias), None, "{alias}");
        }
        assert_eq!(list().in_alias("bestcаsinos"), Some("casino"));
    }

    #[test]
    fn finds_a_word_anywhere_in_a_code() {
        for (code, word) in [("xxSCAM", "scam"), ("x5c4Mx", "scam"), ("q455qq", "ass"), ("x101xx", "lol")] {
            assert_eq!(list().in_code(code), Some(word), "{code}");
        }
        assert_eq!(list().in_code("scxam1"), None);
    }
}
