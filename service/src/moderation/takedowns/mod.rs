//! Disabling every match of a filter, and banning their makers, in one action that can be undone.
//!
//! A takedown lists what it covers. Undoing it frees only what no other takedown, ban or admin has stopped.

mod matches;
mod settling;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, SelectStatement};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
    QuerySelect, QueryTrait,
};

pub use matches::{Matches, preview};
pub(crate) use settling::settle;

pub use super::entity::takedown::Model as Takedown;
use super::entity::takedown::{ActiveModel, Column, Entity};
use super::entity::{takedown_account as bans, takedown_link as covers};
use crate::access::Permission::Administer;
use crate::accounts::Status;
use crate::accounts::entity::account;
use crate::audit::Note;
use crate::jobs::{self, Job};
use crate::links::{Filter, LinkId};
use crate::store::with_rows;
use crate::{Actor, Error, Page, Pith, Result, TableQuery};

/// How long a request works before it leaves the rest to the job.
const PATIENCE: Duration = Duration::from_secs(8);

/// No admin is banned by it. `shown` is the [`Matches::digest`] of the preview that the admin acted on.
pub async fn take_down(
    pith: &Pith,
    actor: &Actor,
    mut filter: Filter,
    shown: Option<&str>,
    bans_makers: bool,
) -> Result<Takedown> {
    actor.require(Administer)?;
    let matches = Matches::of(pith, &mut filter, 2 * PATIENCE).await?;
    let matches = matches.ok_or(Error::refused("Filter the links first."))?;
    if matches.is_complete && shown.is_some_and(|shown| shown != matches.digest()) {
        return Err(Error::refused(
            "The matches have changed since you saw them, so nothing was done. Look again.",
        ));
    }
    let Matches { links, makers, is_complete } = matches;
    if !is_complete {
        return Err(Error::refused(
            "One action can take at most 100,000 links of 10,000 users, found within 16 seconds. Narrow the filter, by time for example.",
        ));
    }
    if links.is_empty() {
        return Err(Error::refused("No links match."));
    }
    let txn = pith.store.begin().await?;
    let is_to_be_banned = account::Column::Id.is_in(makers.into_iter().filter(|_| bans_makers));
    let makers = account::Entity::find().filter(is_to_be_banned);
    let makers = makers.filter(account::Column::IsAdmin.eq(false)).all(&txn).await?;
    let row = ActiveModel {
        id: NotSet,
        account_id: Set(actor.account_id),
        about: Set(filter.in_words()),
        links: Set(links.len() as i64),
        users: Set(makers.len() as i64),
        created_at: Set(pith.now()),
        undone_at: Set(None),
        is_settled: Set(false),
    };
    let takedown = row.insert(&txn).await?;
    let rows = links.into_iter().map(|link| [takedown.id.into(), link.into()]).collect();
    with_rows(&txn, "INSERT INTO takedown_link (takedown_id, link_id) VALUES $ROWS", rows).await?;
    record_bans(&txn, takedown.id, makers).await?;
    let text = format!(
        "Took down the links {}. Links: {}. Users banned: {}.",
        takedown.about, takedown.links, takedown.users
    );
    commit(pith, txn, takedown.id, Note::by(actor, text)).await
}

async fn record_bans(txn: &DatabaseTransaction, takedown_id: i64, makers: Vec<account::Model>) -> Result<()> {
    let earlier = live_bans(txn, makers.iter().map(|maker| maker.id).collect()).await?;
    let row = |maker: account::Model| {
        // If another takedown has banned them, undoing both must bring back what they were before either.
        let status_before =
            earlier.get(&maker.id).filter(|_| maker.status == Status::Banned).unwrap_or(&maker.status);
        [takedown_id.into(), maker.id.into(), (*status_before).into()]
    };
    const BAN: &str = "INSERT INTO takedown_account (takedown_id, account_id, status_before) VALUES $ROWS";
    with_rows(txn, BAN, makers.into_iter().map(row).collect()).await?;
    Ok(())
}

pub async fn undo(pith: &Pith, actor: &Actor, id: i64) -> Result<Takedown> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    let update = Entity::update_many()
        .col_expr(Column::UndoneAt, Expr::val(pith.now()))
        .col_expr(Column::IsSettled, Expr::val(false));
    let update = update.col_expr(Column::AccountId, Expr::val(actor.account_id)).filter(Column::Id.eq(id));
    let takedown = update
        .filter(Column::UndoneAt.is_null())
        .exec_with_returning(&txn)
        .await?
        .pop()
        .ok_or(Error::NotFound)?;
    commit(pith, txn, id, Note::by(actor, format!("Undid the takedown of the links {}.", takedown.about)))
        .await
}

pub async fn list(pith: &Pith, actor: &Actor, query: &TableQuery) -> Result<Page<Takedown>> {
    actor.require(Administer)?;
    query.run(pith.store.read(), Entity::find(), (Column::Id, Column::About), |row| row.id).await
}

async fn commit(pith: &Pith, txn: DatabaseTransaction, id: i64, note: Note) -> Result<Takedown> {
    jobs::enqueue(&txn, pith.now(), [Job::settle_takedown(id).after(PATIENCE)]).await?;
    note.commit(pith, txn).await?;
    tokio::time::timeout(PATIENCE, settle(pith, id)).await.unwrap_or(Ok(()))?;
    Entity::find_by_id(id).one(pith.store.read()).await?.ok_or(Error::NotFound)
}

/// Those among some links that a takedown covers, and hasn't been undone.
pub(crate) async fn covered(db: &impl ConnectionTrait, ids: &[LinkId]) -> Result<HashSet<i64>, DbErr> {
    let select = covers::Entity::find().filter(covers::Column::LinkId.is_in(ids.iter().map(|id| id.0)));
    Ok(select
        .filter(covers::Column::TakedownId.in_subquery(live()))
        .all(db)
        .await?
        .into_iter()
        .map(|row| row.link_id)
        .collect())
}

/// What each of those whom a takedown has banned was before.
async fn live_bans(db: &impl ConnectionTrait, account_ids: Vec<i64>) -> Result<HashMap<i64, Status>, DbErr> {
    let select = bans::Entity::find().filter(bans::Column::AccountId.is_in(account_ids));
    let rows = select.filter(bans::Column::TakedownId.in_subquery(live())).all(db).await?;
    Ok(rows.into_iter().map(|row| (row.account_id, row.status_before)).collect())
}

pub(crate) async fn forget_account(txn: &impl ConnectionTrait, id: i64) -> Result<(), DbErr> {
    bans::Entity::delete_many().filter(bans::Column::AccountId.eq(id)).exec(txn).await.map(drop)
}

pub(crate) async fn forget_link(txn: &impl ConnectionTrait, id: LinkId) -> Result<(), DbErr> {
    covers::Entity::delete_many().filter(covers::Column::LinkId.eq(id.0)).exec(txn).await.map(drop)
}

fn live() -> SelectStatement {
    Entity::find().select_only().column(Column::Id).filter(Column::UndoneAt.is_null()).into_query()
}
