//! Changing several links at once: the rows that someone ticked, or every match of a filter.

use domain::Tags;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entity::url;
use super::walk::Walk;
use super::{Change, Edit, Filter, LinkId, MAX_BULK, change};
use crate::access::Permission::{ReadLinks, WriteLinks};
use crate::store::shards::Keys;
use crate::{Actor, Error, Pith, Result, Time};

#[derive(Clone, Debug)]
pub enum Selection {
    These(Vec<LinkId>),
    Matching(Filter),
    /// What one change put in the trash, so that it can be undone.
    TrashedAt(Time),
}

impl Selection {
    async fn condition(&self, pith: &Pith, actor: &Actor) -> Result<Condition> {
        Ok(match self {
            Self::These(ids) if ids.len() > MAX_BULK => return Err(super::LinkError::TooManyLinks.into()),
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
    use url::Column::{CreatedAt, Id, WorkspaceId};
    actor.require(ReadLinks)?;
    pith.store.reach(Keys::ALL)?;
    let select = url::Entity::find().select_only().column(Id).filter(WorkspaceId.eq(actor.workspace_id));
    let select =
        select.filter(selection.condition(pith, actor).await?).order_by_asc(CreatedAt).order_by_asc(Id);
    Ok(select.limit(most as u64).into_tuple().all(pith.store.read()).await?.into_iter().map(LinkId).collect())
}

/// What became of a change to several links.
#[derive(Clone, Debug)]
pub struct Tally {
    pub at: Time,
    pub changed: u64,
    pub refused: u64,
    pub first_refusal: Option<Error>,
}

pub async fn change_many(
    pith: &Pith,
    actor: &Actor,
    selection: &Selection,
    change: ManyChange,
) -> Result<Tally> {
    actor.require(WriteLinks)?;
    let change = match change {
        ManyChange::AddTags(tags) if tags.names().is_empty() => {
            return Err(Error::invalid("tags", "Type a tag to add."));
        }
        ManyChange::AddTags(tags) => Change::AddTags(tags),
        ManyChange::Trash => Change::Trash,
        ManyChange::Restore => Change::Restore,
        ManyChange::Revive => Change::Revive,
        ManyChange::Pin => Edit { is_pinned: Some(true), ..Edit::default() }.into(),
    };
    let mut tally = Tally { at: pith.now(), changed: 0, refused: 0, first_refusal: None };
    let mut walk = Walk::new(actor.workspace_id, selection.condition(pith, actor).await?);
    while let Some((mut batch, links)) = walk.next(pith).await? {
        batch.now = tally.at;
        for link in links {
            match change::apply(&mut batch, Some(actor.account_id), link, &change).await {
                Ok(_) => tally.changed += 1,
                Err(failure @ Error::Unavailable(_)) => return Err(failure),
                Err(refusal) => {
                    tally.refused += 1;
                    tally.first_refusal.get_or_insert(refusal);
                }
            }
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
}
