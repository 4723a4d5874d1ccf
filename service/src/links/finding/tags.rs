//! A workspace's tags as things of their own. A tag exists while a link that isn't in the trash has it.

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, JoinType, Order, PaginatorTrait, QueryFilter, QueryOrder,
    QuerySelect, Select, Statement,
};

use super::numbered::{Numbered, Window};
use super::totals::{SUMS, Totals, not_in_trash};
use crate::access::Permission::ReadLinks;
use crate::links::link::tag_key;
use crate::links::tables::Rows;
use crate::links::tables::entity::{link_tag, link_total};
use crate::storage::{Store, paging, sql};
use crate::{Actor, Page, Result, WorkspaceId};

const MOST_OFFERED: i64 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagOrder {
    Name,
    Links,
    Clicks,
    ClicksAndBots,
}

/// The workspace's tags, in alphabetical order.
pub async fn tags(store: &Store, actor: &Actor) -> Result<Vec<String>> {
    actor.require(ReadLinks)?;
    // One index seek per tag, however many links carry it. Both databases take this as it stands.
    const DISTINCT: &str = "
        WITH RECURSIVE tag (fold) AS (
            SELECT min(fold) FROM link_tag WHERE workspace_id = $1
            UNION ALL
            SELECT (SELECT min(fold) FROM link_tag WHERE workspace_id = $1 AND fold > tag.fold)
            FROM tag WHERE tag.fold IS NOT NULL
        )
        SELECT (SELECT name FROM link_tag WHERE workspace_id = $1 AND fold = tag.fold
        ORDER BY link_id LIMIT 1)
        FROM tag WHERE tag.fold IS NOT NULL LIMIT $2";
    let values = [actor.workspace_id.into(), MOST_OFFERED.into()];
    let query = Statement::from_sql_and_values(store.backend(), DISTINCT, values);
    let rows = store.read().query_all_raw(query).await?;
    Ok(sql::column(&rows)?)
}

fn in_use(workspace_id: WorkspaceId) -> Select<link_tag::Entity> {
    let totals = link_tag::Entity::belongs_to(link_total::Entity)
        .from(link_tag::Column::LinkId)
        .to(link_total::Column::LinkId);
    link_tag::Entity::find()
        .join(JoinType::InnerJoin, totals.into())
        .filter(link_tag::Column::WorkspaceId.eq(workspace_id))
        .filter(not_in_trash(workspace_id))
}

/// The tags whose names hold every word of a search, each with the totals of its links.
pub async fn tag_totals(
    store: &Store,
    actor: &Actor,
    search: &str,
    (by, is_descending): (TagOrder, bool),
    window: Window,
) -> Result<Numbered<(String, Totals)>> {
    actor.require(ReadLinks)?;
    Rows::ALL.require_readable(store)?;
    let db = store.read();
    let fold = link_tag::Column::Fold;
    let matches = paging::contains_all(fold.into_expr(), &paging::search_words(search)?);
    let select = in_use(actor.workspace_id).filter(matches).select_only().group_by(fold);
    let total = select.clone().column(fold).count(db).await?;

    let first = Expr::cust(match by {
        TagOrder::Name => "link_tag.fold",
        TagOrder::Links => "count(*)",
        TagOrder::Clicks => "sum(clicks)",
        TagOrder::ClicksAndBots => "sum(clicks + bot_clicks)",
    });
    let select = select.expr(Expr::cust("min(link_tag.name)")).expr(Expr::cust(SUMS));
    let select = select.order_by(first, if is_descending { Order::Desc } else { Order::Asc });
    let select = select.order_by_asc(fold).limit(window.take).offset(window.skip);
    let rows: Vec<(String, i64, i64, i64)> = select.into_tuple().all(db).await?;
    let items = rows
        .into_iter()
        .map(|(name, links, clicks, bot_clicks)| (name, Totals { links, clicks, bot_clicks }));
    Ok(Numbered { items: items.collect(), total })
}

/// The same, a page at a time.
pub async fn tag_page(
    store: &Store,
    actor: &Actor,
    search: &str,
    order: (TagOrder, bool),
    cursor: Option<&str>,
) -> Result<Page<(String, Totals)>> {
    let listed: u32 = paging::cursor_or(cursor, 0)?;
    let window = Window::new(listed.into(), paging::TABLE_ROWS);
    let Numbered { items, total } = tag_totals(store, actor, search, order, window).await?;
    let next = window.skip + window.take;
    Ok(Page { items, next_cursor: (next < total).then(|| next.to_string()) })
}

pub(crate) async fn tag_exists(store: &Store, workspace_id: WorkspaceId, tag: &str) -> Result<bool> {
    Rows::ALL.require_readable(store)?;
    let select = in_use(workspace_id).filter(link_tag::Column::Fold.eq(tag_key(tag)));
    Ok(select.one(store.read()).await?.is_some())
}
