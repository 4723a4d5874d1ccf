//! Reading links in order, for the questions that no query can answer alone.

use sea_orm::{Condition, QueryFilter, QuerySelect};

use super::filter::{Filter, Plan};
use super::sort::Sort;
use crate::links::LinkStore;
use crate::links::link::Link;
use crate::links::tables::Rows;
use crate::rules::Rules;
use crate::storage::Store;
use crate::{Result, WorkspaceId};

const ROWS_AT_ONCE: usize = 500;

/// What `keep` makes of the first so many bare links that it takes, from a cursor on.
pub(super) async fn find_matching<T>(
    store: &Store,
    workspace_id: Option<WorkspaceId>,
    sort: Sort,
    mut cursor: Option<String>,
    (condition, plan): (Condition, Plan),
    wanted: usize,
    keep: impl Fn(Link) -> Option<T>,
) -> Result<Vec<T>> {
    let db = store.read();
    let mut kept = Vec::new();
    let mut asked = wanted.min(ROWS_AT_ONCE);
    loop {
        let select = sort.select(workspace_id, cursor.as_deref(), plan)?.filter(condition.clone());
        let links = Link::find_bare(db, select.limit(asked as u64)).await?;
        let last = links.get(asked - 1).cloned();
        kept.extend(links.into_iter().filter_map(&keep).take(wanted - kept.len()));
        let Some(last) = last.filter(|_| kept.len() < wanted) else { return Ok(kept) };
        // A cursor can hold its clicks.
        let last = Link::complete(db, vec![last.clone()]).await?.pop().unwrap_or(last);
        cursor = Some(sort.cursor_after(&last));
        asked = ROWS_AT_ONCE;
    }
}

/// All the matches of a filter, as bare links. It holds no connection between steps.
pub(crate) struct Scan {
    workspace_id: Option<WorkspaceId>,
    sort: Sort,
    filter: Filter,
    condition: Condition,
    plan: Plan,
    cursor: Option<String>,
}

impl Scan {
    /// In every workspace, newest first.
    pub async fn new(link_store: &LinkStore, filter: &Filter) -> Result<Self> {
        Self::open(link_store, None, Sort::Newest, filter.clone()).await
    }

    /// In one workspace, or with `None` in all.
    pub async fn oldest_first(
        link_store: &LinkStore,
        workspace_id: Option<WorkspaceId>,
        filter: Filter,
    ) -> Result<Self> {
        Self::open(link_store, workspace_id, Sort::Oldest, filter).await
    }

    async fn open(
        link_store: &LinkStore,
        workspace_id: Option<WorkspaceId>,
        sort: Sort,
        filter: Filter,
    ) -> Result<Self> {
        Rows::ALL.require_readable(&link_store.store)?;
        let (condition, plan) = filter.condition(link_store, workspace_id).await?;
        Ok(Self { workspace_id, sort, filter, condition, plan, cursor: None })
    }

    /// A step can find none and still not be the last.
    pub async fn next(&mut self, rules: &Rules) -> Result<Option<Vec<Link>>> {
        let select = self.sort.select(self.workspace_id, self.cursor.as_deref(), self.plan)?;
        let select = select.filter(self.condition.clone()).limit(ROWS_AT_ONCE as u64);
        let mut links = Link::find_bare(rules.store.read(), select).await?;
        let Some(last) = links.last() else { return Ok(None) };
        self.cursor = Some(self.sort.cursor_after(last));
        links.retain(|link| self.filter.admits(rules, link));
        Ok(Some(links))
    }
}
