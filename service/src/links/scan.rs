//! Reading links in order, for the questions that no query can answer alone.

use sea_orm::{Condition, QueryFilter, QuerySelect};

use super::entity::url;
use super::filter::Reach;
use super::{Filter, Link, Sort};
use crate::store::shards::Keys;
use crate::{Pith, Result};

const ROWS_AT_ONCE: usize = 500;

/// The first so many rows, from a cursor on, of which `keep` makes something.
pub(super) async fn sift<T>(
    pith: &Pith,
    workspace_id: Option<i64>,
    (sort, mut cursor): (Sort, Option<String>),
    (condition, reach): (Condition, Reach),
    wanted: usize,
    keep: impl Fn(url::Model, &Link) -> Option<T>,
) -> Result<Vec<T>> {
    let (db, mut kept, mut asked) = (pith.store.read(), Vec::new(), wanted.min(ROWS_AT_ONCE));
    loop {
        let select = sort.select(workspace_id, cursor.as_deref(), reach)?.filter(condition.clone());
        let rows = select.limit(asked as u64).all(db).await?;
        let last = rows.get(asked - 1).cloned();
        for row in rows {
            kept.extend(keep(row.clone(), &Link::from_row(row)?));
        }
        kept.truncate(wanted);
        let Some(last) = last.filter(|_| kept.len() < wanted) else { return Ok(kept) };
        let whole = Link::complete(db, vec![last.clone()]).await?.pop();
        (cursor, asked) =
            (Some(sort.cursor_after(&whole.map_or_else(|| Link::from_row(last), Ok)?)), ROWS_AT_ONCE);
    }
}

/// Every workspace's matches of a filter, newest first, without their aliases, tags and totals.
pub(crate) struct Scan<'a> {
    filter: &'a Filter,
    found: (Condition, Reach),
    cursor: Option<String>,
}

impl<'a> Scan<'a> {
    pub async fn new(pith: &Pith, filter: &'a Filter) -> Result<Self> {
        pith.store.reach(Keys::ALL)?;
        Ok(Self { filter, found: filter.condition(pith, None).await?, cursor: None })
    }

    /// A step can find none and still not be the last.
    pub async fn next(&mut self, pith: &Pith) -> Result<Option<Vec<Link>>> {
        let select =
            Sort::Newest.select(None, self.cursor.as_deref(), self.found.1)?.filter(self.found.0.clone());
        let rows = select.limit(ROWS_AT_ONCE as u64).all(pith.store.read()).await?;
        let mut links = rows.into_iter().map(Link::from_row).collect::<Result<Vec<_>, _>>()?;
        let Some(last) = links.last() else { return Ok(None) };
        self.cursor = Some(Sort::Newest.cursor_after(last));
        links.retain(|link| self.filter.admits(pith, link));
        Ok(Some(links))
    }
}

/// A workspace's matches of a filter, oldest first, holding no connection between steps.
pub(crate) struct Reading {
    workspace_id: i64,
    filter: Filter,
    found: (Condition, Reach),
    cursor: Option<String>,
}

impl Reading {
    pub async fn new(pith: &Pith, workspace_id: i64, filter: Filter) -> Result<Self> {
        pith.store.reach(Keys::ALL)?;
        Ok(Self {
            found: filter.condition(pith, Some(workspace_id)).await?,
            workspace_id,
            filter,
            cursor: None,
        })
    }

    /// A step can find none and still not be the last.
    pub async fn next(&mut self, pith: &Pith) -> Result<Option<Vec<Link>>> {
        let select = Sort::Oldest.select(Some(self.workspace_id), self.cursor.as_deref(), self.found.1)?;
        let rows =
            select.filter(self.found.0.clone()).limit(ROWS_AT_ONCE as u64).all(pith.store.read()).await?;
        let Some(last) = rows.last() else { return Ok(None) };
        self.cursor = Some(Sort::Oldest.cursor_after(&Link::from_row(last.clone())?));
        let mut links = Link::complete(pith.store.read(), rows).await?;
        links.retain(|link| self.filter.admits(pith, link));
        Ok(Some(links))
    }
}
