//! From a click in the journal to a visit and its summaries.

mod describe;
mod past;
mod visitors;

use std::collections::{BTreeMap, HashMap};

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};

pub(crate) use describe::Describer;
pub(crate) use past::{PastClick, record_past};
pub(crate) use visitors::Salts;
pub(super) use visitors::forget_before;

use super::span::Span;
use super::summary::{self, Key, WHOLE};
use super::tally::Tally;
use super::{Visit, own_database, visit};
use crate::clock::DAY;
use crate::store::with_rows;
use crate::{Pith, Time};

/// A visit that doesn't know yet whether it is its visitor's first.
#[derive(Clone)]
pub(crate) struct Arrival {
    visit: Visit,
    visitor: i64,
}

/// Stores visits, which come in order of link. Those of a link that is gone are skipped, and so are those
/// from before its statistics were erased.
pub(crate) async fn record(
    pith: &Pith,
    txn: &DatabaseTransaction,
    mut arrivals: Vec<Arrival>,
) -> Result<(), DbErr> {
    summary::lock(txn).await?;
    own_database::admit(pith, txn, arrivals.iter().map(|it| it.visit.at.floor(DAY)).collect()).await?;
    let links = match pith.store.analytics() {
        Some(_) => links_of(pith.store.read(), &arrivals).await?,
        None => links_of(txn, &arrivals).await?,
    };
    arrivals.retain_mut(|Arrival { visit, visitor }| {
        let Some((_, erased_at)) = links.get(&visit.link.0) else { return false };
        // After an erasure, everyone is new.
        *visitor ^= erased_at.0;
        visit.at >= super::erasures::cut_off(*erased_at, pith.now())
    });
    visitors::mark_firsts(txn, &mut arrivals).await?;

    let visits: Vec<_> = arrivals.into_iter().map(|it| (links[&it.visit.link.0].0, it.visit)).collect();
    let mut tallies = tally(&visits);
    summary::add_stored(txn, &mut tallies).await?;
    summary::save(txn, tallies).await?;
    visit::insert(txn, visits).await
}

/// Each link's workspace, and when its statistics were last erased.
async fn links_of(
    db: &impl ConnectionTrait,
    arrivals: &[Arrival],
) -> Result<HashMap<i64, (i64, Time)>, DbErr> {
    const FIND: &str = "
        SELECT link_id, workspace_id, CAST(coalesce(erased_at, 0) AS BIGINT) FROM link_total WHERE link_id IN (VALUES $ROWS)";
    let ids = arrivals.chunk_by(|a, b| a.visit.link == b.visit.link).map(|run| [run[0].visit.link.0.into()]);
    let rows = with_rows(db, FIND, ids.collect()).await?;
    rows.iter()
        .map(|row| Ok((row.try_get_by_index(0)?, (row.try_get_by_index(1)?, row.try_get_by_index(2)?))))
        .collect()
}

fn tally(visits: &[(i64, Visit)]) -> BTreeMap<Key, Tally> {
    let hour = |visit: &Visit| (visit.link, Span::Hour.around(visit.at).start);
    let mut tallies: BTreeMap<Key, Tally> = BTreeMap::new();
    for run in visits.chunk_by(|(_, a), (_, b)| hour(a) == hour(b)) {
        let mut tally = Tally::default();
        run.iter().for_each(|(_, visit)| tally.count(visit));
        let (workspace_id, Visit { link, at, .. }) = run[0];
        for span in Span::ALL {
            for link_id in [link.0, WHOLE] {
                let key = Key { link_id, workspace_id, span, start: span.around(at).start };
                tallies.entry(key).or_default().add(&tally);
            }
        }
    }
    tallies
}
