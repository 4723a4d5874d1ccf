//! What was sent, and sending it again.

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::Delivery;
use super::entity::delivery::{Column, Entity};
use super::entity::webhook;
use super::manage::get;
use crate::storage::Store;
use crate::storage::paging::cursor_or;
use crate::{Actor, DeliveryId, Error, Page, Result, WebhookId, clock};

const PER_PAGE: u64 = 50;
/// Of those that have ended, for each webhook.
const MOST_KEPT: u64 = 1_000;

/// The newest first.
pub async fn deliveries(
    store: &Store,
    actor: &Actor,
    id: WebhookId,
    cursor: Option<&str>,
) -> Result<Page<Delivery>> {
    get(store, actor, id).await?;
    let before = cursor_or(cursor, i64::MAX)?;
    let select = Entity::find().filter(Column::WebhookId.eq(id)).filter(Column::Id.lt(before));
    let rows = select.order_by_desc(Column::Id).limit(PER_PAGE + 1).all(store.read()).await?;
    Ok(Page::cut(rows, PER_PAGE, |row| row.id.to_string()))
}

/// It goes at once, even if the webhook was resting after failures.
pub async fn resend(store: &Store, actor: &Actor, id: WebhookId, delivery: DeliveryId) -> Result<()> {
    if get(store, actor, id).await?.paused_for.is_some() {
        return Err(Error::refused("This webhook is paused. Turn it on first."));
    }
    let db = store.write();
    let now = store.now();
    let again =
        Entity::update_many().col_expr(Column::NextAt, Expr::val(now)).filter(Column::WebhookId.eq(id));
    if again.filter(Column::Id.eq(delivery)).exec(db).await?.rows_affected == 0 {
        return Err(Error::NotFound);
    }
    use webhook::Column::{Failures, Id, NextAt};
    let wake = webhook::Entity::update_many().col_expr(NextAt, Expr::val(now));
    Ok(wake.filter(Id.eq(id)).filter(ColumnTrait::gt(&Failures, 0)).exec(db).await.map(drop)?)
}

pub(super) async fn trim(store: &Store, id: WebhookId) -> Result<(), DbErr> {
    let ended = Expr::col("webhook_id").eq(id).and(Expr::col("next_at").is_null());
    let newest =
        Entity::find().select_only().column(Column::Id).filter(ended.clone()).order_by_desc(Column::Id);
    if let Some(last) = newest.offset(MOST_KEPT).into_tuple::<i64>().one(store.read()).await? {
        Entity::delete_many().filter(ended.and(Expr::col("id").lte(last))).exec(store.write()).await?;
    }
    Ok(())
}

/// A delivery holds a link's destination, which mustn't outlast the link by long. Nor does a deleted
/// workspace keep its webhooks.
pub(crate) async fn tidy(store: &Store) -> Result<(), DbErr> {
    let is_old = Expr::col("created_at").lt(store.now().minus(clock::DAY * 30));
    Entity::delete_many().filter(is_old).exec(store.write()).await?;
    let is_orphan =
        Expr::cust("EXISTS (SELECT 1 FROM workspace WHERE id = workspace_id AND standing = 'deleted')");
    webhook::Entity::delete_many().filter(is_orphan).exec(store.write()).await.map(drop)
}
