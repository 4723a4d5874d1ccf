//! What keeps a public address from telling of one person.
//!
//! Anyone who can compare two views learns about the clicks that only one of them has. So a public view has no
//! filters, its periods are a few fixed ones of whole UTC days, and its breakdowns change once a day, in steps.

use std::ops::Range;

use sea_orm::Order;
use sea_orm::sea_query::Expr;

use super::dimension::ByDimension;
use super::tally::{Breakdown, Tally};
use super::view::Detail;
use super::{Dimension, PeriodQuery, Preset, Query, View, visit};
use crate::clock::DAY;
use crate::{Error, Result, Time};

/// No public view, and no row in one, is of fewer.
pub const FEWEST_VISITORS: i64 = 5;
/// Summaries count clicks by name, but not visitors. Those are looked for among this many of the latest.
const VISITORS_READ: u64 = 20_000;

pub(super) fn coarsened(query: &Query) -> Result<Query> {
    let PeriodQuery { preset, from, to, until, .. } = &query.period;
    if !query.filters.is_empty() {
        return Err(Error::Forbidden(
            "A public address can’t be filtered, since that could single someone out.",
        ));
    }
    if from.is_some() || to.is_some() || until.is_some() || !Preset::PUBLIC.contains(&query.period.preset()?)
    {
        return Err(Error::Forbidden("A public address shows 7, 30 or 90 days, 12 months, or all time."));
    }
    let interval = query.period.preset()?.ne(&Preset::Year).then(|| "day".into());
    let period = PeriodQuery { preset: preset.clone(), interval, ..PeriodQuery::default() };
    Ok(Query { period, filters: Vec::new() })
}

impl View {
    pub(super) async fn is_too_small(&self, range: &Range<Time>) -> Result<bool> {
        Ok(self.tally(self.pieces(range), Detail::Timeline).await?.total().visitors < FEWEST_VISITORS)
    }

    /// Of the days that have ended. `total` is the clicks of the whole period, and the rest of them are "other".
    pub(super) async fn public_breakdowns(&self, total: i64) -> Result<ByDimension<Breakdown>> {
        let ended = self.period.range.start..self.now.floor(DAY);
        let all = self.tally(self.pieces(&ended), Detail::Everything).await?;
        let firsts = self.first_visits(&ended).await?;
        let repeats = all.total().clicks - all.total().visitors;
        let hides_campaigns = self.of.has_controls().await?;

        Ok(Dimension::ALL.map(|by| {
            let is_hidden = match by {
                Dimension::Destination => true,
                // They are part of a destination that the link may keep to itself.
                Dimension::UtmSource | Dimension::UtmCampaign => hides_campaigns,
                _ => false,
            };
            let mut shown = Breakdown { other: total, ..Breakdown::default() };
            for (name, clicks) in all.breakdowns[by as usize].names.iter().filter(|_| !is_hidden) {
                let seen = firsts.breakdowns[by as usize].names.get(name).copied().unwrap_or(0);
                if seen.max(clicks - repeats) >= FEWEST_VISITORS {
                    let rounded = clicks - clicks % FEWEST_VISITORS;
                    shown.add(name, rounded);
                    shown.other -= rounded;
                }
            }
            shown
        }))
    }

    async fn first_visits(&self, range: &Range<Time>) -> Result<Tally> {
        let which = self.visits().add(visit::within(&self.kept(range))).add(Expr::cust("is_first"));
        let visits =
            visit::read(self.of.pith.store.statistics(), which, Order::Desc, (0, VISITORS_READ)).await?;
        let mut tally = Tally::default();
        visits.iter().for_each(|(_, visit)| tally.count(visit));
        Ok(tally)
    }
}
