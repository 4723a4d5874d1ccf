use std::fs::File;

use axum::body::Bytes;
use sha2::{Digest, Sha256};

use super::upload::Spooled;

/// The values of a form or a query, as they were typed. A handler reads them into a struct with
/// [`Fields::read`]. Looking one up by name is for showing it again, or for carrying it on.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub(super) texts: Vec<(String, String)>,
    pub(super) files: Vec<(String, Bytes)>,
    pub(super) spooled: Option<Spooled>,
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self { texts: serde_html_form::from_bytes(encoded).unwrap_or_default(), ..Self::default() }
    }

    /// Differs for any other form, or the same one sent to another path.
    pub(super) fn digest(&self, path: &str) -> [u8; 32] {
        let spooled =
            self.spooled.as_ref().map(|it| (&it.name, it.file.metadata().map_or(0, |file| file.len())));
        let mut digest = Sha256::new_with_prefix(serde_json::json!([path, self.texts, spooled]).to_string());
        self.files.iter().for_each(|(_, bytes)| digest.update(Sha256::digest(bytes)));
        digest.finalize().into()
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.texts
    }

    pub fn without(&self, names: &[&str]) -> Self {
        let mut rest = self.clone();
        rest.texts.retain(|(name, _)| !names.contains(&name.as_str()));
        rest
    }

    /// The name and the contents of a file that was too large for memory.
    pub fn spooled(&self) -> Option<(String, File)> {
        let Spooled { name, file } = self.spooled.as_ref()?;
        Some((name.clone(), file.try_clone().ok()?))
    }

    /// A field in which no file was chosen sends an empty one.
    pub fn file(&self, name: &str) -> Option<Bytes> {
        self.files
            .iter()
            .find(|(key, bytes)| key == name && !bytes.is_empty())
            .map(|(_, bytes)| bytes.clone())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.texts.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Empty if it wasn't sent.
    pub fn text<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn filled<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        Some(self.text(name)).filter(|text| !text.trim().is_empty())
    }

    /// A query string of the named fields that are filled, and then `extra`.
    pub fn encode(&self, names: &[&str], extra: &[(&str, &str)]) -> String {
        let kept = names.iter().flat_map(|name| self.all(name).map(|value| (*name, value)));
        let kept = kept.filter(|(_, value)| !value.trim().is_empty());
        serde_html_form::to_string(kept.chain(extra.iter().copied()).collect::<Vec<_>>()).unwrap_or_default()
    }
}

/// The address of a page with a query.
pub fn with_query(path: &str, query: &[(&str, &str)]) -> String {
    format!("{path}?{}", serde_html_form::to_string(query.to_vec()).unwrap_or_default())
}

/// The name under which a field's shown value is sent.
pub fn was(name: &str) -> String {
    format!("was.{name}")
}
