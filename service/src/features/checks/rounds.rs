//! The job that checks the links that are due.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityName, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait,
};
use serde::{Deserialize, Serialize};

use super::entity::{Column, Entity, Model as Row};
use super::probe::{self, Finding, PAUSE, page_of};
use super::site::site_of;
use super::{Checks, archive, letter};
use crate::clock::DAY;
use crate::domains::check_destination;
use crate::links::{self, Link, Status, matching};
use crate::storage::jobs::{Job, Outcome};
use crate::storage::settings::{self, Setting};
use crate::storage::{LinkSettings, insert_all};
use crate::{Error, LinkId, Result, Time};

const LINKS_PER_STEP: u64 = 200;
const HOUR: Duration = Duration::from_hours(1);
/// After this many, a link whose visitors aren't waiting on it is checked once a day.
const HOURLY_CHECKS: i64 = 24;
/// If this many hosts are asked for the first time and none answers, the fault is ours.
const TOO_MANY_TO_BE_SILENT: usize = 10;
const REST: Duration = Duration::from_mins(5);

/// Which links are checked, and how often.
#[derive(Clone, Copy)]
struct Plan {
    period: Duration,
    has_every_link: bool,
}

/// The pass that gives every link a row, where all are checked.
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

#[derive(Serialize, Deserialize)]
pub(crate) struct CheckLinks {}

impl Job for CheckLinks {
    const NAME: &str = "check_links";
    const ABOUT: &str = "Checking destinations";
    const LANE: &str = "checks";

    type Context = Checks;

    async fn run(self, checks: &Arc<Checks>, _: i16) -> Result<Outcome> {
        let store = &checks.store;
        // In a rolling restart, this node's own settings may be the old ones.
        let plan = match settings::get::<LinkSettings>(store.read()).await?.and_then(|it| it.check_hours) {
            None => Some(Plan { period: DAY * 7, has_every_link: false }),
            Some(0) => None,
            Some(hours) => Some(Plan { period: HOUR * hours, has_every_link: true }),
        };
        let is_adding = match plan {
            Some(plan) => add_links(checks, plan).await?,
            None => false,
        };
        // One that is further off than any wait was put there by a clock that was ahead, or another period.
        let now = store.now();
        let not_yet = |plan: Plan| (now.plus(Duration::from_millis(1)), now.plus(plan.period + HOUR));
        let is_due = plan.map(not_yet).map(|(from, to)| Column::NextAt.not_between(from, to));
        let due = Entity::find().apply_if(is_due, QueryFilter::filter).order_by_asc(Column::NextAt);
        let due = due.limit(LINKS_PER_STEP).all(store.read()).await?;
        let has_more = is_adding || due.len() as u64 == LINKS_PER_STEP;
        check(checks, due, plan).await?;
        Ok(Outcome::RepeatIn(if has_more { PAUSE } else { REST }))
    }
}

/// Gives a row to some of the links that lack one, and says whether there are more.
async fn add_links(checks: &Checks, plan: Plan) -> Result<bool> {
    let store = &checks.store;
    let mut ids = matching::printed_and_not_in(store, Entity.table_name(), LINKS_PER_STEP).await?;
    let mut round: Round = settings::get(store.read()).await?.unwrap_or_default();
    if round.after.is_none() && store.now().apart_from(round.began) >= plan.period {
        round = Round { began: store.now(), after: Some(LinkId(0)) };
    }
    let after = round.after.filter(|_| plan.has_every_link);
    if let Some(after) = after {
        let next = matching::after(store.read(), after, LINKS_PER_STEP).await?;
        round.after = next.get(LINKS_PER_STEP as usize - 1).copied();
        ids.extend(next);
    }
    let rows = ids.iter().map(|&link_id| Row { link_id, next_at: store.now(), ..Row::default() });
    insert_all(store.write(), Vec::from_iter(rows), "ON CONFLICT DO NOTHING").await?;
    if after.is_some() {
        settings::set(store.write(), &round).await?;
    }
    Ok(ids.len() as u64 >= LINKS_PER_STEP)
}

/// With no plan, checks have been turned off, and no link stays broken.
async fn check(checks: &Checks, rows: Vec<Row>, plan: Option<Plan>) -> Result<()> {
    let ids = Vec::from_iter(rows.iter().map(|row| row.link_id));
    let links: HashMap<_, _> =
        links::load(&checks.store, &ids).await?.into_iter().map(|it| (it.id, it)).collect();
    let is_asked = |link: &&Link| {
        plan.is_some_and(|plan| plan.has_every_link || link.is_in_print())
            && link.may_be_fetched()
            && link.status(&checks.link_store.rules) == Status::Active
    };
    let asked =
        HashMap::<_, _>::from_iter(links.values().filter(is_asked).map(|it| (it.id, it.bare_destination())));
    let mut findings = probe::probe(checks, asked.values()).await;
    let were_asked_for = plan.is_some_and(|plan| plan.has_every_link);
    if is_cut_off(checks, &rows, &findings, were_asked_for).await? {
        tracing::warn!("no destination answered its check, so this machine may have no way out");
        findings.values_mut().for_each(|finding| *finding = Finding::Unasked);
    }
    for row in rows {
        let link = links.get(&row.link_id);
        if let Some((link, plan)) = link.zip(plan) {
            let finding = asked.get(&link.id).map(|destination| &findings[page_of(destination)]);
            record(checks, link, row, finding, plan).await?;
        } else {
            if let Some(link) = link.filter(|link| link.broken_at.is_some()) {
                mark(checks, link, false, None).await?;
            }
            Entity::delete_by_id(row.link_id).exec(checks.store.write()).await?;
        }
    }
    Ok(())
}

/// Whether it is our own network that is silent. Other sites that worked lately can tell. With none, this
/// machine may never have had a way out, unless its operator has asked for checks or a host has refused us.
async fn is_cut_off(
    checks: &Checks,
    rows: &[Row],
    findings: &HashMap<String, Finding>,
    were_asked_for: bool,
) -> Result<bool> {
    let is_silent = |finding: &Finding| matches!(finding, Finding::Silent(_));
    if !findings.values().any(is_silent)
        || !findings.values().all(|it| is_silent(it) || *it == Finding::OutOfReach)
    {
        return Ok(false);
    }
    let mut sites = HashSet::<_>::from_iter(findings.keys().map(|page| site_of(page)));
    let are_many = sites.len() >= TOO_MANY_TO_BE_SILENT && rows.iter().all(|row| row.failures == 0);
    let working = Entity::find().filter(Column::Failures.eq(0)).filter(Column::WorkedAt.is_not_null());
    let working =
        working.order_by_desc(Column::NextAt).limit(LINKS_PER_STEP).all(checks.store.read()).await?;
    let others = working.iter().map(|row| site_root(&row.destination));
    let others = Vec::from_iter(others.filter(|root| sites.insert(site_of(root))).take(3));
    for root in &others {
        if !is_silent(&probe::ask(checks, root).await) {
            return Ok(false);
        }
    }
    let is_refusal = |finding: &Finding| matches!(finding, Finding::Silent(why) if why.contains("refused"));
    let has_had_a_way = were_asked_for
        || findings.values().any(is_refusal)
        || Entity::find().filter(Column::WorkedAt.is_not_null()).one(checks.store.read()).await?.is_some();
    Ok(are_many || !others.is_empty() || !has_had_a_way)
}

/// The page itself may have been given a click limit since.
fn site_root(page: &str) -> String {
    url::Url::parse(page).and_then(|url| url.join("/")).map(String::from).unwrap_or_default()
}

/// With no finding, the link is one that mustn't or needn't be asked for just now.
async fn record(checks: &Checks, link: &Link, old: Row, finding: Option<&Finding>, plan: Plan) -> Result<()> {
    let now = checks.store.now();
    let known = match link.destination.as_str() {
        same if same == old.destination => old.clone(),
        other => Row { link_id: link.id, destination: other.into(), ..Row::default() },
    };
    let mut row = match finding {
        Some(finding) => known.after(finding, now),
        None => known.without_failures(),
    };
    let is_waited_on = row.failures < HOURLY_CHECKS || link.stand_in().is_some();
    row.next_at = now.plus(match finding {
        Some(Finding::Unasked) => HOUR,
        Some(_) if row.failures == 0 => plan.period,
        Some(_) if is_waited_on => HOUR,
        _ => plan.period.min(DAY),
    });
    // Its owner may have changed or accepted the destination while it was being asked.
    let unchanged =
        Entity::update_many().filter(Column::LinkId.eq(link.id)).filter(Column::NextAt.eq(old.next_at));
    let update = unchanged.set(row.clone().into_active_model().reset_all());
    if update.exec(checks.store.write()).await?.rows_affected == 0 {
        return Ok(());
    }

    let copy = copy_if_wanted(checks, link, &row).await;
    if row.is_broken() != link.broken_at.is_some() || copy.is_some() {
        mark(checks, link, row.is_broken(), copy).await?;
    }
    let is_news = link.broken_at.is_none() || (row.moved_to.is_some() && old.moved_to.is_none());
    if row.is_broken() && is_news {
        letter::post(&checks.link_store, link.workspace_id).await?;
    }
    Ok(())
}

/// The archive is told of a destination only at its owner's wish.
async fn copy_if_wanted(checks: &Checks, link: &Link, row: &Row) -> Option<domain::Destination> {
    if !(row.is_broken() && link.controls.archives_if_broken && link.controls.archive.is_none()) {
        return None;
    }
    tokio::time::sleep(PAUSE).await;
    let copy = archive::last_good_copy(checks, link, Some(row)).await;
    let copy =
        copy.inspect_err(|error| tracing::info!(link = link.id.0, %error, "the archive didn't answer"));
    copy.ok()?.filter(|copy| check_destination(&checks.link_store.domains, copy).is_ok())
}

async fn mark(
    checks: &Checks,
    link: &Link,
    is_broken: bool,
    copy: Option<domain::Destination>,
) -> Result<()> {
    match links::set_broken(&checks.link_store, link, is_broken, copy).await {
        Err(Error::NotFound) => Ok(()),
        marked => marked,
    }
}
