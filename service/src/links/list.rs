use std::str::FromStr;

use domain::address::fold;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, JoinType, Order, QueryFilter, QueryOrder, QuerySelect, Select,
};

use super::entity::{link_tag, link_total, url};
use super::search::Search;
use super::{Link, Status};
use crate::access::Permission::{Administer, ReadLinks};
use crate::accounts::{Email, workspaces};
use crate::paging::bad_cursor;
use crate::{Actor, Error, Page, Pith, Result};

pub const MAX_LIMIT: u64 = 200;
const MOST_TAGS_OFFERED: u64 = 500;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Words in any order, or one of our short links.
    pub search: String,
    pub tag: Option<String>,
    /// With none, every link that isn't in the trash.
    pub status: Option<Status>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    MostClicks,
    FewestClicks,
}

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
    page(pith, Some(actor.workspace_id), listing).await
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
    let page = page(pith, workspace_id, &listing).await?;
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

async fn page(pith: &Pith, workspace_id: Option<i64>, listing: &Listing) -> Result<Page<Link>> {
    let limit = listing.limit.unwrap_or(50);
    if !(1..=MAX_LIMIT).contains(&limit) {
        return Err(Error::invalid("limit", "The limit must be from 1 to 200."));
    }
    let sort = listing.sort;
    let select =
        sort.select(workspace_id, listing.cursor.as_deref())?.filter(listing.filter.condition(pith).await?);
    let rows = select.limit(limit + 1).all(pith.store.read()).await?;
    let links = Link::complete(pith.store.read(), rows).await?;
    Ok(Page::cut(links, limit, |link| sort.cursor_after(link)))
}

impl Filter {
    pub(super) async fn condition(&self, pith: &Pith) -> Result<Condition> {
        Ok(self.besides_search().add(Search::parse(pith, &self.search).await?.condition()))
    }

    fn besides_search(&self) -> Condition {
        use url::Column::{DeletedAt, DisabledBy};
        let on_blocked_domain = Expr::cust(
            "EXISTS (SELECT 1 FROM blocked_domain
                     WHERE substr('.' || url.host, length(url.host) - length(domain) + 1) = '.' || domain)",
        );
        let present = Condition::all().add(DeletedAt.is_null());
        let status = match self.status {
            None => present,
            Some(Status::Active) => present.add(DisabledBy.is_null()).add(on_blocked_domain.not()),
            Some(Status::Blocked) => present.add(DisabledBy.is_null()).add(on_blocked_domain),
            Some(Status::Disabled) => present.add(DisabledBy.is_not_null()),
            Some(Status::Deleted) => Condition::all().add(DeletedAt.is_not_null()),
        };
        status.add_option(self.tag.as_ref().map(|tag| {
            let mut tagged = Query::select();
            tagged.expr(Expr::cust("1")).from(link_tag::Entity);
            tagged.and_where(link_tag::Column::LinkId.into_expr().equals(url::Column::Id.as_column_ref()));
            Expr::exists(
                tagged.and_where(link_tag::Column::Fold.eq(fold(tag.trim()).replace('\0', " "))).to_owned(),
            )
        }))
    }
}

impl Sort {
    pub const ALL: [Self; 4] = [Self::Newest, Self::Oldest, Self::MostClicks, Self::FewestClicks];

    pub fn name(self) -> &'static str {
        match self {
            Self::Newest => "-created_at",
            Self::Oldest => "created_at",
            Self::MostClicks => "-clicks",
            Self::FewestClicks => "clicks",
        }
    }

    fn is_by_clicks(self) -> bool {
        matches!(self, Self::MostClicks | Self::FewestClicks)
    }

    fn cursor_after(self, link: &Link) -> String {
        let value = if self.is_by_clicks() { link.clicks } else { link.created_at.0 };
        format!("{}.{value}.{}", self as u8, link.id)
    }

    /// The links in this order, from a cursor on, along an index.
    fn select(self, workspace_id: Option<i64>, cursor: Option<&str>) -> Result<Select<url::Entity>> {
        let mut select = url::Entity::find();
        let [workspace, value, id] = if self.is_by_clicks() {
            use link_total::Column::{Clicks, LinkId, WorkspaceId};
            let totals = url::Entity::belongs_to(link_total::Entity).from(url::Column::Id).to(LinkId);
            select = select.join(JoinType::InnerJoin, totals.into());
            [WorkspaceId, Clicks, LinkId].map(ColumnTrait::into_expr)
        } else {
            [url::Column::WorkspaceId, url::Column::CreatedAt, url::Column::Id].map(ColumnTrait::into_expr)
        };
        let descending = matches!(self, Self::Newest | Self::MostClicks);
        let order = if descending { Order::Desc } else { Order::Asc };
        let past =
            |column: &Expr, at: i64| if descending { column.clone().lt(at) } else { column.clone().gt(at) };
        let cursor = cursor.map(|cursor| self.read_cursor(cursor).ok_or_else(bad_cursor)).transpose()?;

        let Some(workspace_id) = workspace_id else {
            // No index spans the workspaces but the primary key, which is in order of making.
            return Ok(select
                .filter(Condition::all().add_option(cursor.map(|(_, last)| past(&id, last))))
                .order_by(id, order));
        };
        if let Some((at, last)) = cursor {
            // Not a row comparison, which PostgreSQL wouldn't push down to a shard.
            let from = if descending { value.clone().lte(at) } else { value.clone().gte(at) };
            select = select.filter(from.and(past(&value, at).or(past(&id, last))));
        }
        Ok(select.filter(workspace.eq(workspace_id)).order_by(value, order.clone()).order_by(id, order))
    }

    fn read_cursor(self, cursor: &str) -> Option<(i64, i64)> {
        match cursor.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<i64>>>()?[..] {
            [sort, value, id] if sort == self as i64 => Some((value, id)),
            _ => None,
        }
    }
}

impl FromStr for Sort {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let sort = Self::ALL.into_iter().find(|sort| sort.name() == name);
        sort.ok_or_else(|| {
            Error::invalid("sort", "Sort by created_at or clicks, with - in front for descending.")
        })
    }
}
