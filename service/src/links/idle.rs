//! Expiring the links that nobody clicks, and freeing their codes.

use std::time::Duration;

use sea_orm::sea_query::{Expr, ExprTrait as _};
use sea_orm::{ColumnTrait, Condition};
use serde::{Deserialize, Serialize};

use super::Link;
use super::entity::url::Column::{CreatedAt, DeletedAt, DisabledBy, IdleAt, IsPinned, UpdatedAt};
use super::status::control;
use super::walk::Sweep;
use crate::clock::DAY;
use crate::{LinkSettings, Pith, Result, Time, instance, nodes};

/// Owners are warned for the last half of a term, up to this long.
const LONGEST_WARNING: Duration = Duration::from_hours(30 * 24);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Idling {
    /// How long a link may go without a click.
    pub expiry: Option<Term>,
    /// How long an expired link keeps its code.
    pub quarantine: Option<Term>,
}

/// A number of days, of which none is counted from before it was set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub days: u32,
    since: Time,
}

impl Idling {
    pub fn new(expiry_days: Option<u32>, quarantine_days: Option<u32>) -> Self {
        let term = |days| Term { days, since: Time::default() };
        Self { expiry: expiry_days.map(term), quarantine: quarantine_days.map(term) }
    }

    /// Dates each term that is new or has changed.
    pub(crate) fn following(self, recorded: Self, now: Time) -> Self {
        let dated = |term: Option<Term>, recorded: Option<Term>| {
            term.map(|Term { days, .. }| {
                recorded.filter(|it| it.days == days).unwrap_or(Term { days, since: now })
            })
        };
        Self {
            expiry: dated(self.expiry, recorded.expiry),
            quarantine: dated(self.quarantine, recorded.quarantine),
        }
    }
}

impl Term {
    fn length(self) -> Duration {
        DAY * self.days
    }

    fn end_from(self, start: Time) -> Time {
        Ord::max(start, self.since).plus(self.length())
    }

    /// The latest start from which it has run out by `at`.
    fn latest_start(self, at: Time) -> Option<Time> {
        Some(at.minus(self.length())).filter(|start| *start >= self.since)
    }

    fn warning(self) -> Duration {
        Ord::min(self.length() / 2, LONGEST_WARNING)
    }
}

impl Link {
    /// When it will expire, if nobody clicks or edits it first.
    pub fn idle_deadline(&self, pith: &Pith) -> Option<Time> {
        let is_exempt = self.is_pinned || !self.aliases.is_empty() || self.is_disabled();
        let can_expire = !is_exempt && self.idle_at.or(self.deleted_at).is_none();
        let signs_of_life =
            [Some(self.updated_at), self.last_click_at, self.erased_at, self.controls.starts_at];
        Some(
            pith.link_settings()
                .idling
                .expiry
                .filter(|_| can_expire)?
                .end_from(signs_of_life.into_iter().max()??),
        )
    }

    pub fn is_expiring(&self, pith: &Pith) -> bool {
        let term = pith.link_settings().idling.expiry;
        self.idle_deadline(pith)
            .zip(term)
            .is_some_and(|(deadline, term)| deadline <= pith.now().plus(term.warning()))
    }

    /// When an expired link will be deleted, and its code freed. Any change, such as leaving the trash, puts it off.
    pub fn freed_at(&self, pith: &Pith) -> Option<Time> {
        Some(pith.link_settings().idling.quarantine?.end_from(Ord::max(self.idle_at?, self.updated_at)))
    }
}

/// [`Link::is_expiring`], as a condition.
pub(super) fn is_expiring(pith: &Pith) -> Condition {
    let term = pith.link_settings().idling.expiry;
    term.and_then(|term| term.latest_start(pith.now().plus(term.warning())))
        .map_or(Condition::any(), |start| is_idle_since(pith, start))
}

fn is_idle_since(pith: &Pith, start: Time) -> Condition {
    let is_clicked = format!("last_click_at > {0} OR erased_at > {0}", start.0);
    untouched_by_others()
        .add(IdleAt.is_null())
        .add(IsPinned.eq(false))
        // The first follows from the second, and is what the index has.
        .add(CreatedAt.lte(start))
        .add(UpdatedAt.lte(start))
        .add(control(pith, "starts_at").if_null(0).lte(start))
        .add(Expr::cust("NOT EXISTS (SELECT 1 FROM custom_url WHERE link_id = url.id)"))
        .add(has_totals(&is_clicked).not())
}

fn untouched_by_others() -> Condition {
    Condition::all().add(DeletedAt.is_null()).add(DisabledBy.is_null())
}

fn has_totals(such_that: &str) -> Expr {
    Expr::cust(format!("EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id AND ({such_that}))"))
}

/// Says whether any link expired.
pub(crate) async fn expire_idle(pith: &Pith) -> Result<bool> {
    // In a rolling restart, this node's own settings may be the old ones.
    let Idling { expiry, quarantine } =
        instance::get::<LinkSettings>(pith.store.read()).await?.unwrap_or_default().idling;
    let Some(expiry) = expiry else { return Ok(false) };
    // Time has passed only as far as every node's clicks have been counted.
    let counted_until = nodes::counted_until(pith).await?;

    // A click can still fall between that moment and the expiry.
    let was_clicked = has_totals(&format!("last_click_at > url.idle_at - {}", expiry.length().as_millis()));
    mark(pith, untouched_by_others().add(IdleAt.gte(expiry.since)).add(was_clicked), false).await?;

    if let Some(start) = quarantine.and_then(|term| term.latest_start(counted_until)) {
        let mut sweep =
            Sweep::new(pith, untouched_by_others().add(IdleAt.lte(start)).add(UpdatedAt.lte(start))).await?;
        while let Some((mut batch, links)) = sweep.next(pith).await? {
            batch.purge(&links).await?;
            batch.free_codes(&links).await?;
            batch.commit().await?;
        }
    }
    match expiry.latest_start(counted_until) {
        Some(start) => mark(pith, is_idle_since(pith, start), true).await,
        None => Ok(false),
    }
}

async fn mark(pith: &Pith, which: Condition, is_idle: bool) -> Result<bool> {
    let mut sweep = Sweep::new(pith, which).await?;
    let mut found_any = false;
    while let Some((mut batch, links)) = sweep.next(pith).await? {
        for link in links {
            batch
                .update(None, &link, &mut Link { idle_at: is_idle.then_some(batch.now), ..link.clone() })
                .await?;
            found_any = true;
        }
        batch.commit().await?;
    }
    Ok(found_any)
}
