use serde::de::{DeserializeOwned, IntoDeserializer, value};
use service::{Error, Result, TableQuery};

/// The values of a form or a query, as they were typed.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub(super) fn parse(encoded: &[u8]) -> Self {
        Self(serde_html_form::from_bytes(encoded).unwrap_or_default())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Empty if it wasn't sent.
    pub fn text<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn filled<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        Some(self.text(name)).filter(|text| !text.trim().is_empty())
    }

    /// The variant that a menu or a button named.
    pub fn choice<T: DeserializeOwned>(&self, name: &'static str) -> Result<T> {
        T::deserialize(self.text(name).into_deserializer())
            .map_err(|_: value::Error| Error::invalid(name, "Choose one of the options."))
    }

    pub fn table_query(&self) -> TableQuery {
        TableQuery { q: self.text("q").into(), cursor: self.filled("cursor").map(String::from) }
    }

    /// A query string of the named fields that are filled, and then `extra`.
    pub fn encode(&self, names: &[&str], extra: &[(&str, &str)]) -> String {
        let kept = names.iter().filter_map(|name| Some((*name, self.filled(name)?)));
        serde_html_form::to_string(kept.chain(extra.iter().copied()).collect::<Vec<_>>()).unwrap_or_default()
    }
}
