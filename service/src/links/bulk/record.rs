//! What is stored of a change: what was asked, and how far it has come.

use std::time::Duration;

use entity::Column;
pub(super) use entity::{ActiveModel, Entity, Model};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
    QueryOrder, QuerySelect, Select,
};
use serde::{Deserialize, Serialize};

use super::Action;
use super::half_done::Before;
use crate::access::Permission::{ReadLinks, WriteLinks};
use crate::clock::DAY;
use crate::links::finding::Selection;
use crate::links::link::Link;
use crate::storage::Store;
use crate::storage::events::json;
use crate::{Actor, BulkChangeId, Code, Error, LinkId, Result, Time};

/// Until then it can be looked at, and undone.
const KEPT_FOR: Duration = DAY.saturating_mul(7);
const MOST_SKIPS_NAMED: usize = 1_000;

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "bulk_change")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: crate::BulkChangeId,
        pub workspace_id: crate::WorkspaceId,
        pub account_id: crate::AccountId,
        pub request: String,
        pub progress: String,
        pub is_done: bool,
        pub is_seen: bool,
        pub created_at: crate::Time,
    }

    no_relations!();
}

/// Stored as JSON, as are the next two, so a field is never renamed.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub selection: Selection,
    pub action: Action,
}

impl Request {
    /// As a change of so many links that is yet to begin.
    pub fn to_row(&self, store: &Store, actor: &Actor, matched: u64) -> ActiveModel {
        ActiveModel {
            id: NotSet,
            workspace_id: Set(actor.workspace_id),
            account_id: Set(actor.account_id),
            request: Set(json(self)),
            progress: Set(json(&Progress { matched, ..Progress::default() })),
            is_done: Set(false),
            is_seen: Set(false),
            created_at: Set(store.now()),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The links that were selected: as counted at the start, until it has gone through them all.
    pub matched: u64,
    /// Those of them that it has come to. Some needed no change.
    pub reached: u64,
    pub changed: u64,
    pub refused: u64,
    /// The first of those.
    pub skips: Vec<Skip>,
    /// Why it ended before it had reached them all.
    pub stopped: Option<String>,
    pub undone_by: Option<BulkChangeId>,
    /// As [`Walk::after`](crate::links::batch::Walk::after).
    pub(super) after: Option<(Time, LinkId)>,
    /// The keys of the tags from and to which it moved a public address, which undoing moves back.
    pub(super) moved_tag: Option<(String, String)>,
    /// Of the batch that is under way, with shards.
    pub(super) before: Option<Before>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skip {
    pub link: LinkId,
    pub address: String,
    pub reason: String,
}

impl Progress {
    /// Says whether the link was changed. A failure is no refusal, and ends the batch.
    pub(super) fn count<T>(&mut self, link: &Link, outcome: Result<T>) -> Result<bool> {
        match &outcome {
            Ok(_) => self.changed += 1,
            Err(failure) if failure.is_failure() || failure.code() == Code::Unavailable => {
                return Err(failure.clone());
            }
            Err(refusal) => {
                self.refused += 1;
                if self.skips.len() < MOST_SKIPS_NAMED {
                    let reason = format!("{:.300}", refusal.to_string());
                    self.skips.push(Skip { link: link.id, address: link.address().into(), reason });
                }
            }
        }
        Ok(outcome.is_ok())
    }
}

#[derive(Clone, Debug)]
pub struct BulkChange {
    pub id: BulkChangeId,
    pub action: Action,
    pub at: Time,
    pub progress: Progress,
    pub is_done: bool,
}

impl BulkChange {
    pub fn can_be_undone(&self) -> bool {
        let Progress { changed, undone_by, .. } = self.progress;
        let has_landings = matches!(&self.action, Action::Import(landings) if !landings.is_empty());
        self.action.can_be_undone() && undone_by.is_none() && (changed > 0 || has_landings || !self.is_done)
    }
}

impl Model {
    pub(super) fn read(&self) -> Result<(Request, Progress)> {
        let request = serde_json::from_str(&self.request).map_err(Error::internal)?;
        Ok((request, serde_json::from_str(&self.progress).map_err(Error::internal)?))
    }

    pub(super) fn shown(&self) -> Result<BulkChange> {
        let (Request { action, .. }, progress) = self.read()?;
        Ok(BulkChange { id: self.id, action, at: self.created_at, progress, is_done: self.is_done })
    }

    /// Gives `None` if the row is no longer as it was read.
    pub(super) async fn save(
        &self,
        db: &impl ConnectionTrait,
        progress: &Progress,
        is_done: bool,
    ) -> Result<Option<Self>> {
        let saved = Self { progress: json(progress), is_done, ..self.clone() };
        let update = Entity::update_many()
            .col_expr(Column::Progress, Expr::val(&saved.progress))
            .col_expr(Column::IsDone, Expr::val(is_done));
        let unmoved = update.filter(Column::Id.eq(self.id)).filter(Column::Progress.eq(&self.progress));
        Ok((unmoved.exec(db).await?.rows_affected == 1).then_some(saved))
    }
}

fn in_workspace(actor: &Actor, id: BulkChangeId) -> Select<Entity> {
    Entity::find_by_id(id).filter(Column::WorkspaceId.eq(actor.workspace_id))
}

/// Any of the workspace's.
pub async fn get(store: &Store, actor: &Actor, id: BulkChangeId) -> Result<BulkChange> {
    actor.require(ReadLinks)?;
    in_workspace(actor, id).one(store.read()).await?.ok_or(Error::NotFound)?.shown()
}

/// The same, with its next batch kept waiting until the transaction ends.
pub(super) async fn hold(txn: &DatabaseTransaction, actor: &Actor, id: BulkChangeId) -> Result<Model> {
    actor.require(WriteLinks)?;
    let row = in_workspace(actor, id).lock_exclusive().one(txn).await?.ok_or(Error::NotFound)?;
    actor.require_may_change(row.account_id).map(|()| row)
}

fn theirs(actor: &Actor) -> Condition {
    Condition::all()
        .add(Column::WorkspaceId.eq(actor.workspace_id))
        .add(Column::AccountId.eq(actor.account_id))
}

/// Those of the workspace's that are still kept, and can be read.
pub(crate) async fn get_all(store: &Store, actor: &Actor, ids: Vec<BulkChangeId>) -> Result<Vec<BulkChange>> {
    actor.require(ReadLinks)?;
    let select = Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id));
    let rows = select.filter(Column::Id.is_in(ids)).all(store.read()).await?;
    Ok(rows.iter().filter_map(|row| row.shown().ok()).collect())
}

/// The actor's changes that outlasted their requests, the newest first.
pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<BulkChange>> {
    actor.require(ReadLinks)?;
    let unseen = Entity::find().filter(theirs(actor)).filter(Column::IsSeen.eq(false));
    let rows = unseen.order_by_desc(Column::Id).limit(5).all(store.read()).await?;
    Ok(rows.iter().filter_map(|row| row.shown().ok()).collect())
}

/// Takes it off that list.
pub async fn dismiss(store: &Store, actor: &Actor, id: BulkChangeId) -> Result<()> {
    actor.require(ReadLinks)?;
    let update = Entity::update_many().col_expr(Column::IsSeen, Expr::val(true));
    update.filter(theirs(actor)).filter(Column::Id.eq(id)).exec(store.write()).await?;
    Ok(())
}

/// What it has done stays.
pub async fn stop(store: &Store, actor: &Actor, id: BulkChangeId) -> Result<()> {
    let txn = store.begin().await?;
    let row = hold(&txn, actor, id).await?;
    if !row.is_done {
        let stopped = Some(format!("{} stopped it.", actor.email));
        row.save(&txn, &Progress { stopped, ..row.read()?.1 }, true).await?;
    }
    Ok(txn.commit().await?)
}

pub(crate) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lt(store.now().minus(KEPT_FOR)));
    old.filter(Column::IsDone.eq(true)).exec(store.write()).await.map(drop)
}
