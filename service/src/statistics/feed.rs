//! Visits in the order in which they were recorded. Their writers take turns, so that is the order of their
//! ids.

use std::ops::Range;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{Condition, ConnectionTrait, DbErr};

use super::visit::{self, Visit};
use crate::storage::{Store, sql};
use crate::{Time, WorkspaceId};

pub(crate) async fn newest(store: &Store) -> Result<i64, DbErr> {
    let select = Query::select().expr(Expr::cust("coalesce(max(id), 0)")).from("visit").take();
    sql::value(store.quick_statistics().query_one(&select).await?)
}

fn among(ids: Range<i64>) -> Expr {
    Expr::col("id").gte(ids.start).and(Expr::col("id").lt(ids.end))
}

/// Hides the workspace's index, which is in another order.
fn workspace() -> Expr {
    Expr::cust("workspace_id + 0")
}

/// The workspaces that have a visit among some ids.
pub(crate) async fn visited(store: &Store, ids: Range<i64>) -> Result<Vec<WorkspaceId>, DbErr> {
    let select = Query::select().distinct().expr(workspace()).from("visit").and_where(among(ids)).take();
    sql::column(&store.quick_statistics().query_all(&select).await?)
}

/// A workspace's first so many clicks by people among some ids, each with its id.
pub(crate) async fn read(
    store: &Store,
    workspace_id: WorkspaceId,
    ids: Range<i64>,
    since: Time,
    most: u64,
) -> Result<Vec<(i64, Visit)>, DbErr> {
    let theirs = workspace().eq(workspace_id).and(Expr::col("at").gte(since)).and(Expr::cust("NOT is_bot"));
    let mut first = Query::select();
    first
        .column("id")
        .from("visit")
        .and_where(among(ids).and(theirs))
        .order_by("id", sea_orm::Order::Asc)
        .limit(most);
    let which = Condition::all().add(Expr::col("id").in_subquery(first));
    let mut visits = visit::read(store.quick_statistics(), which, sea_orm::Order::Asc, 0, most).await?;
    visits.sort_unstable_by_key(|(id, _)| *id);
    Ok(visits)
}
