use sea_orm::{QueryFilter, QuerySelect};

use super::{Filter, Link, Sort};
use crate::access::Permission::{Administer, ReadLinks};
use crate::accounts::{Email, workspaces};
use crate::store::shards::Keys;
use crate::{Actor, Error, Page, Pith, Result};

pub const MAX_LIMIT: u64 = 200;
const MOST_TAGS_OFFERED: u64 = 500;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub filter: Filter,
    pub sort: Sort,
    pub limit: Option<u64>,
    pub cursor: Option<String>,
}

/// A link as an admin sees it.
#[derive(Clone, Debug)]
pub struct Owned {
    pub link: Link,
    pub owner: Option<String>,
}

pub async fn list(pith: &Pith, actor: &Actor, listing: &Listing) -> Result<Page<Link>> {
    actor.require(ReadLinks)?;
    list_in(pith, Some(actor.workspace_id), listing).await
}

/// Every workspace's links. A search for a user's email address lists theirs.
pub async fn list_everyones(pith: &Pith, actor: &Actor, mut listing: Listing) -> Result<Page<Owned>> {
    actor.require(Administer)?;
    let mut workspace_id = None;
    if let Ok(email) = Email::parse(&listing.filter.search)
        && let Ok(theirs) = workspaces::of(pith, &email).await
    {
        workspace_id = Some(theirs);
        listing.filter.search.clear();
    }
    let page = list_in(pith, workspace_id, &listing).await?;
    let owners = workspaces::owners(pith, page.items.iter().map(|link| link.workspace_id).collect()).await?;
    Ok(page.map(|link| Owned { owner: owners.get(&link.workspace_id).cloned(), link }))
}

/// The workspace's tags, in alphabetical order.
pub async fn tags(pith: &Pith, actor: &Actor) -> Result<Vec<String>> {
    actor.require(ReadLinks)?;
    // One index seek per tag, however many links carry it. Both databases take this as it stands.
    const DISTINCT: &str = "
        WITH RECURSIVE tag (fold) AS (
            SELECT min(fold) FROM link_tag WHERE workspace_id = $1
            UNION ALL
            SELECT (SELECT min(fold) FROM link_tag WHERE workspace_id = $1 AND fold > tag.fold)
            FROM tag WHERE tag.fold IS NOT NULL
        )
        SELECT (SELECT name FROM link_tag WHERE workspace_id = $1 AND fold = tag.fold ORDER BY link_id LIMIT 1)
        FROM tag WHERE tag.fold IS NOT NULL LIMIT $2";
    let values = [actor.workspace_id.into(), (MOST_TAGS_OFFERED as i64).into()];
    let query = sea_orm::Statement::from_sql_and_values(pith.store.backend(), DISTINCT, values);
    let rows = sea_orm::ConnectionTrait::query_all_raw(pith.store.read(), query).await?;
    Ok(rows.iter().map(|row| row.try_get_by_index(0)).collect::<Result<_, _>>()?)
}

pub(crate) fn check_limit(limit: u64) -> Result<u64> {
    let refusal = || Error::invalid("limit", "The limit must be from 1 to 200.");
    (1..=MAX_LIMIT).contains(&limit).then_some(limit).ok_or_else(refusal)
}

pub(crate) async fn list_in(pith: &Pith, workspace_id: Option<i64>, listing: &Listing) -> Result<Page<Link>> {
    let limit = check_limit(listing.limit.unwrap_or(50))?;
    pith.store.reach(Keys::ALL)?;
    let sort = listing.sort;
    let (condition, reach) = listing.filter.condition(pith, workspace_id).await?;
    let select = sort.select(workspace_id, listing.cursor.as_deref(), reach)?.filter(condition);
    let mut rows = select.limit(limit + 1).all(pith.store.read()).await?;
    let has_more = rows.len() as u64 > limit;
    rows.truncate(limit as usize);
    let last = rows.last().filter(|_| has_more).cloned().map(Link::from_row).transpose()?;
    let items = Link::complete(pith.store.read(), rows).await?;
    // The last row may have been left out, and the next page still begins after it.
    let next_cursor =
        last.map(|last| sort.cursor_after(items.last().filter(|it| it.id == last.id).unwrap_or(&last)));
    Ok(Page { items, next_cursor })
}
