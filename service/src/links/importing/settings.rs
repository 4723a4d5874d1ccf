//! The column of an export that holds all that a plain link lacks.

use serde::{Deserialize, Serialize};

use crate::links::link::{Controls, Details};
use crate::links::qr_style::StyleText;
use crate::{Error, Result};

/// All that a plain link lacks.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(skip_serializing_if = "Controls::is_plain")]
    pub controls: Controls,
    #[serde(flatten, skip_serializing_if = "Details::is_plain")]
    pub details: Details,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks_left: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qr: Option<StyleText>,
}

impl Settings {
    pub fn parse(cell: &str) -> Result<Self> {
        let refusal = |error: serde_json::Error| {
            Error::refused(format!("Its settings can’t be read: {:.200}.", error.to_string()))
        };
        if cell.is_empty() { Ok(Self::default()) } else { serde_json::from_str(cell).map_err(refusal) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn details_stand_beside_the_rest_and_an_unknown_field_is_refused() {
        let text = r#"{"is_pinned":true,"clicks_left":3}"#;
        assert_eq!(serde_json::to_string(&Settings::parse(text).unwrap()).unwrap(), text);
        assert_eq!(serde_json::to_string(&Settings::default()).unwrap(), "{}");
        assert!(Settings::parse(r#"{"is_pinned":true,"is_secret":true}"#).is_err());
    }
}
