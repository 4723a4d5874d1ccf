use std::str::FromStr;

use serde::{Deserialize, Serialize};

const DANGEROUS: [&str; 4] = ["javascript", "data", "file", "vbscript"];

/// The URL schemes that destinations may use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schemes(Vec<String>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SchemesError {
    #[error("{0} can run code or read files, so it can't be allowed")]
    Dangerous(String),
    #[error("give scheme names with commas between them, such as http,https,mailto")]
    Invalid,
}

impl Schemes {
    pub(crate) fn allows(&self, scheme: &str) -> bool {
        self.0.iter().any(|allowed| allowed == scheme)
    }

    pub(crate) fn is_dangerous(scheme: &str) -> bool {
        DANGEROUS.contains(&scheme)
    }
}

impl Default for Schemes {
    fn default() -> Self {
        Self(["http", "https", "mailto", "tel"].map(String::from).into())
    }
}

impl FromStr for Schemes {
    type Err = SchemesError;

    fn from_str(list: &str) -> Result<Self, SchemesError> {
        let names = list.split([',', ';', ' ']).filter(|name| !name.is_empty()).map(|name| {
            let name = name.trim_end_matches([':', '/']);
            let url = url::Url::parse(&format!("{name}://host")).map_err(|_| SchemesError::Invalid)?;
            match url.scheme().to_owned() {
                scheme if Self::is_dangerous(&scheme) => Err(SchemesError::Dangerous(scheme)),
                scheme if scheme.eq_ignore_ascii_case(name) => Ok(scheme),
                _ => Err(SchemesError::Invalid),
            }
        });
        let names = names.collect::<Result<Vec<_>, _>>()?;
        if names.is_empty() { Err(SchemesError::Invalid) } else { Ok(Self(names)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_list_as_people_write_it() {
        assert_eq!("HTTP, https://, mailto:,tel,".parse(), Ok(Schemes::default()));
        assert_eq!("https,JavaScript".parse::<Schemes>(), Err(SchemesError::Dangerous("javascript".into())));
        assert_eq!("".parse::<Schemes>(), Err(SchemesError::Invalid));
    }
}
