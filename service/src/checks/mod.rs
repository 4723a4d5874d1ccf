//! Link health. A round checks every working link's destination, and one that fails is checked each hour after.

mod entity;
mod probe;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};
use serde::{Deserialize, Serialize};

use entity::{Column, Entity, Model};
use probe::{Finding, page_of};

use crate::instance::{self, Setting};
use crate::jobs::{self, Job};
use crate::links::entity::link_total;
use crate::links::{self, Link, LinkId, Status};
use crate::mail::Letter;
use crate::{Actor, Error, LinkSettings, Pith, Result, Time};

const LINKS_PER_STEP: u64 = 200;
const FAILURES_TO_BREAK: i64 = 3;
const HOUR: Duration = Duration::from_hours(1);
/// After this many, a link whose visitors aren't waiting on it is checked only as often as the others.
const HOURLY_CHECKS: i64 = 24;
/// If this many hosts are asked and none answers, the fault is ours.
const TOO_MANY_TO_BE_SILENT: usize = 10;
const REST: Duration = Duration::from_mins(5);

#[derive(Default, Serialize, Deserialize)]
struct Round {
    began: Time,
    /// The last link done, until all are.
    after: Option<i64>,
}

impl Setting for Round {
    const NAME: &str = "check_round";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

/// What the last check of a broken link found.
pub async fn fault_of(pith: &Pith, actor: &Actor, id: LinkId) -> Result<Option<String>> {
    links::get(pith, actor, id).await?;
    Ok(Entity::find_by_id(id.0).one(pith.store.read()).await?.map(|row| row.fault))
}

/// Does one step, and says when to do the next.
pub(crate) async fn run(pith: &Pith) -> Result<Duration> {
    let db = pith.store.read();
    // In a rolling restart, this node's own settings may be the old ones.
    let period =
        instance::get::<LinkSettings>(db).await?.and_then(|it| it.check_hours).map(|hours| HOUR * hours);
    // A check that is further off than any wait was put there by a clock that was ahead.
    let is_due = period.map(|period| Column::NextAt.not_between(pith.now(), pith.now().plus(period + HOUR)));
    let due = Entity::find().apply_if(is_due, QueryFilter::filter);
    let due = due.order_by_asc(Column::NextAt).limit(LINKS_PER_STEP).all(db).await?;
    let has_more = due.len() as u64 == LINKS_PER_STEP;
    check_again(pith, due, period).await?;

    let mut round: Round = instance::get(db).await?.unwrap_or_default();
    if round.after.is_none() && period.is_some_and(|period| pith.now().apart_from(round.began) >= period) {
        round = Round { began: pith.now(), after: Some(0) };
    }
    let Some((after, period)) = round.after.zip(period) else {
        return Ok(if has_more { probe::PAUSE } else { REST });
    };
    let next = link_total::Entity::find()
        .select_only()
        .column(link_total::Column::LinkId)
        .filter(link_total::Column::LinkId.gt(after));
    let ids: Vec<i64> =
        next.order_by_asc(link_total::Column::LinkId).limit(LINKS_PER_STEP).into_tuple().all(db).await?;
    round.after = ids.get(LINKS_PER_STEP as usize - 1).copied();
    tokio::time::sleep(probe::PAUSE).await;
    check_first(pith, ids, period).await?;
    instance::set(pith.store.write(), &round).await?;
    Ok(probe::PAUSE)
}

fn is_checked(pith: &Pith, link: &Link) -> bool {
    link.may_be_fetched() && link.status(pith) == Status::Active
}

async fn load(pith: &Pith, ids: impl IntoIterator<Item = i64>) -> Result<Vec<Link>> {
    let ids: Vec<_> = ids.into_iter().map(LinkId).collect();
    ids.iter().try_for_each(|id| pith.store.reach(id.key()))?;
    Ok(Link::load(pith.store.read(), &ids).await?)
}

async fn check_first(pith: &Pith, ids: Vec<i64>, period: Duration) -> Result<()> {
    let failing = Entity::find().filter(Column::LinkId.is_in(ids.clone())).all(pith.store.read()).await?;
    let mut links = load(pith, ids).await?;
    links.retain(|link| is_checked(pith, link) && failing.iter().all(|row| row.link_id != link.id.0));
    let findings = probe::probe(pith, links.iter().map(|link| &link.destination)).await;
    let hosts: HashSet<_> = links.iter().map(|link| link.destination.host()).collect();
    if hosts.len() >= TOO_MANY_TO_BE_SILENT
        && findings.values().all(|it| matches!(it, Finding::Silent(_) | Finding::OutOfReach))
    {
        tracing::warn!("no destination answered its check, so this machine may have no way out");
        return Ok(());
    }
    for link in &links {
        if let Finding::Gone(fault) | Finding::Silent(fault) = &findings[page_of(&link.destination)] {
            fail(pith, link, 1, fault, period).await?;
        }
    }
    Ok(())
}

/// With no period, checks have been turned off, and no link stays broken.
async fn check_again(pith: &Pith, rows: Vec<Model>, period: Option<Duration>) -> Result<()> {
    let links: HashMap<_, _> = load(pith, rows.iter().map(|row| row.link_id).collect::<Vec<_>>())
        .await?
        .into_iter()
        .map(|it| (it.id.0, it))
        .collect();
    let wanted = |row: &Model| {
        links.get(&row.link_id).filter(|it| {
            period.is_some() && it.destination.as_str() == row.destination && is_checked(pith, it)
        })
    };
    let destinations: Vec<_> = rows.iter().filter_map(wanted).map(|link| &link.destination).collect();
    let findings = probe::probe(pith, destinations.into_iter()).await;
    for row in &rows {
        match (wanted(row).map(|link| (link, &findings[page_of(&link.destination)])), period) {
            (Some((link, Finding::Gone(fault) | Finding::Silent(fault))), Some(period)) => {
                fail(pith, link, row.failures + 1, fault, period).await?
            }
            (Some((link, Finding::Unasked)), Some(period)) if link.broken_at.is_some() => {
                fail(pith, link, row.failures, &row.fault, period).await?
            }
            _ => {
                if let Some(link) = links.get(&row.link_id).filter(|link| link.broken_at.is_some()) {
                    mark(pith, link, false).await?;
                }
                Entity::delete_by_id(row.link_id).exec(pith.store.write()).await?;
            }
        }
    }
    Ok(())
}

async fn fail(pith: &Pith, link: &Link, failures: i64, fault: &str, period: Duration) -> Result<()> {
    let wait = if failures < HOURLY_CHECKS || link.controls.falls_back_if_broken { HOUR } else { period };
    let destination = link.destination.as_str().into();
    let next_at = pith.now().plus(wait);
    let row =
        Model { link_id: link.id.0, destination, failures, fault: fault.into(), next_at }.into_active_model();
    let replace = OnConflict::column(Column::LinkId).update_columns(Column::iter()).to_owned();
    Entity::insert(row).on_conflict(replace).exec_without_returning(pith.store.write()).await?;
    if failures >= FAILURES_TO_BREAK && link.broken_at.is_none() {
        mark(pith, link, true).await?;
        if pith.sends_mail() {
            // One letter tells of all that break meanwhile.
            let letter = Job::mail(Letter::Broken { workspace: link.workspace_id });
            jobs::enqueue_once(pith.store.write(), pith.now(), letter.after(HOUR)).await?;
        }
    }
    Ok(())
}

async fn mark(pith: &Pith, link: &Link, is_broken: bool) -> Result<()> {
    match links::set_broken(pith, link, is_broken).await {
        Err(Error::NotFound) => Ok(()),
        marked => marked,
    }
}
