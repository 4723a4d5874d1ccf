//! Link health. A round checks every working link's destination, and one that fails is checked each hour
//! after.

mod entity;
mod letter;
mod probe;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};
use serde::{Deserialize, Serialize};

use entity::{Column, Entity, Model};
pub(crate) use letter::SendBrokenLinks;
use probe::{Finding, page_of};

use crate::links::{self, Link, LinkStore, Status, matching};
use crate::outgoing::GuardedClient;
use crate::rules::Rules;
use crate::storage::jobs::{self, Job, Outcome};
use crate::storage::settings::{self, Setting};
use crate::storage::{LinkSettings, Store};
use crate::{Actor, Error, LinkId, Result, Time};

const LINKS_PER_STEP: u64 = 200;
const FAILURES_TO_BREAK: i64 = 3;
const HOUR: Duration = Duration::from_hours(1);
/// After this many, a link whose visitors aren't waiting on it is checked only as often as the others.
const HOURLY_CHECKS: i64 = 24;
/// If this many hosts are asked and none answers, the fault is ours.
const TOO_MANY_TO_BE_SILENT: usize = 10;
const REST: Duration = Duration::from_mins(5);

pub(crate) struct Checks {
    pub store: Arc<Store>,
    pub link_store: Arc<LinkStore>,
    pub outgoing: Arc<GuardedClient>,
}

#[derive(Default, Serialize, Deserialize)]
struct Round {
    began: Time,
    /// The last link done, until all are.
    after: Option<LinkId>,
}

impl Setting for Round {
    const NAME: &str = "check_round";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

/// What the last check of a broken link found.
pub async fn fault_of(store: &Store, actor: &Actor, id: LinkId) -> Result<Option<String>> {
    links::get(store, actor, id).await?;
    Ok(Entity::find_by_id(id).one(store.read()).await?.map(|row| row.fault))
}

/// Does one step, and says when to do the next.
async fn step(checks: &Checks) -> Result<Duration> {
    let db = checks.store.read();
    // In a rolling restart, this node's own settings may be the old ones.
    let period =
        settings::get::<LinkSettings>(db).await?.and_then(|it| it.check_hours).map(|hours| HOUR * hours);
    // A check that is further off than any wait was put there by a clock that was ahead.
    let is_due = period
        .map(|period| Column::NextAt.not_between(checks.store.now(), checks.store.now().plus(period + HOUR)));
    let due = Entity::find().apply_if(is_due, QueryFilter::filter);
    let due = due.order_by_asc(Column::NextAt).limit(LINKS_PER_STEP).all(db).await?;
    let has_more = due.len() as u64 == LINKS_PER_STEP;
    check_again(checks, due, period).await?;

    let mut round: Round = settings::get(db).await?.unwrap_or_default();
    if round.after.is_none()
        && period.is_some_and(|period| checks.store.now().apart_from(round.began) >= period)
    {
        round = Round { began: checks.store.now(), after: Some(LinkId(0)) };
    }
    let Some((after, period)) = round.after.zip(period) else {
        return Ok(if has_more { probe::PAUSE } else { REST });
    };
    let ids = matching::after(db, after, LINKS_PER_STEP).await?;
    round.after = ids.get(LINKS_PER_STEP as usize - 1).copied();
    tokio::time::sleep(probe::PAUSE).await;
    check_first(checks, ids, period).await?;
    settings::set(checks.store.write(), &round).await?;
    Ok(probe::PAUSE)
}

fn is_checked(rules: &Rules, link: &Link) -> bool {
    link.may_be_fetched() && link.status(rules) == Status::Active
}

async fn check_first(checks: &Checks, ids: Vec<LinkId>, period: Duration) -> Result<()> {
    let failing = Entity::find().filter(Column::LinkId.is_in(ids.clone())).all(checks.store.read()).await?;
    let mut links = links::load(&checks.store, &ids).await?;
    links.retain(|link| {
        is_checked(&checks.link_store.rules, link) && failing.iter().all(|row| row.link_id != link.id)
    });
    let findings = probe::probe(checks, links.iter().map(|link| &link.destination)).await;
    let hosts: HashSet<_> = links.iter().map(|link| link.destination.host()).collect();
    if hosts.len() >= TOO_MANY_TO_BE_SILENT
        && findings.values().all(|it| matches!(it, Finding::Silent(_) | Finding::OutOfReach))
    {
        tracing::warn!("no destination answered its check, so this machine may have no way out");
        return Ok(());
    }
    for link in &links {
        if let Finding::Gone(fault) | Finding::Silent(fault) = &findings[page_of(&link.destination)] {
            fail(&checks.link_store, link, 1, fault, period).await?;
        }
    }
    Ok(())
}

/// With no period, checks have been turned off, and no link stays broken.
async fn check_again(checks: &Checks, rows: Vec<Model>, period: Option<Duration>) -> Result<()> {
    let ids = Vec::from_iter(rows.iter().map(|row| row.link_id));
    let links: HashMap<_, _> =
        links::load(&checks.store, &ids).await?.into_iter().map(|it| (it.id, it)).collect();
    let wanted = |row: &Model| {
        links.get(&row.link_id).filter(|it| {
            period.is_some()
                && it.destination.as_str() == row.destination
                && is_checked(&checks.link_store.rules, it)
        })
    };
    let destinations: Vec<_> = rows.iter().filter_map(wanted).map(|link| &link.destination).collect();
    let findings = probe::probe(checks, destinations.into_iter()).await;
    for row in &rows {
        match (wanted(row).map(|link| (link, &findings[page_of(&link.destination)])), period) {
            (Some((link, Finding::Gone(fault) | Finding::Silent(fault))), Some(period)) => {
                fail(&checks.link_store, link, row.failures + 1, fault, period).await?
            }
            (Some((link, Finding::Unasked)), Some(period)) if link.broken_at.is_some() => {
                fail(&checks.link_store, link, row.failures, &row.fault, period).await?
            }
            _ => {
                if let Some(link) = links.get(&row.link_id).filter(|link| link.broken_at.is_some()) {
                    mark(&checks.link_store, link, false).await?;
                }
                Entity::delete_by_id(row.link_id).exec(checks.store.write()).await?;
            }
        }
    }
    Ok(())
}

async fn fail(
    link_store: &LinkStore,
    link: &Link,
    failures: i64,
    fault: &str,
    period: Duration,
) -> Result<()> {
    let wait = if failures < HOURLY_CHECKS || link.controls.falls_back_if_broken { HOUR } else { period };
    let destination = link.destination.as_str().into();
    let next_at = link_store.store.now().plus(wait);
    let row =
        Model { link_id: link.id, destination, failures, fault: fault.into(), next_at }.into_active_model();
    let replace = OnConflict::column(Column::LinkId).update_columns(Column::iter()).to_owned();
    Entity::insert(row).on_conflict(replace).exec_without_returning(link_store.store.write()).await?;
    if failures >= FAILURES_TO_BREAK && link.broken_at.is_none() {
        mark(link_store, link, true).await?;
        if link_store.identity.sends_mail() {
            // One letter tells of all that break meanwhile.
            let letter = SendBrokenLinks { letter: letter::Letter::Broken { workspace: link.workspace_id } }
                .to_queue();
            jobs::enqueue_once(link_store.store.write(), link_store.store.now(), letter.after(HOUR)).await?;
        }
    }
    Ok(())
}

async fn mark(link_store: &LinkStore, link: &Link, is_broken: bool) -> Result<()> {
    match links::set_broken(link_store, link, is_broken).await {
        Err(Error::NotFound) => Ok(()),
        marked => marked,
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CheckLinks {}

impl Job for CheckLinks {
    const NAME: &str = "check_links";
    const ABOUT: &str = "Checking destinations";
    const LANE: &str = "checks";

    type Context = Checks;

    async fn run(self, checks: &Arc<Checks>, _: i16) -> Result<Outcome> {
        step(checks).await.map(Outcome::RepeatIn)
    }
}
