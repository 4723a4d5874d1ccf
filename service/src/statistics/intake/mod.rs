//! From a click in the journal to a visit and its summaries.

mod describe;
mod past;
mod visitors;

use std::collections::{BTreeMap, HashMap};

use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr};

pub(crate) use describe::Describer;
pub(crate) use past::{PastClick, record_past};
pub(crate) use visitors::{Salts, forget_before};

use super::span::Span;
use super::summary::{self, Key, WHOLE};
use super::tally::Tally;
use super::visit::{self, Visit};
use super::{erasures, own_database};
use crate::clock::DAY;
use crate::links::clicks::{self, Home};
use crate::storage::Store;
use crate::{LinkId, WorkspaceId};

/// A visit that doesn't know yet whether it is its visitor's first.
#[derive(Clone)]
pub(crate) struct NewVisit {
    visit: Visit,
    visitor: i64,
}

/// Stores visits, which come in order of link. Those of a link that is gone are skipped, and so are those
/// from before its statistics were erased.
pub(crate) async fn record(
    store: &Store,
    txn: &DatabaseTransaction,
    mut new_visits: Vec<NewVisit>,
) -> Result<(), DbErr> {
    summary::lock(txn).await?;
    own_database::admit(store, txn, new_visits.iter().map(|it| it.visit.at.floor(DAY)).collect()).await?;
    let links = match store.analytics() {
        Some(_) => links_of(store.read(), &new_visits).await?,
        None => links_of(txn, &new_visits).await?,
    };
    new_visits.retain_mut(|NewVisit { visit, visitor }| {
        let Some(Home { erased_at, .. }) = links.get(&visit.link) else { return false };
        // After an erasure, everyone is new.
        *visitor ^= erased_at.0;
        visit.at >= erasures::cut_off(*erased_at, store.now())
    });
    visitors::mark_firsts(txn, &mut new_visits).await?;

    let visits: Vec<_> =
        new_visits.into_iter().map(|it| (links[&it.visit.link].workspace_id, it.visit)).collect();
    let mut tallies = tally(&visits);
    summary::add_stored(txn, &mut tallies).await?;
    summary::save(txn, tallies).await?;
    visit::insert(txn, visits).await
}

fn tally(visits: &[(WorkspaceId, Visit)]) -> BTreeMap<Key, Tally> {
    let hour = |visit: &Visit| (visit.link, Span::Hour.around(visit.at).start);
    let mut tallies: BTreeMap<Key, Tally> = BTreeMap::new();
    for run in visits.chunk_by(|(_, a), (_, b)| hour(a) == hour(b)) {
        let mut tally = Tally::default();
        run.iter().for_each(|(_, visit)| tally.count(visit));
        let (workspace_id, Visit { link, at, .. }) = run[0];
        for span in Span::ALL {
            for link_id in [link, WHOLE] {
                let key = Key { link_id, workspace_id, span, start: span.around(at).start };
                tallies.entry(key).or_default().add(&tally);
            }
        }
    }
    tallies
}

async fn links_of(
    db: &impl ConnectionTrait,
    new_visits: &[NewVisit],
) -> Result<HashMap<LinkId, Home>, DbErr> {
    let mut ids = Vec::from_iter(new_visits.iter().map(|it| it.visit.link));
    ids.dedup();
    clicks::homes(db, &ids).await
}
