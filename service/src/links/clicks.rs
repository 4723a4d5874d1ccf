//! Each link’s total of clicks, which the statistics and a click limit keep through these functions.

use std::collections::{BTreeMap, HashMap};

use sea_orm::sea_query::{Expr, Query};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, QueryFilter,
    QuerySelect, Statement,
};

use super::tables::entity::link_total::{Column, Entity, Model};
use crate::storage::{among, sql, with_rows};
use crate::{LinkId, Time, WorkspaceId};

#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    pub people: i64,
    pub bots: i64,
    /// Those of the people who went to the fallback.
    pub fallbacks: i64,
    /// One of the people scanned its QR code.
    pub has_scan: bool,
    /// Of a person.
    pub last_click: Option<Time>,
}

/// A link that has been deleted for good has no row, and so is skipped.
pub(crate) async fn add(txn: &DatabaseTransaction, sums: &[(LinkId, Sum)]) -> Result<(), DbErr> {
    let backend = txn.get_database_backend();
    let column = |value: fn(&(LinkId, Sum)) -> i64| sums.iter().map(value).collect::<Vec<_>>();
    let statement = if backend == DbBackend::Postgres {
        // The rows are locked in order first, so that two nodes' drains can't deadlock.
        const ADD: &str = "
            WITH locked AS MATERIALIZED (SELECT link_id FROM link_total WHERE link_id = ANY ($1)
            ORDER BY link_id FOR UPDATE)
            UPDATE link_total SET clicks = clicks + people, bot_clicks = bot_clicks + bots,
            fallback_clicks = fallback_clicks + fallbacks,
                last_click_at = greatest(last_click_at, nullif(last_click, 0))
            FROM unnest($1, $2, $3, $4, $5) AS sum (link, people, bots, last_click, fallbacks)
            WHERE link_id = link AND link_id = ANY (ARRAY (SELECT link_id FROM locked))";
        let last_clicks = column(|(_, sum)| sum.last_click.unwrap_or_default().0);
        let columns = [
            column(|(link, _)| link.0),
            column(|(_, sum)| sum.people),
            column(|(_, sum)| sum.bots),
            last_clicks,
            column(|(_, sum)| sum.fallbacks),
        ];
        Statement::from_sql_and_values(backend, ADD, columns.map(Into::into))
    } else {
        let rows = vec!["(?, ?, ?, ?, ?)"; sums.len()].join(",");
        let sql = format!(
            "UPDATE link_total SET clicks = clicks + column2, bot_clicks = bot_clicks + column3,
                fallback_clicks = fallback_clicks + column5,
                last_click_at = nullif(max(coalesce(last_click_at, 0), column4), 0)
             FROM (VALUES {rows}) WHERE link_id = column1"
        );
        let values = sums.iter().flat_map(|(link, sum)| {
            [link.0, sum.people, sum.bots, sum.last_click.unwrap_or_default().0, sum.fallbacks]
        });
        Statement::from_sql_and_values(backend, sql, values.map(Into::into))
    };
    if !sums.is_empty() {
        txn.execute_raw(statement).await?;
    }
    mark_printed(txn, sums.iter().filter(|(_, sum)| sum.has_scan).map(|(link, _)| *link).collect()).await
}

/// Notes that the links' QR codes have been downloaded or scanned.
pub(crate) async fn mark_printed(db: &impl ConnectionTrait, ids: Vec<LinkId>) -> Result<(), DbErr> {
    if !ids.is_empty() {
        let update = Entity::update_many().col_expr(Column::IsPrinted, Expr::val(true));
        update.filter(Column::LinkId.is_in(ids)).filter(Column::IsPrinted.eq(false)).exec(db).await?;
    }
    Ok(())
}

/// Adds clicks from another shortener's log. A person's leaves the undated part of the total, or adds to the
/// total once that is used up. A bot's stays in it, so the total is still the one that the other showed.
pub(crate) async fn date(txn: &DatabaseTransaction, sums: BTreeMap<LinkId, Sum>) -> Result<(), DbErr> {
    const DATE: &str = "
        WITH dated (link, people, bots, latest) AS (VALUES $ROWS)
        UPDATE link_total SET
            clicks = clicks + CASE WHEN people > imported_clicks THEN people - imported_clicks ELSE 0 END,
            imported_clicks = CASE WHEN people > imported_clicks THEN 0 ELSE imported_clicks - people END,
            bot_clicks = bot_clicks + bots,
            last_click_at = CASE WHEN latest > coalesce(last_click_at, 0) THEN latest ELSE last_click_at END
        FROM dated WHERE link_id = link";
    let row = |(link, sum): (LinkId, Sum)| {
        [link.0, sum.people, sum.bots, sum.last_click.unwrap_or_default().0].map(Into::into)
    };
    with_rows(txn, DATE, sums.into_iter().map(row).collect()).await.map(drop)
}

/// Whose statistics a link's clicks go to, and from when.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub workspace_id: WorkspaceId,
    /// When its statistics were last erased.
    pub erased_at: Time,
}

/// Of those links that still exist.
pub(crate) async fn homes(db: &impl ConnectionTrait, ids: &[LinkId]) -> Result<Homes, DbErr> {
    // Most share their home, and a row for each would cost several times the lookup.
    let mut select = Query::select();
    select.column(Column::WorkspaceId).expr(Expr::cust("CAST(coalesce(erased_at, 0) AS BIGINT)"));
    select.expr(Expr::cust("string_agg(CAST(link_id AS TEXT), ' ')")).from(Entity);
    select.and_where(among(db.get_database_backend(), "link_id", ids));
    let mut homes = Homes::with_capacity_and_hasher(ids.len(), Default::default());
    for row in db.query_all(select.group_by_columns([Column::WorkspaceId, Column::ErasedAt])).await? {
        let home = Home { workspace_id: row.try_get_by_index(0)?, erased_at: row.try_get_by_index(1)? };
        let links: String = row.try_get_by_index(2)?;
        homes.extend(links.split(' ').flat_map(str::parse).map(|link: LinkId| (link, home)));
    }
    Ok(homes)
}

pub(crate) type Homes = HashMap<LinkId, Home, foldhash::fast::RandomState>;

pub(crate) async fn erase(txn: &DatabaseTransaction, id: LinkId, now: Time) -> Result<(), DbErr> {
    let counts = [Column::Clicks, Column::BotClicks, Column::ImportedClicks, Column::FallbackClicks];
    let reset = counts.into_iter().fold(Entity::update_many(), |reset, it| reset.col_expr(it, Expr::val(0)));
    let reset = reset.col_expr(Column::LastClickAt, Expr::null()).col_expr(Column::ErasedAt, Expr::val(now));
    reset.filter(Column::LinkId.eq(id)).exec(txn).await.map(drop)
}

pub(crate) async fn erased_since(
    db: &impl ConnectionTrait,
    since: Time,
) -> Result<Vec<(LinkId, Time)>, DbErr> {
    let select =
        Entity::find().select_only().column(Column::LinkId).expr(Expr::cust("CAST(erased_at AS BIGINT)"));
    select.filter(Column::ErasedAt.gte(since)).into_tuple().all(db).await
}

/// Gives the erasures after one moment another.
pub(crate) async fn redate_erasures(db: &impl ConnectionTrait, after: Time, to: Time) -> Result<(), DbErr> {
    let update = Entity::update_many().col_expr(Column::ErasedAt, Expr::val(to));
    update.filter(Column::ErasedAt.gt(after)).exec(db).await.map(drop)
}

/// How many more visitors its limit lets through.
pub(crate) async fn places_left(db: &impl ConnectionTrait, id: LinkId) -> Result<i64, DbErr> {
    Entity::find_by_id(id).one(db).await.map(places_in)
}

/// The same, and nobody else takes any until the transaction ends.
pub(crate) async fn lock_places(txn: &DatabaseTransaction, id: LinkId) -> Result<i64, DbErr> {
    Entity::find_by_id(id).lock_exclusive().one(txn).await.map(places_in)
}

/// Takes so many if they are all there, and then says how many are left.
pub(crate) async fn take_places(
    txn: &DatabaseTransaction,
    id: LinkId,
    wanted: i64,
) -> Result<Option<i64>, DbErr> {
    const TAKE: &str = "
        UPDATE link_total SET admitted = admitted + $1
        WHERE link_id = $2 AND (click_limit IS NULL OR admitted + $1 <= click_limit)
        RETURNING click_limit - admitted";
    let take = Statement::from_sql_and_values(txn.get_database_backend(), TAKE, [wanted.into(), id.into()]);
    let left = sql::column::<Option<i64>>(&txn.query_all_raw(take).await?)?;
    Ok(left.first().map(|left| left.unwrap_or(i64::MAX)))
}

/// The limit may have been lifted a moment ago, or the link deleted for good.
fn places_in(total: Option<Model>) -> i64 {
    total.map_or(0, |total| (total.click_limit.unwrap_or(i64::MAX) - total.admitted).max(0))
}
