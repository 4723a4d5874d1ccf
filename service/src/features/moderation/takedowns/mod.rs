//! Disabling every match of a filter, and banning their makers, in one action that can be undone.
//!
//! A takedown lists what it covers. Undoing it frees only what no other takedown, ban or admin has stopped.

mod matches;
mod settling;

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, SelectStatement};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
    QuerySelect, QueryTrait,
};

pub use super::entity::takedown::Model as Takedown;
pub use matches::{Matches, preview};
pub(crate) use settling::SettleTakedown;
use settling::settle;

use super::entity::takedown::{ActiveModel, Column, Entity};
use super::entity::{takedown_account as bans, takedown_link as covers};
use crate::access::Note;
use crate::access::Permission::Administer;
use crate::identity::Status;
use crate::identity::entity::account;
use crate::links::{Changes, Filter, LinkStore, Subscriber};
use crate::storage::jobs::{self, Job};
use crate::storage::{Store, with_rows};
use crate::{AccountId, Actor, Error, LinkId, Page, Result, TableQuery, TakedownId, Time};

/// How long a request works before it leaves the rest to the job.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

/// No admin is banned by it. `shown` is the [`Matches::digest`] of the preview that the admin acted on.
pub async fn take_down(
    link_store: &LinkStore,
    actor: &Actor,
    mut filter: Filter,
    shown: Option<&str>,
    bans_makers: bool,
) -> Result<Takedown> {
    actor.require(Administer)?;
    let matches = Matches::of(link_store, &mut filter, 2 * LONGEST_WAIT).await?;
    let matches = matches.ok_or(Error::refused("Filter the links first."))?;
    if matches.is_complete && shown.is_some_and(|shown| shown != matches.digest()) {
        return Err(Error::refused(
            "The matches have changed since you saw them, so nothing was done. Look again.",
        ));
    }
    let Matches { links, makers, is_complete } = matches;
    if !is_complete {
        return Err(Error::refused(
            "One action can take at most 100,000 links of 10,000 users, found within 16 seconds. \
             Narrow the filter, by time for example.",
        ));
    }
    if links.is_empty() {
        return Err(Error::refused("No links match."));
    }
    let txn = link_store.store.begin().await?;
    let is_to_be_banned = account::Column::Id.is_in(makers.into_iter().filter(|_| bans_makers));
    let makers = account::Entity::find().filter(is_to_be_banned);
    let makers = makers.filter(account::Column::IsAdmin.eq(false)).all(&txn).await?;
    let row = ActiveModel {
        id: NotSet,
        account_id: Set(actor.account_id),
        about: Set(filter.in_words()),
        links: Set(links.len() as i64),
        users: Set(makers.len() as i64),
        created_at: Set(link_store.store.now()),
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
    commit(link_store, txn, takedown.id, Note::by(actor, text)).await
}

async fn record_bans(
    txn: &DatabaseTransaction,
    takedown_id: TakedownId,
    makers: Vec<account::Model>,
) -> Result<()> {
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

pub async fn undo(link_store: &LinkStore, actor: &Actor, id: TakedownId) -> Result<Takedown> {
    actor.require(Administer)?;
    let txn = link_store.store.begin().await?;
    let update = Entity::update_many()
        .col_expr(Column::UndoneAt, Expr::val(link_store.store.now()))
        .col_expr(Column::IsSettled, Expr::val(false));
    let update = update.col_expr(Column::AccountId, Expr::val(actor.account_id)).filter(Column::Id.eq(id));
    let takedown = update
        .filter(Column::UndoneAt.is_null())
        .exec_with_returning(&txn)
        .await?
        .pop()
        .ok_or(Error::NotFound)?;
    commit(
        link_store,
        txn,
        id,
        Note::by(actor, format!("Undid the takedown of the links {}.", takedown.about)),
    )
    .await
}

pub async fn list(store: &Store, actor: &Actor, query: &TableQuery) -> Result<Page<Takedown>> {
    actor.require(Administer)?;
    query.run(store.read(), Entity::find(), (Column::Id, Column::About), |row| row.id).await
}

async fn commit(
    link_store: &LinkStore,
    txn: DatabaseTransaction,
    id: TakedownId,
    note: Note,
) -> Result<Takedown> {
    jobs::enqueue(
        &txn,
        link_store.store.now(),
        [SettleTakedown { takedown: id }.to_queue().after(LONGEST_WAIT)],
    )
    .await?;
    note.commit(&link_store.store, txn).await?;
    tokio::time::timeout(LONGEST_WAIT, settle(link_store, id)).await.unwrap_or(Ok(()))?;
    Entity::find_by_id(id).one(link_store.store.read()).await?.ok_or(Error::NotFound)
}

/// Selects those among some links that are covered by a takedown which hasn't been undone.
fn covered(ids: &[LinkId]) -> SelectStatement {
    let select = covers::Entity::find().select_only().column(covers::Column::LinkId);
    select
        .filter(covers::Column::LinkId.is_in(ids.to_vec()))
        .filter(covers::Column::TakedownId.in_subquery(live()))
        .into_query()
}

/// What each of those whom a takedown has banned was before.
async fn live_bans(
    db: &impl ConnectionTrait,
    account_ids: Vec<AccountId>,
) -> Result<HashMap<AccountId, Status>, DbErr> {
    let select = bans::Entity::find().filter(bans::Column::AccountId.is_in(account_ids));
    let rows = select.filter(bans::Column::TakedownId.in_subquery(live())).all(db).await?;
    Ok(rows.into_iter().map(|row| (row.account_id, row.status_before)).collect())
}

pub(crate) async fn forget_account(txn: &impl ConnectionTrait, id: AccountId) -> Result<(), DbErr> {
    bans::Entity::delete_many().filter(bans::Column::AccountId.eq(id)).exec(txn).await.map(drop)
}

/// Takes a link out of the takedowns once an admin has enabled it.
pub(crate) struct TakedownSubscriber;

#[async_trait]
impl Subscriber for TakedownSubscriber {
    async fn follow(&self, txn: &DatabaseTransaction, changes: &Changes, _: Time) -> Result<(), DbErr> {
        for id in &changes.enabled_by_admin {
            covers::Entity::delete_many().filter(covers::Column::LinkId.eq(*id)).exec(txn).await?;
        }
        Ok(())
    }
}

fn live() -> SelectStatement {
    Entity::find().select_only().column(Column::Id).filter(Column::UndoneAt.is_null()).into_query()
}
