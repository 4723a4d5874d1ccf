//! Starting a change, and taking it through its links.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, DatabaseTransaction, EntityTrait};
use serde::{Deserialize, Serialize};

use super::record::{self, ActiveModel, Entity, Model, Request};
use super::{Action, BulkChange, Progress, half_done, importing, tags};
use crate::access::Step;
use crate::identity::accounts;
use crate::links::LinkStore;
use crate::links::batch::Walk;
use crate::links::finding::{self, Selection};
use crate::storage::Store;
use crate::storage::jobs::{self, Job, Outcome};
use crate::{Actor, BulkChangeId, Code, Error, Result};

/// How long a request does the work itself, and how long a person's then waits for the job.
const OWN_TURN: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    /// It waits a while for the end. A change that outlasts that is among those that [`super::list`] gives.
    Waits,
    /// It goes on to show the progress, and [`super::list`] gives the change too.
    Watches,
    /// It will ask again by the change's id.
    Polls,
}

pub async fn change_many(
    link_store: &LinkStore,
    actor: &Actor,
    mut selection: Selection,
    action: Action,
    asker: Asker,
) -> Result<BulkChange> {
    action.check(&link_store.store, actor).await?;
    if let Some(id) = Step::of(actor).outcome(link_store.store.read()).await? {
        return record::get(&link_store.store, actor, id).await;
    }
    if let Selection::Matching(filter) = &mut selection
        && filter.up_to.is_none()
    {
        filter.up_to = finding::newest(&link_store.store, actor).await?;
    }
    let selection = action.aim(selection);
    let matched = finding::count(link_store, actor, &selection, usize::MAX).await?;
    let txn = link_store.store.begin().await?;
    let row = queue(&link_store.store, &txn, actor, Request { selection, action }, matched, asker).await?;
    Step::of(actor).note(&txn, row.id).await?;
    txn.commit().await?;
    begin(link_store, actor, row, asker).await
}

pub(super) async fn queue(
    store: &Store,
    txn: &DatabaseTransaction,
    actor: &Actor,
    request: Request,
    matched: u64,
    asker: Asker,
) -> Result<Model> {
    let row = ActiveModel { is_seen: Set(asker == Asker::Polls), ..request.to_row(store, actor, matched) };
    let row = row.insert(txn).await?;
    let job =
        FinishBulkChange { change: row.id }.to_queue().in_lane(format!("changes {}", actor.workspace_id));
    jobs::enqueue(txn, store.now(), [job.after(OWN_TURN)]).await?;
    Ok(row)
}

/// Does the request's own part of one that has been queued.
pub(super) async fn begin(
    link_store: &LinkStore,
    actor: &Actor,
    mut row: Model,
    asker: Asker,
) -> Result<BulkChange> {
    let store = &link_store.store;
    let began = Instant::now();
    if let Err(refusal) = work(link_store, actor, &mut row).await
        && let (Request { action, .. }, Progress { after: None, .. }) = row.read()?
        && !matches!(action, Action::Undo(_))
        && let Ok(Some(_)) = half_done::take_back(link_store, &row).await
    {
        // Nothing was changed, and whoever is told so won't expect it to happen later.
        let txn = store.begin().await?;
        Entity::delete_by_id(row.id).exec(&txn).await?;
        Step::of(actor).forget(&txn).await?;
        txn.commit().await?;
        return Err(refusal);
    }
    while asker == Asker::Waits && !row.is_done && began.elapsed() < LONGEST_WAIT {
        tokio::time::sleep(Duration::from_millis(100)).await;
        row = Entity::find_by_id(row.id).one(store.read()).await?.ok_or(Error::NotFound)?;
    }
    if row.is_done && !row.is_seen {
        record::dismiss(store, actor, row.id).await?;
    }
    row.shown()
}

/// Takes one to its end here, for a process that runs no jobs.
pub async fn finish(link_store: &LinkStore, actor: &Actor, id: BulkChangeId) -> Result<BulkChange> {
    record::get(&link_store.store, actor, id).await?;
    carry_on(link_store, id).await?;
    record::get(&link_store.store, actor, id).await
}

/// The job. It goes on with the rights that whoever asked has now.
async fn carry_on(link_store: &LinkStore, id: BulkChangeId) -> Result<()> {
    let store = &link_store.store;
    while let Some(row) = Entity::find_by_id(id).one(store.read()).await? {
        // Even if it has since been stopped or undone.
        let Some(mut row) = half_done::take_back(link_store, &row).await? else { continue };
        if row.is_done {
            break;
        }
        let turn = async {
            let actor =
                accounts::actor_for_job(&link_store.identity, row.account_id, row.workspace_id).await?;
            row.read()?.0.action.check(store, &actor).await?;
            work(link_store, &actor, &mut row).await
        };
        match turn.await {
            Err(failure) if failure.is_failure() || failure.code() == Code::Unavailable => {
                return Err(failure);
            }
            Err(refusal) => {
                let progress = Progress { stopped: Some(refusal.to_string()), before: None, ..row.read()?.1 };
                row.save(store.write(), &progress, true).await?;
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
        walk.require_whole()?;
        batch.part_of = Some(row.id);
        links.retain(|link| selection.admits(&link_store.rules, link));
        let Some(prepared) = half_done::prepare(&batch, row, &links).await? else { return Ok(()) };
        *row = prepared;
        action.apply(&mut batch, actor, links, &mut progress).await?;
        tags::move_what_is_kept(&batch, actor, &action, &mut progress).await?;
        progress.after = Some(walk.after);
        let Some(saved) = row.save(&batch.txn, &progress, false).await? else { return Ok(()) };
        batch.commit().await?;
        *row = saved;
        if began.elapsed() >= OWN_TURN {
            return Ok(());
        }
    }
    if let Action::Undo(id) = action {
        importing::undo_landings(link_store, actor, id).await?;
    }
    progress.matched = progress.reached;
    if let Some(saved) = row.save(link_store.store.write(), &progress, true).await? {
        *row = saved;
    }
    Ok(())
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
