//! Changing several links at once: the rows that someone ticked, or every match of a filter.

use domain::Tags;
use sea_orm::{ColumnTrait, Condition, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::batch::{BATCH_SIZE, Batch};
use super::entity::url;
use super::{Change, Filter, Link, LinkId, MAX_BULK, change};
use crate::access::Permission::WriteLinks;
use crate::{Actor, Error, Pith, Result, Time};

#[derive(Clone, Debug)]
pub enum Selection {
    These(Vec<LinkId>),
    Matching(Filter),
    /// What one change put in the trash, so that it can be undone.
    TrashedAt(Time),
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
    };
    let selected = match selection {
        Selection::These(ids) if ids.len() > MAX_BULK => return Err(super::LinkError::TooManyLinks.into()),
        Selection::These(ids) => LinkId::rows(ids),
        Selection::Matching(filter) => filter.condition(pith, Some(actor.workspace_id)).await?.0,
        Selection::TrashedAt(at) => Condition::all().add(url::Column::DeletedAt.eq(*at)),
    };
    let mut tally = Tally { at: pith.now(), changed: 0, refused: 0, first_refusal: None };
    let mut walk = Walk::new(actor.workspace_id, selected);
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
}

/// Goes through those of a workspace's links that meet a condition, a batch at a time.
pub(super) struct Walk {
    workspace_id: i64,
    condition: Condition,
    after: (Time, i64),
}

impl Walk {
    pub fn new(workspace_id: i64, condition: Condition) -> Self {
        Self { workspace_id, condition, after: (Time(i64::MIN), 0) }
    }

    pub async fn next<'a>(&mut self, pith: &'a Pith) -> Result<Option<(Batch<'a>, Vec<Link>)>, DbErr> {
        use url::Column::{CreatedAt, Id, WorkspaceId};
        // The search, which may be long, holds no lock. Its finds are checked again under one.
        let (at, id) = self.after;
        let select =
            url::Entity::find().filter(WorkspaceId.eq(self.workspace_id)).filter(self.condition.clone());
        let search = select.clone().select_only().columns([CreatedAt, Id]);
        let search =
            search.filter(CreatedAt.gte(at)).filter(Condition::any().add(CreatedAt.gt(at)).add(Id.gt(id)));
        let search = search.order_by_asc(CreatedAt).order_by_asc(Id).limit(BATCH_SIZE as u64);
        let found: Vec<(Time, i64)> = search.into_tuple().all(pith.store.read()).await?;
        let Some(&last) = found.last() else { return Ok(None) };
        self.after = last;

        let batch = Batch::begin(pith, [self.workspace_id]).await?;
        let ids: Vec<_> = found.into_iter().map(|(_, id)| LinkId(id)).collect();
        let rows = url::Entity::find()
            .filter(LinkId::rows(&ids))
            .filter(self.condition.clone())
            .all(&batch.txn)
            .await?;
        let links = Link::complete(&batch.txn, rows).await?;
        Ok(Some((batch, links)))
    }
}
