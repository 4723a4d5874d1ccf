//! What a receiver is sent. Programs rely on it, so no field is ever renamed.

use std::collections::HashMap;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::domains::Domains;
use crate::links::{Link, Snapshot};
use crate::statistics::{Dimension, Visit};
use crate::storage::events::Row;
use crate::{Error, LinkId, Result, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Created,
    Updated,
    Deleted,
    Clicked,
}

impl Topic {
    pub const ALL: [Self; 4] = [Self::Created, Self::Updated, Self::Deleted, Self::Clicked];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "link.created",
            Self::Updated => "link.updated",
            Self::Deleted => "link.deleted",
            Self::Clicked => "link.clicked",
        }
    }

    fn message(self, at: Time, data: Value) -> Message {
        (self, json!({ "type": self.name(), "timestamp": at.to_string(), "data": data }).to_string())
    }
}

impl FromStr for Topic {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let refusal = "An event is link.created, link.updated, link.deleted or link.clicked.";
        let topic = Self::ALL.into_iter().find(|topic| topic.name().eq_ignore_ascii_case(name.trim()));
        topic.ok_or_else(|| Error::invalid("events", refusal))
    }
}

pub(super) type Message = (Topic, String);

/// There is none for a link that has since been deleted for good.
pub(super) fn of_event(domains: &Domains, event: &Row) -> Option<Message> {
    let link = Snapshot::read(event.after.as_deref())?;
    let topic = match Snapshot::read(event.before.as_deref()) {
        Some(before) if before.workspace != link.workspace => Topic::Created,
        Some(before) if link.is_deleted && !before.is_deleted => Topic::Deleted,
        Some(_) => Topic::Updated,
        None => Topic::Created,
    };
    let base = link.domain.base_url(domains);
    let data = json!({
        "id": event.link_id?.to_string(),
        "short_url": base.short_url(link.aliases.first().unwrap_or(&link.code)),
        "domain": base.host(),
        "code": link.code,
        "aliases": link.aliases,
        "url": link.url,
        "title": link.title,
        "tags": link.tags,
        "has_password": link.controls.password.is_some(),
    });
    Some(topic.message(event.at, data))
}

pub(super) fn of_clicks(
    domains: &Domains,
    visits: &[Visit],
    links: &HashMap<LinkId, Link>,
) -> Option<Message> {
    let click = |visit: &Visit| {
        let mut click = json!({
            "link_id": visit.link.to_string(),
            "short_url": links.get(&visit.link)?.short_url(domains),
            "at": visit.at.to_string(),
            "is_first": visit.is_first,
            "is_scan": visit.is_scan,
        });
        Dimension::ALL
            .into_iter()
            .for_each(|dimension| click[dimension.name()] = json!(visit.name(dimension)));
        Some(click)
    };
    let clicks = Vec::from_iter(visits.iter().filter_map(click));
    (!clicks.is_empty()).then(|| Topic::Clicked.message(domains.store.now(), json!({ "clicks": clicks })))
}
