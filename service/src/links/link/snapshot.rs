use domain::Destination;
use serde::{Deserialize, Serialize};

use super::fields::{Controls, Details, is_default};
use super::{DisabledBy, Link, TitleSource};
use crate::WorkspaceId;
use crate::domains::DomainId;

/// What an event says of a link. Stored as JSON, so a field is never renamed. Every link has at least one, so
/// what is empty is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) workspace: WorkspaceId,
    pub domain: DomainId,
    pub code: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    pub url: Destination,
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_title_typed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Controls::is_plain")]
    pub controls: Controls,
    #[serde(flatten)]
    pub details: Details,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_idle: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_broken: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_deleted: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) disabled_by: Option<DisabledBy>,
}

impl Snapshot {
    /// One side of an event, if it holds a link.
    pub(crate) fn read(json: Option<&str>) -> Option<Self> {
        serde_json::from_str(json?).ok()
    }

    pub fn of(link: &Link) -> Self {
        Self {
            workspace: link.workspace_id,
            domain: link.domain,
            code: link.code.clone(),
            aliases: link.aliases.clone(),
            url: link.destination.clone(),
            title: link.title.clone(),
            is_title_typed: link.title_source == TitleSource::Person,
            tags: link.tags.clone(),
            controls: link.controls.clone(),
            details: link.details.clone(),
            is_idle: link.idle_at.is_some(),
            is_broken: link.broken_at.is_some(),
            is_deleted: link.deleted_at.is_some(),
            disabled_by: link.disabled_by,
        }
    }

    /// The main alias, or else the code.
    pub(crate) fn address(&self) -> &str {
        self.aliases.first().unwrap_or(&self.code)
    }

    pub fn is_disabled(&self) -> bool {
        self.disabled_by.is_some()
    }

    /// A fetched title comes and goes by itself, and isn't an edit.
    pub fn typed_title(&self) -> Option<&str> {
        self.title.as_deref().filter(|_| self.is_title_typed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_snapshot_says_the_same_as_a_short_one() {
        let released = serde_json::json!({
            "workspace": 1, "domain": 0, "code": "abc", "aliases": [], "url": "https://example.com/",
            "title": null, "is_title_typed": false, "tags": [], "is_pinned": false, "is_idle": false,
            "is_broken": false, "is_deleted": false, "disabled_by": null,
        });
        let snapshot = Snapshot::read(Some(&released.to_string())).unwrap();
        let short =
            serde_json::json!({ "workspace": 1, "domain": 0, "code": "abc", "url": "https://example.com/" });
        assert_eq!(serde_json::json!(snapshot), short);
        assert_eq!(Snapshot::read(Some(&short.to_string())), Some(snapshot));
    }
}
