//! Queues a job for each webhook that has something to send. They have a lane of their own, so that dead
//! receivers hold up no other work.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, Condition, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::entity::delivery;
use super::entity::webhook::{Column, Entity};
use super::messages::Topic;
use super::{Webhook, Webhooks, gather, log, send};
use crate::statistics::feed;
use crate::storage::Store;
use crate::storage::jobs::{self, Job, Outcome};
use crate::tasks::catch_panic;
use crate::{Result, Time, WebhookId, WorkspaceId};

const POLL: Duration = Duration::from_secs(1);

const AFTER_FAULT: Duration = Duration::from_mins(1);
const TURN: Duration = Duration::from_secs(20);
/// A webhook that was made further ahead than this was made by a clock that was wrong.
const CLOCK_SLACK: Duration = Duration::from_mins(1);
const LONGEST_REST: Duration = Duration::from_mins(5);

/// Which workspaces have had visits, so that idle webhooks cost no query each.
#[derive(Default)]
struct Visits {
    /// The newest id at the first look, before which anyone may have had some.
    first: Option<i64>,
    newest: i64,
    /// An id that is at least that of each one's last.
    by_workspace: HashMap<WorkspaceId, i64>,
}

impl Visits {
    /// Catches up, and gives the newest id. If the ids have gone back, it starts afresh.
    async fn look(&mut self, store: &Store) -> Result<i64, DbErr> {
        let newest = feed::newest(store).await?;
        if self.first.is_none() || newest < self.newest {
            *self = Self { first: Some(newest), ..Self::default() };
        } else if newest > self.newest {
            let visited = feed::visited_after(store, self.newest).await?;
            self.by_workspace.extend(visited.into_iter().map(|id| (id, newest)));
        }
        self.newest = newest;
        Ok(newest)
    }

    /// Whether there may be clicks that the webhook wants and hasn't gathered.
    fn has_news_for(&self, hook: &Webhook) -> bool {
        let last = self.by_workspace.get(&hook.workspace_id).copied().or(self.first).unwrap_or(0);
        hook.topics().any(|topic| topic == Topic::Clicked)
            && !(last..=self.newest).contains(&hook.after_number)
    }
}

pub(crate) async fn watch(webhooks: Arc<Webhooks>) {
    let mut visits = Visits::default();
    loop {
        sleep(POLL).await;
        // An outage is reported by those who wait on the database.
        let _ = queue_due(&webhooks.store, &mut visits).await;
    }
}

async fn queue_due(store: &Store, visits: &mut Visits) -> Result<(), DbErr> {
    // A turn that is further off than any rest was put there by a clock that was ahead.
    let is_rested = Column::NextAt
        .not_between(store.now().plus(Duration::from_millis(1)), store.now().plus(LONGEST_REST * 2));
    let rested = Entity::find().filter(is_rested).filter(is_on());
    let hooks = rested.order_by_asc(Column::NextAt).all(store.read()).await?;
    for hook in &hooks {
        follow_clock(store, hook).await?;
    }
    if hooks.is_empty() {
        return Ok(());
    }
    let has_work = Expr::cust(format!(
        "EXISTS (SELECT 1 FROM delivery WHERE webhook_id = webhook.id AND next_at <= {}) OR EXISTS (
            SELECT 1 FROM event WHERE workspace_id = webhook.workspace_id AND id > after_event
            AND kind IN ('link_created', 'link_changed'))
         OR EXISTS (
            SELECT 1 FROM conversion WHERE workspace_id = webhook.workspace_id AND id > after_conversion)",
        store.now().0
    ));
    let busy = Entity::find().select_only().column(Column::Id).filter(has_work);
    let busy: HashSet<_> = busy.into_tuple::<WebhookId>().all(store.read()).await?.into_iter().collect();
    let has_looked = visits.look(store).await.is_ok();
    let due =
        hooks.into_iter().filter(|hook| busy.contains(&hook.id) || (has_looked && visits.has_news_for(hook)));
    for hook in due {
        queue_once(store, hook.id).await?;
    }
    Ok(())
}

/// A webhook has one job at a time, so that its messages go in order.
async fn queue_once(store: &Store, webhook: WebhookId) -> Result<(), DbErr> {
    let job = SendMessages { webhook }.to_queue();
    if jobs::is_queued(store.read(), &job).await? {
        return Ok(());
    }
    let txn = store.begin().await?;
    Entity::find_by_id(webhook).lock_exclusive().one(&txn).await?;
    if !jobs::is_queued(&txn, &job).await? {
        jobs::enqueue(&txn, store.now(), [job]).await?;
    }
    txn.commit().await?;
    store.wake_jobs();
    Ok(())
}

/// Takes back the times that a clock which was ahead gave a webhook. No click would be sent until then.
async fn follow_clock(store: &Store, hook: &Webhook) -> Result<(), DbErr> {
    let now = store.now();
    if hook.created_at > now.plus(CLOCK_SLACK) {
        let update = Entity::update_many().col_expr(Column::CreatedAt, Expr::val(now.minus(CLOCK_SLACK)));
        update.filter(Column::Id.eq(hook.id)).exec(store.write()).await?;
    }
    if hook.next_at > now {
        use delivery::Column::{NextAt, WebhookId};
        let update = delivery::Entity::update_many().col_expr(NextAt, Expr::val(now));
        update.filter(WebhookId.eq(hook.id)).filter(NextAt.gt(now)).exec(store.write()).await?;
        put_off(store, hook, now).await?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SendMessages {
    webhook: WebhookId,
}

impl Job for SendMessages {
    const NAME: &str = "send_webhook_messages";
    const ABOUT: &str = "Sending a webhook’s messages";
    const LANE: &str = "webhook messages";
    const OWN_SLOTS: Option<usize> = Some(64);

    type Context = Webhooks;

    async fn run(self, webhooks: &Arc<Webhooks>, _: i16) -> Result<Outcome> {
        let turn = catch_panic(take_turn_if_rested(webhooks, self.webhook)).await;
        let Err(fault) = turn.and_then(|taken| taken.map_err(|error| error.to_string())) else {
            return Ok(Outcome::Done);
        };
        // The queue's backoff lasts hours, and the webhook has no other job meanwhile.
        tracing::warn!(webhook = %self.webhook, fault, "a webhook's messages could not be sent");
        Ok(Outcome::RepeatIn(AFTER_FAULT))
    }
}

/// Its last job may have ended, and left it resting, just as this one was queued.
async fn take_turn_if_rested(webhooks: &Webhooks, id: WebhookId) -> Result<(), DbErr> {
    let rested = Entity::find_by_id(id).filter(Column::NextAt.lte(webhooks.store.now()));
    match rested.one(webhooks.store.read()).await? {
        Some(hook) => take_turn(webhooks, hook).await,
        None => Ok(()),
    }
}

/// Sends until nothing is left, the receiver fails or the time is up.
async fn take_turn(webhooks: &Webhooks, mut hook: Webhook) -> Result<(), DbErr> {
    let began = Instant::now();
    let newest_visit = feed::newest(&webhooks.store).await.ok();
    let mut rest = Duration::ZERO;
    let is_on = Entity::find_by_id(hook.id).filter(is_on());
    while began.elapsed() < TURN
        && rest.is_zero()
        && is_on.clone().one(webhooks.store.read()).await?.is_some()
    {
        use delivery::Column::{Id, NextAt, WebhookId};
        let due =
            delivery::Entity::find().filter(WebhookId.eq(hook.id)).filter(NextAt.lte(webhooks.store.now()));
        match due.order_by_asc(Id).one(webhooks.store.read()).await? {
            Some(next) => match send::attempt(webhooks, &hook, &next).await? {
                Some(status) if status.is_success() => hook.failures = 0,
                status => {
                    hook.failures += 1;
                    let usual = Duration::from_secs(1 << hook.failures.min(10)).min(LONGEST_REST);
                    rest = if status == Some(reqwest::StatusCode::GONE) { Duration::MAX } else { usual };
                }
            },
            None if gather::gather(webhooks, &mut hook, newest_visit).await? => {}
            None => break,
        }
    }
    if !rest.is_zero() {
        // So that the log shows what is waiting.
        gather::gather(webhooks, &mut hook, newest_visit).await?;
    }
    log::trim(&webhooks.store, hook.id).await?;
    put_off(&webhooks.store, &hook, webhooks.store.now().plus(rest)).await
}

/// Unless someone has woken it meanwhile.
async fn put_off(store: &Store, hook: &Webhook, until: Time) -> Result<(), DbErr> {
    let update = Entity::update_many()
        .col_expr(Column::NextAt, Expr::val(until))
        .col_expr(Column::Failures, Expr::val(hook.failures));
    let update = update.filter(Column::Id.eq(hook.id)).filter(Column::NextAt.eq(hook.next_at));
    update.exec(store.write()).await.map(drop)
}

fn is_on() -> Condition {
    const IS_WANTED: &str =
        "EXISTS (SELECT 1 FROM workspace WHERE id = webhook.workspace_id AND standing = 'good')";
    Condition::all()
        .add(Column::PausedFor.is_null())
        .add(Column::NextAt.ne(Time(i64::MAX)))
        .add(Expr::cust(IS_WANTED))
}
