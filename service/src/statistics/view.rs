//! Statistics for a period and a set of filters, and how far what is still kept can answer for them.

use std::ops::Range;

use sea_orm::sea_query::Expr;
use sea_orm::{Condition, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::dimension::Dimension;
use super::period::{Period, PeriodQuery, Preset};
use super::span::{self, Piece, Span};
use super::subject::Statistics;
use super::tally::Tally;
use super::visit::{self, Scan, Visit};
use super::{public, retention, summary};
use crate::links::Link;
use crate::zone::STEP;
use crate::{Error, Result, Time};

/// The names of one dimension that are held while a view is added up.
pub(super) const MOST_NAMES: usize = 40_000;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub period: PeriodQuery,
    /// A click must match them all.
    pub filters: Vec<(Dimension, String)>,
}

/// How the period shown differs from the one asked for, since single visits aren't kept for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Exact,
    /// To whole UTC days.
    Widened,
    /// Filters need single visits, so clicks before this moment are left out.
    FilteredSince(Time),
}

#[derive(Clone)]
pub struct View {
    pub of: Statistics,
    pub period: Period,
    pub reach: Reach,
    /// It is public and has too few visitors, so all its figures are zero.
    pub is_withheld: bool,
    filters: Vec<(Dimension, String)>,
    /// Visits and hours before this UTC midnight may be gone.
    kept_since: Time,
    pub(super) now: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Timeline,
    Everything,
}

impl Statistics {
    pub async fn view(self, query: &Query) -> Result<View> {
        let query = &if self.is_public { public::coarsened(query)? } else { query.clone() };
        let now = self.link_store.store.now();
        let first_day = if query.period.preset()? == Preset::All { self.first_day().await? } else { None };
        let period = Period::new(&query.period, now, first_day)?;
        let filters =
            query.filters.iter().map(|(dimension, name)| (*dimension, dimension.tidy(name))).collect();
        let kept_since = retention::kept_since(&self.link_store.store).await?;
        let mut view =
            View { of: self, period, reach: Reach::Exact, is_withheld: false, filters, kept_since, now };

        // Going beyond what is kept is worth a word only where it changes a figure.
        let asked = view.period.range.clone();
        let whole = view.widened(&asked);
        if view.is_filtered() {
            if view.has_clicks_in(asked.start..asked.end.min(kept_since)).await? {
                view.reach = Reach::FilteredSince(kept_since);
            }
        } else if view.has_clicks_in(whole.start..asked.start).await?
            || view.has_clicks_in(asked.end..whole.end).await?
        {
            view.reach = Reach::Widened;
            view.period.range = whole;
        }
        if view.of.is_public {
            view.is_withheld = view.is_too_small(&view.period.range).await?;
        }
        Ok(view)
    }
}

impl View {
    pub fn is_filtered(&self) -> bool {
        !self.filters.is_empty()
    }

    /// The latest visits, each with its link.
    pub async fn recent(&self, most: u64) -> Result<Vec<(Visit, Link)>> {
        let which = self.single_visits()?.add(visit::within(&self.kept(&self.period.range)));
        self.with_links(visit::latest(self.of.link_store.store.statistics(), which, 0, most).await?).await
    }

    pub(super) async fn with_links(&self, visits: Vec<Visit>) -> Result<Vec<(Visit, Link)>> {
        let links =
            Link::load_by_id(self.of.link_store.store.read(), visits.iter().map(|visit| visit.link)).await?;
        Ok(visits
            .into_iter()
            .filter_map(|visit| links.get(&visit.link).cloned().map(|link| (visit, link)))
            .collect())
    }

    /// [`visits`](Self::visits), for showing one by one.
    pub(super) fn single_visits(&self) -> Result<Condition> {
        if self.of.is_public {
            return Err(Error::Forbidden("A public address doesn’t list visits."));
        }
        Ok(self.visits())
    }

    pub(super) fn visits(&self) -> Condition {
        let matches = |(dimension, name): &(Dimension, String)| visit::has(*dimension, name);
        self.filters.iter().map(matches).fold(self.of.visits(), Condition::add)
    }

    /// Where the figures of a range are found.
    pub(super) fn pieces(&self, range: &Range<Time>) -> Vec<Piece> {
        if self.is_withheld {
            Vec::new()
        } else if self.is_filtered() {
            vec![Piece::Visits(self.kept(range))]
        } else {
            self.summarised(range)
        }
    }

    fn summarised(&self, range: &Range<Time>) -> Vec<Piece> {
        // Nothing has happened after now, so this month's summary ends wherever the range does.
        let end = if range.end > self.now { Span::Month.around(self.now).end } else { range.end };
        span::cover(self.widened(&(range.start..end)))
    }

    /// Whether a range's total can be had. A filtered one that reaches past what is kept can't.
    pub(super) async fn is_whole(&self, range: &Range<Time>) -> Result<bool> {
        Ok(!self.is_filtered() || !self.has_clicks_in(range.start..range.end.min(self.kept_since)).await?)
    }

    pub(super) fn kept(&self, range: &Range<Time>) -> Range<Time> {
        range.start.max(self.kept_since)..range.end
    }

    fn widened(&self, range: &Range<Time>) -> Range<Time> {
        let start =
            if range.start < self.kept_since { Span::Day.around(range.start).start } else { range.start };
        start..if range.end < self.kept_since { Span::Day.ceil(range.end) } else { range.end }
    }

    /// For a range before what is kept, whatever the filters.
    async fn has_clicks_in(&self, range: Range<Time>) -> Result<bool> {
        if range.is_empty() {
            return Ok(false);
        }
        let tally = self.tally(self.summarised(&range), Detail::Timeline).await?;
        Ok(tally.timeline.range(range.start.floor(STEP)..range.end).next().is_some())
    }

    pub(super) async fn tally(&self, pieces: Vec<Piece>, detail: Detail) -> Result<Tally> {
        let mut tally = Tally::default();
        for piece in pieces {
            match piece {
                Piece::Summaries(span, range) => self.add_summaries(&mut tally, span, range, detail).await?,
                Piece::Visits(range) if detail == Detail::Timeline => {
                    let which = self.visits().add(visit::within(&range));
                    for (step, counts) in
                        visit::timeline(self.of.link_store.store.statistics(), which).await?
                    {
                        *tally.timeline.entry(step).or_default() += counts;
                    }
                }
                Piece::Visits(range) => {
                    let mut scan = Scan::new(self.visits(), range);
                    while let Some(visits) = scan.next(self.of.link_store.store.statistics()).await? {
                        visits.iter().for_each(|visit| tally.count(visit));
                        tally.breakdowns.iter_mut().for_each(|breakdown| breakdown.fold(MOST_NAMES));
                    }
                }
            }
        }
        Ok(tally)
    }

    async fn add_summaries(
        &self,
        tally: &mut Tally,
        span: Span,
        range: Range<Time>,
        detail: Detail,
    ) -> Result<()> {
        let has_breakdowns = detail == Detail::Everything;
        let columns = format!("{}{}", summary::STORED, if has_breakdowns { ", breakdowns" } else { "" });
        for links in self.of.summaries_in_groups() {
            let select = summary::Entity::find().select_only().expr(Expr::cust(columns.clone()));
            let select = select.filter(links).filter(summary::within(span, &range)).into_query();
            for row in self.of.link_store.store.statistics().query_all(&select).await? {
                tally.add_stored(&row, has_breakdowns)?;
            }
            tally.breakdowns.iter_mut().for_each(|breakdown| breakdown.fold(MOST_NAMES));
        }
        Ok(())
    }
}
