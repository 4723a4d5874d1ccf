//! How many links a workspace has outside the trash, and their clicks.

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use crate::access::Permission::ReadLinks;
use crate::links::tables::Rows;
use crate::links::tables::entity::link_total;
use crate::storage::Store;
use crate::{Actor, Result, WorkspaceId};

/// The fields of [`Totals`], over rows of `link_total`.
pub(super) const SUMS: &str =
    "count(*), CAST(coalesce(sum(clicks), 0) AS BIGINT), CAST(coalesce(sum(bot_clicks), 0) AS BIGINT)";

#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub links: i64,
    pub clicks: i64,
    pub bot_clicks: i64,
}

/// The trash has an index of its own, so this reads no other row of `url`.
pub(super) fn not_in_trash(workspace_id: WorkspaceId) -> Expr {
    Expr::cust(format!(
        "link_total.link_id NOT IN \
        (SELECT url.id FROM url WHERE url.workspace_id = {workspace_id} AND url.deleted_at IS NOT NULL)"
    ))
}

pub async fn totals(store: &Store, actor: &Actor) -> Result<Totals> {
    actor.require(ReadLinks)?;
    Rows::ALL.require_readable(store)?;
    let select = link_total::Entity::find().select_only().expr(Expr::cust(SUMS));
    let select = select.filter(link_total::Column::WorkspaceId.eq(actor.workspace_id));
    let row: Option<(i64, i64, i64)> =
        select.filter(not_in_trash(actor.workspace_id)).into_tuple().one(store.read()).await?;
    let (links, clicks, bot_clicks) = row.unwrap_or_default();
    Ok(Totals { links, clicks, bot_clicks })
}
