use domain::{Destination, Title};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What chat apps and social sites show of a link, in place of what its destination says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SocialCard {
    pub title: Option<String>,
    pub description: Option<String>,
    pub image: Option<Destination>,
}

impl SocialCard {
    /// All blank means none.
    pub fn parse(title: &str, description: &str, image: &str) -> Result<Option<Self>> {
        let line = |field, text| match Title::parse(text) {
            Ok(line) => Ok(line.map(|line| line.as_str().to_owned())),
            Err(_) => Err(Error::invalid(
                field,
                format!("The {field} can have at most {} characters.", Title::MAX_CHARS),
            )),
        };
        let image = (!image.trim().is_empty()).then(|| {
            Destination::parse_web(image).ok_or_else(|| {
                Error::invalid("image", "Give the image’s web address, such as https://example.com/a.jpg")
            })
        });
        let card = Self {
            title: line("title", title)?,
            description: line("description", description)?,
            image: image.transpose()?,
        };
        Ok((card != Self::default()).then_some(card))
    }
}
