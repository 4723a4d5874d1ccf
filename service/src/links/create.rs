use domain::{Alias, Destination, Tags, Title};

use super::batch::BATCH_SIZE;
use super::{Controls, Link, LinkError, queue, shortcut};
use crate::access::Permission::WriteLinks;
use crate::domains::{self, DomainId};
use crate::moderation::Taker;
use crate::policy::Quota;
use crate::{Actor, Pith, Result};

pub const MAX_BULK: usize = 1_000;

#[derive(Clone, Debug)]
pub struct NewLink {
    pub destination: Destination,
    pub domain: DomainId,
    pub alias: Option<Alias>,
    pub title: Option<Title>,
    pub tags: Tags,
    pub controls: Controls,
    pub is_pinned: bool,
    /// Return the workspace's link to this destination, if it has one, instead of making another.
    pub reuse: bool,
}

impl NewLink {
    /// Reads the two fields that every door has. A blank alias means none.
    pub fn parse(pith: &Pith, url: &str, alias: Option<&str>) -> Result<Self> {
        let destination = Destination::parse(url, &pith.link_settings.load().schemes)?;
        let alias = alias.filter(|alias| !alias.trim().is_empty()).map(Alias::parse).transpose()?;
        let (domain, title, tags, controls, is_pinned, reuse) = Default::default();
        Ok(Self { destination, domain, alias, title, tags, controls, is_pinned, reuse })
    }
}

#[derive(Clone, Debug)]
pub struct Created {
    pub link: Link,
    /// False when an existing link was returned.
    pub is_new: bool,
}

/// A link that someone has asked for, and that the rules allow.
pub(super) struct Draft {
    pub account_id: i64,
    pub workspace_id: i64,
    pub quota: Quota,
    /// With a quota, the maker's own workspace, whose lock makes all their new links take turns.
    pub quota_lock: Option<i64>,
    pub new: NewLink,
}

pub async fn create(pith: &Pith, actor: &Actor, new: NewLink) -> Result<Created> {
    actor.require(WriteLinks)?;
    let draft = Draft::check(pith, actor, new)?;
    let is_a_lookup = draft.may_exist(pith)
        && draft.new.controls.is_plain()
        && draft.new.alias.is_none()
        && !draft.new.is_pinned;
    if is_a_lookup && let Some(link) = shortcut::find(pith, actor.workspace_id, &draft.new).await {
        return Ok(Created { link, is_new: false });
    }
    let created = queue::submit(pith, Ok(draft)).await?;
    if is_a_lookup {
        shortcut::remember(pith, &created.link);
    }
    Ok(created)
}

/// Makes each link that it can, and answers for each in order.
pub async fn create_many(pith: &Pith, actor: &Actor, requests: Vec<NewLink>) -> Result<Vec<Result<Created>>> {
    actor.require(WriteLinks)?;
    if requests.len() > MAX_BULK {
        return Err(LinkError::TooManyLinks.into());
    }
    let mut results = Vec::with_capacity(requests.len());
    let mut requests = requests.into_iter().peekable();
    while requests.peek().is_some() {
        let drafts =
            requests.by_ref().take(BATCH_SIZE).map(|new| queue::submit(pith, Draft::check(pith, actor, new)));
        for answer in drafts.collect::<Vec<_>>() {
            results.push(answer.await);
        }
    }
    Ok(results)
}

/// The checks on any destination, new or edited.
pub(crate) fn check_destination(pith: &Pith, destination: &Destination) -> Result<()> {
    if domains::is_own_link(pith, destination) {
        return Err(LinkError::OwnLink.into());
    }
    Ok(pith.rules.check_new(destination)?)
}

impl Draft {
    fn check(pith: &Pith, actor: &Actor, mut new: NewLink) -> Result<Self> {
        check_destination(pith, &new.destination)?;
        new.domain.require_open_to(pith, actor.workspace_id)?;
        new.controls.check(pith, &Controls::default())?;
        if let Some(alias) = &new.alias {
            pith.rules.get().check_alias(alias.as_str(), Some(Taker::of(actor)))?;
        }
        new.reuse = (new.reuse || pith.link_settings.load().codes.strategy.implies_reuse())
            && new.controls.is_plain();
        let &Actor { account_id, workspace_id, quota, .. } = actor;
        let quota_lock = (quota != Quota::default()).then_some(actor.own_workspace_id);
        Ok(Self { account_id, workspace_id, quota, quota_lock, new })
    }

    pub fn may_exist(&self, pith: &Pith) -> bool {
        self.new.reuse || pith.link_settings.load().one_to_one
    }
}
