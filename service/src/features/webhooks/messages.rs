//! What a receiver is sent. Programs rely on it, so no field is ever renamed.

use std::collections::HashMap;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::domains::Domains;
use crate::links::{Link, Snapshot};
use crate::redirect::Redirector;
use crate::redirect::click_id::ClickId;
use crate::statistics::conversions::Conversion;
use crate::statistics::{Dimension, Visit};
use crate::storage::events::Row;
use crate::{Error, LinkId, Result, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Created,
    Updated,
    Deleted,
    Clicked,
    Converted,
    Broken,
}

impl Topic {
    pub const ALL: [Self; 6] =
        [Self::Created, Self::Updated, Self::Deleted, Self::Clicked, Self::Converted, Self::Broken];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "link.created",
            Self::Updated => "link.updated",
            Self::Deleted => "link.deleted",
            Self::Clicked => "link.clicked",
            Self::Converted => "link.converted",
            Self::Broken => "link.broken",
        }
    }

    fn message(self, at: Time, data: Value) -> Message {
        (self, json!({ "type": self.name(), "timestamp": at.to_string(), "data": data }).to_string())
    }
}

impl FromStr for Topic {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let refusal = format!("An event is one of {}.", Self::ALL.map(Self::name).join(", "));
        let topic = Self::ALL.into_iter().find(|topic| topic.name().eq_ignore_ascii_case(name.trim()));
        topic.ok_or_else(|| Error::invalid("events", refusal))
    }
}

pub(super) type Message = (Topic, String);

/// There is none for a link that has since been deleted for good.
pub(super) fn of_event(domains: &Domains, event: &Row) -> Vec<Message> {
    let Some((link, id)) = Snapshot::read(event.after.as_deref()).zip(event.link_id) else {
        return Vec::new();
    };
    let topics: &[Topic] = match Snapshot::read(event.before.as_deref()) {
        Some(before) if before.workspace != link.workspace => &[Topic::Created],
        Some(before) if link.is_deleted && !before.is_deleted => &[Topic::Deleted],
        Some(before) if link.is_broken && !before.is_broken => &[Topic::Updated, Topic::Broken],
        Some(_) => &[Topic::Updated],
        None => &[Topic::Created],
    };
    let base = link.domain.base_url(domains);
    let data = json!({
        "id": id.to_string(),
        "external_id": link.details.external_id,
        "short_url": base.short_url(link.address()),
        "domain": base.host(),
        "code": link.code,
        "aliases": link.aliases,
        "url": link.url,
        "title": link.title,
        "tags": link.tags,
        "has_password": link.controls.password.is_some(),
    });
    topics.iter().map(|topic| topic.message(event.at, data.clone())).collect()
}

/// What a click and a conversion say of their link, so that the receiver needn't ask.
fn about(redirector: &Redirector, link: &Link, click_id: Option<ClickId>) -> Value {
    json!({
        "link_id": link.id.to_string(),
        "short_url": link.short_url(&redirector.link_store.domains),
        "address": link.address(),
        "external_id": link.details.external_id,
        "tags": link.tags,
        "click_id": click_id.and_then(|id| redirector.click_ids.write(id)),
    })
}

pub(super) fn of_clicks(
    redirector: &Redirector,
    visits: &[Visit],
    links: &HashMap<LinkId, Link>,
) -> Option<Message> {
    let click = |visit: &Visit| {
        let mut click = about(redirector, links.get(&visit.link)?, visit.click_id());
        click["at"] = visit.at.to_string().into();
        click["is_first"] = visit.is_first.into();
        click["is_scan"] = visit.is_scan.into();
        Dimension::ALL
            .into_iter()
            .for_each(|dimension| click[dimension.name()] = json!(visit.name(dimension)));
        Some(click)
    };
    let clicks = Vec::from_iter(visits.iter().filter_map(click));
    (!clicks.is_empty()).then(|| Topic::Clicked.message(redirector.store.now(), json!({ "clicks": clicks })))
}

pub(super) fn of_conversion(redirector: &Redirector, conversion: &Conversion, link: &Link) -> Message {
    let mut data = about(redirector, link, Some(conversion.click_id()));
    data["conversion"] = json!({
        "id": conversion.id.to_string(),
        "name": conversion.name,
        "amount": conversion.amount,
        "currency": conversion.currency,
        "external_id": conversion.external_id,
    });
    Topic::Converted.message(conversion.created_at, data)
}
