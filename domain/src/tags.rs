use crate::{address, title};

/// A link's tags, in the order given. No two differ only in letter case.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tags(Vec<String>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TagsError {
    #[error("A link can have at most {} tags.", Tags::MAX)]
    TooMany,
    #[error("A tag can have at most {} characters.", Tags::MAX_CHARS)]
    TooLong,
    #[error("A tag can’t contain a comma or a semicolon, since those separate tags.")]
    Separator,
}

const SEPARATORS: [char; 5] = [',', ';', '，', '、', '\n'];

impl Tags {
    pub const MAX: usize = 50;
    pub const MAX_CHARS: usize = 64;

    pub fn parse<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Result<Self, TagsError> {
        let mut tags = Vec::new();
        let mut folds = Vec::new();
        for name in names {
            let name = title::one_line(name.as_ref());
            if name.chars().count() > Self::MAX_CHARS {
                return Err(TagsError::TooLong);
            }
            if name.contains(SEPARATORS) {
                return Err(TagsError::Separator);
            }
            let fold = address::fold(&name);
            if !fold.is_empty() && !folds.contains(&fold) {
                tags.push(name);
                folds.push(fold);
            }
            if tags.len() > Self::MAX {
                return Err(TagsError::TooMany);
            }
        }
        Ok(Self(tags))
    }

    /// Reads the tags of one text field.
    pub fn parse_list(text: &str) -> Result<Self, TagsError> {
        Self::parse(text.split(SEPARATORS))
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_list_as_people_type_it() {
        assert_eq!(
            Tags::parse_list(" Print,, spring  sale ; print ,").unwrap().names(),
            ["Print", "spring sale"]
        );
    }

    #[test]
    fn has_limits() {
        assert!(Tags::parse((0..50).map(|n| format!("{n:064}"))).is_ok());
        assert_eq!(Tags::parse((0..51).map(|n| n.to_string())), Err(TagsError::TooMany));
        assert_eq!(Tags::parse(["x".repeat(65)]), Err(TagsError::TooLong));
        assert_eq!(Tags::parse(["a,b"]), Err(TagsError::Separator));
    }
}
