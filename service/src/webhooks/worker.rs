//! Gives each webhook that has something to send a turn, on one node. They stay out of the job queue, where
//! a few dead receivers could take every place.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, Condition, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::entity::delivery;
use super::entity::webhook::{Column, Entity};
use super::{Topic, Webhook, gather, log, send};
use crate::stats::feed;
use crate::{Pith, Time};

const POLL: Duration = Duration::from_secs(1);
const MOST_TURNS: usize = 64;
const TURN: Duration = Duration::from_secs(20);
/// How long a webhook belongs to the node that claimed it.
const CLAIM: Duration = Duration::from_mins(1);
const LONGEST_REST: Duration = Duration::from_mins(5);

/// Which workspaces have had visits, so that idle webhooks cost no query each.
#[derive(Default)]
struct Visits {
    /// The newest id at the first look, before which anyone may have had some.
    first: Option<i64>,
    newest: i64,
    /// An id that is at least that of each one's last.
    by_workspace: HashMap<i64, i64>,
}

impl Visits {
    /// Catches up, and gives the newest id. After a long gap, or if the ids have gone back, it starts afresh.
    async fn look(&mut self, pith: &Pith) -> Result<i64, DbErr> {
        let newest = feed::newest(pith).await?;
        if self.first.is_none() || !(0..gather::VISITS_AT_ONCE).contains(&(newest - self.newest)) {
            *self = Self { first: Some(newest), ..Self::default() };
        } else if newest > self.newest {
            let visited = feed::visited(pith, self.newest + 1..newest + 1).await?;
            self.by_workspace.extend(visited.into_iter().map(|id| (id, newest)));
        }
        self.newest = newest;
        Ok(newest)
    }

    /// Whether there may be clicks that the webhook wants and hasn't gathered.
    fn has_news_for(&self, hook: &Webhook) -> bool {
        let last = self.by_workspace.get(&hook.workspace_id).copied().or(self.first).unwrap_or(0);
        hook.topics().any(|topic| topic == Topic::Clicked)
            && !(last..=self.newest).contains(&hook.after_visit)
    }
}

pub(crate) async fn work(pith: Pith) {
    let mut turns = JoinSet::new();
    let mut visits = Visits::default();
    loop {
        sleep(POLL).await;
        while let Some(ended) = turns.try_join_next() {
            if let Err(panic) = ended {
                tracing::error!(%panic, "a webhook's turn panicked, and it gets another when its claim ends");
            }
        }
        // An outage is reported by those who wait on the database.
        let _ = start_turns(&pith, &mut turns, &mut visits).await;
    }
}

async fn start_turns(
    pith: &Pith,
    turns: &mut JoinSet<Result<(), DbErr>>,
    visits: &mut Visits,
) -> Result<(), DbErr> {
    const IS_WANTED: &str =
        "EXISTS (SELECT 1 FROM workspace WHERE id = webhook.workspace_id AND standing = 'good')";
    // A turn that is further off than any rest was put there by a clock that was ahead.
    let is_rested = Column::NextAt
        .not_between(pith.now().plus(Duration::from_millis(1)), pith.now().plus(LONGEST_REST * 2));
    let is_on = Condition::all().add(Column::PausedFor.is_null()).add(Column::NextAt.ne(Time(i64::MAX)));
    let rested = Entity::find().filter(is_rested).filter(is_on).filter(Expr::cust(IS_WANTED));
    let hooks = rested.order_by_asc(Column::NextAt).all(pith.store.read()).await?;
    for hook in &hooks {
        follow_clock(pith, hook).await?;
    }
    if hooks.is_empty() {
        return Ok(());
    }
    let has_work = Expr::cust(format!(
        "EXISTS (SELECT 1 FROM delivery WHERE webhook_id = webhook.id AND next_at <= {}) OR EXISTS (
            SELECT 1 FROM event WHERE workspace_id = webhook.workspace_id AND id > after_event
            AND kind IN ('link_created', 'link_changed'))",
        pith.now().0
    ));
    let busy = Entity::find().select_only().column(Column::Id).filter(has_work);
    let busy: HashSet<_> = busy.into_tuple::<i64>().all(pith.store.read()).await?.into_iter().collect();
    let newest_visit = visits.look(pith).await.ok();
    let due = hooks
        .into_iter()
        .filter(|hook| busy.contains(&hook.id) || (newest_visit.is_some() && visits.has_news_for(hook)));
    for hook in due.take(MOST_TURNS - turns.len()) {
        turns.spawn(take_turn(pith.clone(), hook, newest_visit));
    }
    Ok(())
}

/// Takes back the times that a clock which was ahead gave a webhook. No click would be sent until then.
async fn follow_clock(pith: &Pith, hook: &Webhook) -> Result<(), DbErr> {
    let now = pith.now();
    if hook.created_at > now.plus(CLAIM) {
        let update = Entity::update_many().col_expr(Column::CreatedAt, Expr::val(now.minus(CLAIM)));
        update.filter(Column::Id.eq(hook.id)).exec(pith.store.write()).await?;
    }
    if hook.next_at > now {
        use delivery::Column::{NextAt, WebhookId};
        let update = delivery::Entity::update_many().col_expr(NextAt, Expr::val(now));
        update.filter(WebhookId.eq(hook.id)).filter(NextAt.gt(now)).exec(pith.store.write()).await?;
        put_off(pith, hook, now).await?;
    }
    Ok(())
}

async fn take_turn(pith: Pith, mut hook: Webhook, newest_visit: Option<i64>) -> Result<(), DbErr> {
    let began = Instant::now();
    let claimed_until = pith.now().plus(CLAIM);
    if !put_off(&pith, &hook, claimed_until).await? {
        return Ok(());
    }
    hook.next_at = claimed_until;
    let mut rest = Duration::ZERO;
    let is_on = Entity::find_by_id(hook.id).filter(Column::PausedFor.is_null());
    while began.elapsed() < TURN && rest.is_zero() && is_on.clone().one(pith.store.read()).await?.is_some() {
        use delivery::Column::{Id, NextAt, WebhookId};
        let due = delivery::Entity::find().filter(WebhookId.eq(hook.id)).filter(NextAt.lte(pith.now()));
        match due.order_by_asc(Id).one(pith.store.read()).await? {
            Some(next) => match send::attempt(&pith, &hook, &next).await? {
                Some(status) if status.is_success() => hook.failures = 0,
                status => {
                    hook.failures += 1;
                    let usual = Duration::from_secs(1 << hook.failures.min(10)).min(LONGEST_REST);
                    rest = if status == Some(reqwest::StatusCode::GONE) { Duration::MAX } else { usual };
                }
            },
            None if gather::gather(&pith, &mut hook, newest_visit).await? => {}
            None => break,
        }
    }
    if !rest.is_zero() {
        // So that the log shows what is waiting.
        gather::gather(&pith, &mut hook, newest_visit).await?;
    }
    log::trim(&pith, hook.id).await?;
    put_off(&pith, &hook, pith.now().plus(rest)).await.map(drop)
}

/// Of nodes that race to move its time, one does.
async fn put_off(pith: &Pith, hook: &Webhook, until: Time) -> Result<bool, DbErr> {
    let update = Entity::update_many()
        .col_expr(Column::NextAt, Expr::val(until))
        .col_expr(Column::Failures, Expr::val(hook.failures));
    let update = update.filter(Column::Id.eq(hook.id)).filter(Column::NextAt.eq(hook.next_at));
    Ok(update.exec(pith.store.write()).await?.rows_affected == 1)
}
