//! Going through more links than one transaction can take, a batch at a time.

use sea_orm::{ColumnTrait, Condition, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::{BATCH_SIZE, Batch};
use crate::links::LinkStore;
use crate::links::link::Link;
use crate::links::tables::Rows;
use crate::links::tables::entity::url;
use crate::storage::Store;
use crate::{LinkId, Time, WorkspaceId};

/// Those of a workspace's links that meet a condition. With a shard away it does the others, and then
/// fails, so that a ban doesn't wait for that shard and isn't taken for finished.
pub(crate) struct Walk {
    workspace_id: WorkspaceId,
    /// Another that each batch holds.
    pub also: Option<WorkspaceId>,
    condition: Condition,
    /// When the last link that it has found was created, and its id.
    pub after: (Time, LinkId),
    /// Those that every step so far could search.
    searched: Rows,
}

impl Walk {
    pub fn new(workspace_id: WorkspaceId, condition: Condition) -> Self {
        Self { workspace_id, also: None, condition, after: (Time(i64::MIN), LinkId(0)), searched: Rows::ALL }
    }

    /// Fails if it has passed over a shard's links, so that going on from [`Self::after`] would miss them.
    pub fn require_whole(&self) -> Result<(), DbErr> {
        if self.searched == Rows::ALL { Ok(()) } else { Err(DbErr::Custom("a shard was away".into())) }
    }

    pub async fn next<'a>(
        &mut self,
        link_store: &'a LinkStore,
    ) -> Result<Option<(Batch<'a>, Vec<Link>)>, DbErr> {
        use url::Column::{CreatedAt, Id, WorkspaceId};
        // The search, which may be long, holds no lock. Its finds are checked again under one.
        let (at, id) = self.after;
        let select =
            url::Entity::find().filter(WorkspaceId.eq(self.workspace_id)).filter(self.condition.clone());
        self.searched = self.searched.still_readable(&link_store.store);
        let select = select.apply_if(self.searched.condition(), QueryFilter::filter);
        let search = select.select_only().columns([CreatedAt, Id]);
        let search =
            search.filter(CreatedAt.gte(at)).filter(Condition::any().add(CreatedAt.gt(at)).add(Id.gt(id)));
        let search = search.order_by_asc(CreatedAt).order_by_asc(Id).limit(BATCH_SIZE as u64);
        let found: Vec<(Time, LinkId)> = search.into_tuple().all(link_store.store.read()).await?;
        let Some(&last) = found.last() else { return self.require_whole().map(|()| None) };
        self.after = last;

        let batch = Batch::begin(link_store, self.also.into_iter().chain([self.workspace_id])).await?;
        let ids: Vec<_> = found.into_iter().map(|(_, id)| id).collect();
        let select = url::Entity::find()
            .filter(LinkId::rows(&ids))
            .filter(WorkspaceId.eq(self.workspace_id))
            .filter(self.condition.clone());
        let bare = Link::find_bare(&batch.txn, select).await?;
        let mut orphans: Vec<_> = bare.iter().map(|link| link.id).collect();
        let links = Link::complete(&batch.txn, bare).await?;
        // Under the workspace's lock, a row that is no whole link will never become one.
        orphans.retain(|id| links.iter().all(|link| link.id != *id));
        if !orphans.is_empty() {
            url::Entity::delete_many().filter(LinkId::rows(&orphans)).exec(&batch.txn).await?;
        }
        Ok(Some((batch, links)))
    }
}

/// The same, in every workspace.
pub(crate) struct Sweep(Vec<Walk>);

impl From<Walk> for Sweep {
    fn from(walk: Walk) -> Self {
        Self(vec![walk])
    }
}

impl Sweep {
    pub async fn new(store: &Store, condition: Condition) -> Result<Self, DbErr> {
        Rows::ALL.require_readable(store)?;
        let owners = url::Entity::find().select_only().column(url::Column::WorkspaceId).distinct();
        let owners: Vec<WorkspaceId> =
            owners.filter(condition.clone()).into_tuple().all(store.read()).await?;
        Ok(Self(owners.into_iter().map(|id| Walk::new(id, condition.clone())).collect()))
    }

    pub async fn next<'a>(
        &mut self,
        link_store: &'a LinkStore,
    ) -> Result<Option<(Batch<'a>, Vec<Link>)>, DbErr> {
        while let Some(walk) = self.0.last_mut() {
            if let found @ Some(_) = walk.next(link_store).await? {
                return Ok(found);
            }
            self.0.pop();
        }
        Ok(None)
    }
}
