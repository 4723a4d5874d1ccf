//! Making links, one or many at a time.

mod draft;
mod queue;
mod shortcut;
mod write;

use std::sync::Arc;

use domain::{Alias, Destination, Tags, Title};

use draft::Draft;
pub(crate) use queue::CreateQueue;

use super::LinkStore;
use super::batch::BATCH_SIZE;
use super::link::{Controls, Details, Link, LinkError, MAX_BULK, Visibility};
use crate::access::Permission::WriteLinks;
use crate::domains::DomainId;
use crate::storage::Store;
use crate::{Actor, Result};

#[derive(Clone, Debug)]
pub struct NewLink {
    pub destination: Destination,
    pub domain: DomainId,
    pub alias: Option<Alias>,
    pub title: Option<Title>,
    pub tags: Tags,
    pub controls: Controls,
    pub details: Details,
    /// Return the workspace's link to this destination, if it has one, instead of making another.
    pub reuse: bool,
}

impl NewLink {
    /// Reads the two fields that every door has. A blank alias means none.
    pub fn parse(store: &Store, actor: &Actor, url: &str, alias: Option<&str>) -> Result<Self> {
        let destination = Destination::parse(url, &store.link_settings.load().schemes)?;
        let alias = alias.filter(|alias| !alias.trim().is_empty()).map(Alias::parse).transpose()?;
        Ok(Self {
            destination,
            alias,
            domain: DomainId::MAIN,
            title: None,
            tags: Tags::default(),
            controls: Controls {
                visibility: Visibility::new(actor.terms.links_for_members),
                ..Controls::default()
            },
            details: Details::default(),
            reuse: false,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Created {
    pub link: Link,
    /// False when an existing link was returned.
    pub is_new: bool,
}

pub async fn create(link_store: &Arc<LinkStore>, actor: &Actor, new: NewLink) -> Result<Created> {
    actor.require(WriteLinks)?;
    let draft = Draft::check(&link_store.domains, actor, new)?;
    let is_a_lookup = draft.may_exist(&link_store.store)
        && draft.new.controls.is_plain()
        && draft.new.alias.is_none()
        && draft.new.details.is_plain();
    if is_a_lookup && let Some(link) = shortcut::find(&link_store.rules, actor.workspace_id, &draft.new).await
    {
        return Ok(Created { link, is_new: false });
    }
    let created = queue::submit(link_store, Ok(draft)).await?;
    if is_a_lookup {
        shortcut::remember(&link_store.store, &created.link);
    }
    Ok(created)
}

/// Makes each link that it can, and answers for each in order.
pub async fn create_many(
    link_store: &Arc<LinkStore>,
    actor: &Actor,
    requests: Vec<NewLink>,
) -> Result<Vec<Result<Created>>> {
    actor.require(WriteLinks)?;
    if requests.len() > MAX_BULK {
        return Err(LinkError::TooManyLinks.into());
    }
    let mut results = Vec::with_capacity(requests.len());
    let mut requests = requests.into_iter().peekable();
    while requests.peek().is_some() {
        let drafts = requests
            .by_ref()
            .take(BATCH_SIZE)
            .map(|new| queue::submit(link_store, Draft::check(&link_store.domains, actor, new)));
        for answer in drafts.collect::<Vec<_>>() {
            results.push(answer.await);
        }
    }
    Ok(results)
}
