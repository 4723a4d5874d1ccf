use super::likeness;
use crate::{Alias, address, title};

/// A word on an admin's list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WordError {
    #[error("Type a word.")]
    Empty,
    #[error("A word can have at most {} characters.", Alias::MAX_CHARS)]
    TooLong,
    #[error("No alias or code could match that word. {0}")]
    Unmatchable(crate::AliasError),
}

impl Word {
    /// A phrase becomes the alias that it would be: `Black Friday` is `black-friday`.
    pub fn parse(text: &str) -> Result<Self, WordError> {
        let word = title::one_line(text).trim_matches(['/', '"', '\'']).replace(' ', "-");
        match Alias::parse(&word) {
            Ok(alias) => Ok(Self(address::compose(&alias.as_str().to_lowercase()).into_owned())),
            Err(crate::AliasError::Empty) => Err(WordError::Empty),
            Err(crate::AliasError::TooLong) => Err(WordError::TooLong),
            Err(error) => Err(WordError::Unmatchable(error)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What one of an alias's [`readings`](super::readings) must equal to be this word.
    pub fn likeness(word: &str) -> String {
        likeness::of(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_word_as_people_paste_it() {
        for text in ["black-friday", " Black  Friday ", "/black-friday", "\"BLACK-FRIDAY\""] {
            assert_eq!(Word::parse(text).unwrap().as_str(), "black-friday");
        }
        assert!(matches!(Word::parse("f*ck"), Err(WordError::Unmatchable(_))));
    }
}
