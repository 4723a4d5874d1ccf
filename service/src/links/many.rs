//! Changing several links at once: the rows that someone ticked, or every match of a filter.

use std::time::Duration;

use domain::Tags;
use sea_orm::{ColumnTrait, Condition};
use tokio::sync::oneshot;

use super::entity::url;
use super::filter::Reach;
use super::scan::sift;
use super::walk::Walk;
use super::{Change, Edit, Filter, Link, LinkError, LinkId, MAX_BULK, Sort, change, moving};
use crate::access::Permission::{ReadLinks, WriteLinks};
use crate::store::shards::Keys;
use crate::{Actor, Error, Pith, Result, Time};

/// Less than a request may take.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub enum Selection {
    These(Vec<LinkId>),
    Matching(Filter),
    /// What one change put in the trash, so that it can be undone.
    TrashedAt(Time),
}

impl Selection {
    pub(super) fn admits(&self, pith: &Pith, link: &Link) -> bool {
        if let Self::Matching(filter) = self { filter.admits(pith, link) } else { true }
    }

    pub(super) async fn condition(&self, pith: &Pith, actor: &Actor) -> Result<Condition> {
        Ok(match self {
            Self::These(ids) if ids.len() > MAX_BULK => return Err(LinkError::TooManyLinks.into()),
            Self::These(ids) => LinkId::rows(ids),
            Self::Matching(filter) => filter.condition(pith, Some(actor.workspace_id)).await?.0,
            Self::TrashedAt(at) => Condition::all().add(url::Column::DeletedAt.eq(*at)),
        })
    }
}

/// The oldest so many of a selection.
pub(crate) async fn select(
    pith: &Pith,
    actor: &Actor,
    selection: &Selection,
    most: usize,
) -> Result<Vec<LinkId>> {
    actor.require(ReadLinks)?;
    pith.store.reach(Keys::ALL)?;
    let found = (selection.condition(pith, actor).await?, Reach::Many);
    let id_of = |link: Link| selection.admits(pith, &link).then_some(link.id);
    sift(pith, Some(actor.workspace_id), (Sort::Oldest, None), found, most, id_of).await
}

/// What became of a change to several links.
#[derive(Clone, Debug)]
pub struct Tally {
    pub at: Time,
    pub changed: u64,
    pub refused: u64,
    pub first_refusal: Option<Error>,
}

impl Tally {
    pub(super) fn new(pith: &Pith) -> Self {
        Self { at: pith.now(), changed: 0, refused: 0, first_refusal: None }
    }

    /// Says whether the link was changed. A failure of the database is no refusal, and ends the work.
    pub(super) fn count<T>(&mut self, outcome: Result<T>) -> Result<bool> {
        match &outcome {
            Ok(_) => self.changed += 1,
            Err(failure @ Error::Unavailable(_)) => return Err(failure.clone()),
            Err(refusal) => {
                self.refused += 1;
                self.first_refusal.get_or_insert(refusal.clone());
            }
        }
        Ok(outcome.is_ok())
    }
}

/// Gives `None` for a change that takes long. It then goes on for as long as this node runs.
pub async fn change_many(
    pith: &Pith,
    actor: &Actor,
    selection: Selection,
    change: ManyChange,
) -> Result<Option<Tally>> {
    let ((sender, receiver), node, actor) = (oneshot::channel(), pith.clone(), actor.clone());
    pith.spawn(async move {
        match sender.send(change_all(&node, &actor, &selection, change).await) {
            Ok(()) => {}
            Err(Ok(Tally { changed, refused, .. })) => tracing::info!(changed, refused, "changed many links"),
            Err(Err(error)) => tracing::warn!(?error, "a change to many links stopped part way"),
        }
    });
    match tokio::time::timeout(PATIENCE, receiver).await {
        Ok(outcome) => outcome.map_err(|_| Error::Starting)?.map(Some),
        Err(_) => Ok(None),
    }
}

async fn change_all(pith: &Pith, actor: &Actor, selection: &Selection, change: ManyChange) -> Result<Tally> {
    actor.require(WriteLinks)?;
    let change = match change {
        ManyChange::AddTags(tags) if tags.names().is_empty() => {
            return Err(Error::invalid("tags", "Type a tag to add."));
        }
        ManyChange::AddTags(tags) => Change::AddTags(tags),
        ManyChange::MoveTo(workspace) => return moving::move_to(pith, actor, selection, workspace).await,
        ManyChange::Trash => Change::Trash,
        ManyChange::Restore => Change::Restore,
        ManyChange::Revive => Change::Revive,
        ManyChange::Pin => Edit { is_pinned: Some(true), ..Edit::default() }.into(),
    };
    let mut tally = Tally::new(pith);
    let mut walk = Walk::new(actor.workspace_id, selection.condition(pith, actor).await?);
    while let Some((mut batch, links)) = walk.next(pith).await? {
        batch.now = tally.at;
        for link in links.into_iter().filter(|link| selection.admits(pith, link)) {
            tally.count(change::apply(&mut batch, Some(actor.account_id), link, &change).await)?;
        }
        batch.commit().await?;
    }
    Ok(tally)
}

#[derive(Clone, Debug)]
pub enum ManyChange {
    AddTags(Tags),
    Trash,
    Restore,
    Pin,
    Revive,
    /// To another of the actor's workspaces.
    MoveTo(i64),
}
