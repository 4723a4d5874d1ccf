//! Changing many links, a batch at a time. Each batch commits how far the change has come, so one that
//! outlasts its request goes on as a job, on any node and across restarts, and changes no link twice.

mod handing_on;
mod moving;
mod tags;

use std::sync::Arc;
use std::time::{Duration, Instant};

use domain::Tags;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder,
    QuerySelect,
};
use serde::{Deserialize, Serialize};

use entity::{ActiveModel, Column, Entity, Model};
pub use handing_on::hand_on;
pub(crate) use moving::move_the_rest;
pub use tags::{remove_tags, rename_tag};

use super::LinkStore;
use super::batch::{Batch, Walk};
use super::editing::{self, Change};
use super::finding::Selection;
use super::link::Link;
use crate::access::Permission::{ReadLinks, WriteLinks};
use crate::clock::DAY;
use crate::identity::accounts;
use crate::storage::Store;
use crate::storage::events::json;
use crate::storage::jobs::{self, Job, Outcome};
use crate::{AccountId, Actor, BulkChangeId, Code, Error, LinkId, Result, Time, WorkspaceId};

/// How long a request does the work itself, and how long it then waits for the job.
const OWN_TURN: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// Of a change whose end nobody has dismissed.
const KEPT_FOR: Duration = DAY.saturating_mul(7);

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
        pub created_at: crate::Time,
    }

    no_relations!();
}

/// Stored as JSON, as are the next two, so a variant or field is never renamed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    AddTags(Tags),
    /// As [`Change::ReplaceTags`].
    ReplaceTags(Vec<String>, Option<String>),
    Trash,
    Restore,
    Pin,
    Revive,
    /// To another of the actor's workspaces.
    MoveTo(WorkspaceId),
    /// Makes a member their maker.
    HandTo(AccountId),
}

#[derive(Serialize, Deserialize)]
struct Request {
    selection: Selection,
    action: Action,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub changed: u64,
    pub refused: u64,
    /// Why the first of those was refused, or why the change stopped.
    pub reason: Option<String>,
    /// As [`Walk::after`].
    after: Option<(Time, LinkId)>,
}

#[derive(Clone, Debug)]
pub struct BulkChange {
    pub id: BulkChangeId,
    pub action: Action,
    /// The links that it puts in the trash are all deleted at this moment.
    pub at: Time,
    pub progress: Progress,
    pub is_done: bool,
}

impl Model {
    fn read(&self) -> Result<(Request, Progress)> {
        let request = serde_json::from_str(&self.request).map_err(Error::internal)?;
        Ok((request, serde_json::from_str(&self.progress).map_err(Error::internal)?))
    }

    fn shown(&self) -> Result<BulkChange> {
        let (Request { action, .. }, progress) = self.read()?;
        Ok(BulkChange { id: self.id, action, at: self.created_at, progress, is_done: self.is_done })
    }
}

/// One that isn't done when this returns is among those that [`list`] gives.
pub async fn change_many(
    link_store: &LinkStore,
    actor: &Actor,
    selection: Selection,
    action: Action,
) -> Result<BulkChange> {
    check(&link_store.store, actor, &action).await?;
    selection.condition(link_store, actor).await?;
    let txn = link_store.store.begin().await?;
    if let Selection::TrashedAt(at) = selection {
        // It may be undone before it has ended.
        let undone = Entity::delete_many().filter(Column::WorkspaceId.eq(actor.workspace_id));
        undone.filter(Column::CreatedAt.eq(at)).exec(&txn).await?;
    }
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(actor.workspace_id),
        account_id: Set(actor.account_id),
        request: Set(json(&Request { selection, action })),
        progress: Set(json(&Progress::default())),
        is_done: Set(false),
        created_at: Set(link_store.store.now()),
    };
    let mut row = row.insert(&txn).await?;
    let job =
        FinishBulkChange { change: row.id }.to_queue().in_lane(format!("changes {}", actor.workspace_id));
    jobs::enqueue(&txn, link_store.store.now(), [job.after(OWN_TURN)]).await?;
    txn.commit().await?;

    let began = Instant::now();
    if let Err(refusal) = work(link_store, actor, &mut row).await
        && row.read()?.1.after.is_none()
    {
        // Nothing was changed, and whoever is told so won't expect it to happen later.
        Entity::delete_by_id(row.id).exec(link_store.store.write()).await?;
        return Err(refusal);
    }
    while !row.is_done && began.elapsed() < LONGEST_WAIT {
        tokio::time::sleep(Duration::from_millis(100)).await;
        row = Entity::find_by_id(row.id).one(link_store.store.read()).await?.ok_or(Error::NotFound)?;
    }
    if row.is_done {
        Entity::delete_by_id(row.id).exec(link_store.store.write()).await?;
    }
    row.shown()
}

async fn check(store: &Store, actor: &Actor, action: &Action) -> Result<()> {
    if let Action::HandTo(heir) = action {
        return handing_on::require_may_hand_to(store, actor, *heir).await;
    }
    actor.require(WriteLinks)?;
    match action {
        Action::AddTags(tags) if tags.names().is_empty() => Err(Error::invalid("tags", "Type a tag to add.")),
        Action::MoveTo(to) => moving::require_may_move(store, actor, *to).await,
        _ => Ok(()),
    }
}

/// The job. It goes on with the rights that whoever asked has now.
pub(crate) async fn carry_on(link_store: &LinkStore, id: BulkChangeId) -> Result<()> {
    let unfinished = Entity::find_by_id(id).filter(Column::IsDone.eq(false));
    while let Some(mut row) = unfinished.clone().one(link_store.store.read()).await? {
        let turn = async {
            let actor =
                accounts::actor_for_job(&link_store.identity, row.account_id, row.workspace_id).await?;
            check(&link_store.store, &actor, &row.read()?.0.action).await?;
            work(link_store, &actor, &mut row).await
        };
        match turn.await {
            Err(failure) if failure.is_failure() || failure.code() == Code::Unavailable => {
                return Err(failure);
            }
            Err(refusal) => {
                let progress = Progress { reason: Some(refusal.to_string()), ..row.read()?.1 };
                save(link_store.store.write(), &row, &progress, true).await?;
            }
            Ok(()) => {}
        }
    }
    Ok(())
}

/// Does batches until it is done, its time is up, or someone else has taken it further.
async fn work(link_store: &LinkStore, actor: &Actor, row: &mut Model) -> Result<()> {
    let began = Instant::now();
    let (Request { selection, action }, mut progress) = row.read()?;
    let mut walk = Walk::new(row.workspace_id, selection.condition(link_store, actor).await?);
    walk.after = progress.after.unwrap_or(walk.after);
    if let Action::MoveTo(to) = action {
        walk.also = Some(to);
    }
    while let Some((mut batch, mut links)) = walk.next(link_store).await? {
        if matches!(action, Action::Trash) {
            batch.now = row.created_at;
        }
        links.retain(|link| selection.admits(&link_store.rules, link));
        apply(&mut batch, actor, links, &action, &mut progress).await?;
        progress.after = Some(walk.after);
        let Some(saved) = save(&batch.txn, row, &progress, false).await? else { return Ok(()) };
        batch.commit().await?;
        *row = saved;
        if began.elapsed() >= OWN_TURN {
            return Ok(());
        }
    }
    if let Some(saved) = save(link_store.store.write(), row, &progress, true).await? {
        *row = saved;
    }
    Ok(())
}

async fn apply(
    batch: &mut Batch<'_>,
    actor: &Actor,
    links: Vec<Link>,
    action: &Action,
    progress: &mut Progress,
) -> Result<()> {
    let change = match action.clone() {
        Action::MoveTo(to) => return moving::move_batch(batch, actor, links, to, progress).await,
        Action::HandTo(heir) => return handing_on::hand_batch(batch, actor, links, heir, progress).await,
        Action::AddTags(tags) => Change::AddTags(tags),
        Action::ReplaceTags(old, new) => Change::ReplaceTags(old, new),
        Action::Trash => Change::Trash,
        Action::Restore => Change::Restore,
        Action::Revive => Change::Revive,
        Action::Pin => Change::pin(true),
    };
    for link in links {
        progress.count(editing::apply(batch, actor.author(), link, &change).await)?;
    }
    Ok(())
}

/// Gives `None` if the row is no longer as it was read.
async fn save(
    db: &impl ConnectionTrait,
    row: &Model,
    progress: &Progress,
    is_done: bool,
) -> Result<Option<Model>> {
    let saved = Model { progress: json(progress), is_done, ..row.clone() };
    let update = Entity::update_many()
        .col_expr(Column::Progress, Expr::val(&saved.progress))
        .col_expr(Column::IsDone, Expr::val(is_done));
    let unmoved = update.filter(Column::Id.eq(row.id)).filter(Column::Progress.eq(&row.progress));
    Ok((unmoved.exec(db).await?.rows_affected == 1).then_some(saved))
}

impl Progress {
    /// Says whether the link was changed. A failure is no refusal, and ends the batch.
    pub(super) fn count<T>(&mut self, outcome: Result<T>) -> Result<bool> {
        match &outcome {
            Ok(_) => self.changed += 1,
            Err(failure) if failure.is_failure() => return Err(failure.clone()),
            Err(refusal) => {
                self.refused += 1;
                self.reason.get_or_insert(refusal.to_string());
            }
        }
        Ok(outcome.is_ok())
    }
}

fn theirs(actor: &Actor) -> Condition {
    Condition::all()
        .add(Column::WorkspaceId.eq(actor.workspace_id))
        .add(Column::AccountId.eq(actor.account_id))
}

/// The actor's changes that outlasted their requests, the newest first.
pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<BulkChange>> {
    actor.require(ReadLinks)?;
    let rows =
        Entity::find().filter(theirs(actor)).order_by_desc(Column::Id).limit(5).all(store.read()).await?;
    Ok(rows.iter().filter_map(|row| row.shown().ok()).collect())
}

/// Stops it if it is running, and takes it off that list. What it has done stays.
pub async fn dismiss(store: &Store, actor: &Actor, id: BulkChangeId) -> Result<()> {
    actor.require(ReadLinks)?;
    Entity::delete_by_id(id).filter(theirs(actor)).exec(store.write()).await?;
    Ok(())
}

pub(crate) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lt(store.now().minus(KEPT_FOR)));
    old.filter(Column::IsDone.eq(true)).exec(store.write()).await.map(drop)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FinishBulkChange {
    change: BulkChangeId,
}

impl Job for FinishBulkChange {
    const NAME: &str = "bulk_change";
    const ABOUT: &str = "Changing many links";

    type Context = LinkStore;

    async fn run(self, link_store: &Arc<LinkStore>, _: i16) -> Result<Outcome> {
        carry_on(link_store, self.change).await?;
        Ok(Outcome::Done)
    }
}
