//! Reading links in order, for the questions that no query can answer alone.

use sea_orm::{Condition, QueryFilter, QuerySelect};

use super::filter::Reach;
use super::{Filter, Link, Sort};
use crate::store::shards::Keys;
use crate::{Pith, Result};

const ROWS_AT_ONCE: usize = 500;

/// What `keep` makes of the first so many bare links that it takes, from a cursor on.
pub(super) async fn sift<T>(
    pith: &Pith,
    workspace_id: Option<i64>,
    (sort, mut cursor): (Sort, Option<String>),
    (condition, reach): (Condition, Reach),
    wanted: usize,
    keep: impl Fn(Link) -> Option<T>,
) -> Result<Vec<T>> {
    let db = pith.store.read();
    let mut kept = Vec::new();
    let mut asked = wanted.min(ROWS_AT_ONCE);
    loop {
        let select = sort.select(workspace_id, cursor.as_deref(), reach)?.filter(condition.clone());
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
    workspace_id: Option<i64>,
    sort: Sort,
    filter: Filter,
    condition: Condition,
    reach: Reach,
    cursor: Option<String>,
}

impl Scan {
    /// In every workspace, newest first.
    pub async fn new(pith: &Pith, filter: &Filter) -> Result<Self> {
        Self::open(pith, None, Sort::Newest, filter.clone()).await
    }

    /// Oldest first.
    pub async fn in_workspace(pith: &Pith, workspace_id: i64, filter: Filter) -> Result<Self> {
        Self::open(pith, Some(workspace_id), Sort::Oldest, filter).await
    }

    async fn open(pith: &Pith, workspace_id: Option<i64>, sort: Sort, filter: Filter) -> Result<Self> {
        pith.store.reach(Keys::ALL)?;
        let (condition, reach) = filter.condition(pith, workspace_id).await?;
        Ok(Self { workspace_id, sort, filter, condition, reach, cursor: None })
    }

    /// A step can find none and still not be the last.
    pub async fn next(&mut self, pith: &Pith) -> Result<Option<Vec<Link>>> {
        let select = self.sort.select(self.workspace_id, self.cursor.as_deref(), self.reach)?;
        let select = select.filter(self.condition.clone()).limit(ROWS_AT_ONCE as u64);
        let mut links = Link::find_bare(pith.store.read(), select).await?;
        let Some(last) = links.last() else { return Ok(None) };
        self.cursor = Some(self.sort.cursor_after(last));
        links.retain(|link| self.filter.admits(pith, link));
        Ok(Some(links))
    }
}
