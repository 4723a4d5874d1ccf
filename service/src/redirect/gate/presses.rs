//! The presses of a link's button that were let through. Someone who presses again while the destination
//! loads is the same click, on whichever node.

use std::collections::HashSet;
use std::time::Duration;

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;
use sea_orm::{IntoActiveModel, QuerySelect};
use tokio::time::timeout;

use crate::storage::Store;
use crate::{LinkId, Time};

/// Long enough for a slow destination, and too short for the page to be a way round a limit.
const REPEATABLE_FOR: Duration = Duration::from_mins(5);
/// How long a link with no limit waits for the database, which it can do without.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

/// What the form on a link's own page sent.
#[derive(Clone, Copy, Debug)]
pub struct Press<'a> {
    /// A random number that tells that showing of the page from every other.
    pub page: Option<i64>,
    pub password: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Admission {
    First,
    Again,
    UsedUp,
}

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "press")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub link_id: LinkId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub page: i64,
    pub at: Time,
}

no_relations!();

/// Those of some pages whose button has lately let someone through.
pub(super) async fn recent(
    db: &impl ConnectionTrait,
    link_id: LinkId,
    pages: &[i64],
    now: Time,
) -> Result<HashSet<i64>, DbErr> {
    let mut found = HashSet::new();
    for pages in pages.chunks(1_000) {
        let select = Entity::find().select_only().column(Column::Page).filter(Column::LinkId.eq(link_id));
        let select = select.filter(Column::Page.is_in(pages.to_vec())).filter(is_recent(now));
        found.extend(select.into_tuple::<i64>().all(db).await?);
    }
    Ok(found)
}

/// Says whether it is new.
pub(super) async fn remember(
    db: &impl ConnectionTrait,
    link_id: LinkId,
    page: i64,
    now: Time,
) -> Result<bool, DbErr> {
    let mut if_old = OnConflict::columns([Column::LinkId, Column::Page]);
    if_old.update_column(Column::At).action_and_where(sea_orm::ExprTrait::not(is_recent(now)));
    let insert = Entity::insert(Model { link_id, page, at: now }.into_active_model()).on_conflict(if_old);
    Ok(insert.exec_without_returning(db).await? == 1)
}

fn is_recent(now: Time) -> Expr {
    Column::At.between(now.minus(REPEATABLE_FOR), now.plus(REPEATABLE_FOR))
}

pub(super) async fn admit_without_limit(store: &Store, link_id: LinkId, page: Option<i64>) -> Admission {
    let Some(page) = page.filter(|_| store.is_answering()) else { return Admission::First };
    match timeout(LONGEST_WAIT, remember(store.write(), link_id, page, store.now())).await {
        Ok(Ok(false)) => Admission::Again,
        _ => Admission::First,
    }
}

pub(crate) async fn forget_presses(store: &Store) -> Result<(), DbErr> {
    let is_old = sea_orm::ExprTrait::not(is_recent(store.now()));
    Entity::delete_many().filter(is_old).exec(store.write()).await.map(drop)
}
