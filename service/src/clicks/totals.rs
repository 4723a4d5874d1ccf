//! The journal's first reader, which adds clicks to their links' totals.
//!
//! A range of a segment is summed in memory, and written in order of link.

use std::collections::HashMap;
use std::sync::Arc;

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, QueryFilter,
    QuerySelect, Statement,
};

use super::drain::DrainError;
use super::losses::{self, Cause};
use super::position::{Position, Reader, THE_END};
use super::segment::{Reading, Segment};
use crate::clock::DAY;
use crate::links::entity::link_total;
use crate::pith::off_thread;
use crate::stats::erasures;
use crate::{Pith, Time};

const LINKS_PER_TRANSACTION: usize = 2_000;

#[derive(Clone, Copy, Default)]
struct Sum {
    people: i64,
    bots: i64,
    /// Those of the people who went to the fallback.
    fallbacks: i64,
    /// Of a person.
    last_click: Option<Time>,
}

/// When links' statistics were erased. Their clicks from before then are dropped.
type Erasures = HashMap<i64, Time, foldhash::fast::RandomState>;

/// Counts a segment up to a byte, or with `None` to its end.
pub(super) async fn count(pith: &Pith, segment: &Arc<Segment>, up_to: Option<u64>) -> Result<(), DrainError> {
    let goal = up_to.map_or(THE_END, |bytes| bytes as i64);
    let mut position = Position::load(pith.store.read(), Reader::Totals, segment.id).await?;
    while position.start_byte < goal {
        let end = position.end_byte.unwrap_or(goal);
        let erased = erased_since(pith, pith.store.read(), segment).await?;
        if erased.values().any(|at| erasures::is_ahead(*at, pith.now())) {
            erasures::put_back(pith).await?;
            continue;
        }
        let (sums, reading) = {
            let pith = pith.clone();
            let segment = segment.clone();
            let from = position.clone();
            let erased = erased.clone();
            off_thread(move || sum(&pith, &segment, &from, end, &erased)).await?
        };

        let mut rest = sums.as_slice();
        loop {
            let slice;
            (slice, rest) = rest.split_at(rest.len().min(LINKS_PER_TRANSACTION));
            let next = match slice.last().filter(|_| !rest.is_empty()) {
                Some((link, _)) => position.partway(end, *link),
                None => position.past(end, reading),
            };
            let txn = pith.store.begin().await?;
            position.advance(&txn, &next).await?;
            add(&txn, slice).await?;
            if erased_since(pith, &txn, segment).await? != erased {
                // The sums hold clicks that have since been erased, and must be made again.
                break;
            }
            let damage = rest.is_empty().then(|| damage(segment, reading, end)).flatten();
            if let Some(lost) = damage {
                losses::save(&txn, Cause::Damage, lost, pith.now()).await?;
            }
            txn.commit().await?;
            damage.inspect(|lost| pith.journal.losses.note_saved(Cause::Damage, *lost));
            position = next;
            if rest.is_empty() {
                break;
            }
        }
    }
    Ok(())
}

async fn erased_since(pith: &Pith, db: &impl ConnectionTrait, segment: &Segment) -> Result<Erasures, DbErr> {
    use link_total::Column::{ErasedAt, LinkId};
    let select =
        link_total::Entity::find().select_only().column(LinkId).expr(Expr::cust("CAST(erased_at AS BIGINT)"));
    // The clock may have gone back since the segment was made.
    let since = if segment.created > pith.now() { pith.now().minus(DAY) } else { segment.created };
    let erased: Vec<(i64, Time)> = select.filter(ErasedAt.gte(since)).into_tuple().all(db).await?;
    Ok(erased.into_iter().collect())
}

/// The clicks of each link that the position hasn't done yet, in order of link.
fn sum(
    pith: &Pith,
    segment: &Segment,
    from: &Position,
    end: i64,
    erased: &Erasures,
) -> std::io::Result<(Vec<(i64, Sum)>, Reading)> {
    let mut sums: HashMap<i64, Sum, foldhash::fast::RandomState> = HashMap::default();
    let reading = segment.read(from.start_byte as u64..end as u64, from.record as u64, |click, _| {
        if click.link_id > from.done && erased.get(&click.link_id).is_none_or(|at| click.at >= *at) {
            let sum = sums.entry(click.link_id).or_default();
            if click.is_automatic || pith.agents.parse(click.user_agent).is_bot {
                sum.bots += 1;
            } else {
                sum.people += 1;
                sum.fallbacks += i64::from(click.routing.is_fallback);
                sum.last_click = sum.last_click.max(Some(click.at));
            }
        }
    })?;
    let mut sums = Vec::from_iter(sums);
    sums.sort_unstable_by_key(|(link, _)| *link);
    Ok((sums, reading))
}

/// The clicks that damage took from a range. A damaged header is reported even if it took none.
fn damage(segment: &Segment, reading: Reading, end: i64) -> Option<u64> {
    let lost = reading.lost + if end == THE_END { segment.lost_at_end(reading) } else { 0 };
    (lost > 0 || (end == THE_END && segment.header.is_none())).then_some(lost)
}

/// A link that has been deleted for good has no row, and so is skipped.
async fn add(txn: &DatabaseTransaction, sums: &[(i64, Sum)]) -> Result<(), DbErr> {
    let backend = txn.get_database_backend();
    let column = |value: fn(&(i64, Sum)) -> i64| sums.iter().map(value).collect::<Vec<_>>();
    let statement = if backend == DbBackend::Postgres {
        // The rows are locked in order first, so that two nodes' drains can't deadlock.
        const ADD: &str = "
            WITH locked AS MATERIALIZED (SELECT link_id FROM link_total WHERE link_id = ANY ($1) ORDER BY link_id FOR UPDATE)
            UPDATE link_total SET clicks = clicks + people, bot_clicks = bot_clicks + bots, fallback_clicks = fallback_clicks + fallbacks,
                last_click_at = greatest(last_click_at, nullif(last_click, 0))
            FROM unnest($1, $2, $3, $4, $5) AS sum (link, people, bots, last_click, fallbacks)
            WHERE link_id = link AND link_id = ANY (ARRAY (SELECT link_id FROM locked))";
        let last_clicks = column(|(_, sum)| sum.last_click.unwrap_or_default().0);
        let columns = [
            column(|(link, _)| *link),
            column(|(_, sum)| sum.people),
            column(|(_, sum)| sum.bots),
            last_clicks,
            column(|(_, sum)| sum.fallbacks),
        ];
        Statement::from_sql_and_values(backend, ADD, columns.map(Into::into))
    } else {
        let rows = vec!["(?, ?, ?, ?, ?)"; sums.len()].join(",");
        let sql = format!(
            "UPDATE link_total SET clicks = clicks + column2, bot_clicks = bot_clicks + column3,
                fallback_clicks = fallback_clicks + column5,
                last_click_at = nullif(max(coalesce(last_click_at, 0), column4), 0)
             FROM (VALUES {rows}) WHERE link_id = column1"
        );
        let values = sums.iter().flat_map(|(link, sum)| {
            [*link, sum.people, sum.bots, sum.last_click.unwrap_or_default().0, sum.fallbacks]
        });
        Statement::from_sql_and_values(backend, sql, values.map(Into::into))
    };
    if !sums.is_empty() {
        txn.execute_raw(statement).await?;
    }
    Ok(())
}
