//! Single visits, newest first, in pages that are reached by number.

use std::ops::Range;
use std::sync::Arc;

use super::blocks::{self, First, Selection, Sort};
use super::dimension::Dimension;
use super::figures::Figures;
use super::subject::{Statistics, Subject};
use super::tally::Counts;
use super::visit::Visit;
use crate::domains::DomainId;
use crate::links::{self, Link, LinkStore, Numbered, Window, matching};
use crate::storage::{Moment, Store};
use crate::{Actor, Error, Result, Time};

/// A visit doesn't name its domain, so that domain's links are listed for each page.
const MOST_LINKS_LISTED: usize = 100_000;
const SKIPPED_AT_ONCE: usize = 100_000;

#[derive(Clone, Debug)]
pub struct VisitCriteria {
    pub subject: Subject,
    pub domain: Option<DomainId>,
    pub range: Range<Time>,
    pub hides_bots: bool,
}

/// Each comes with the short link that was followed, unless its link is gone for good.
pub async fn numbered_visits(
    link_store: &Arc<LinkStore>,
    actor: &Actor,
    criteria: VisitCriteria,
    window: Window,
) -> Result<Numbered<(Visit, Option<String>)>> {
    let of = Statistics::open(link_store, actor, criteria.subject).await?;
    if let Subject::Tag(tag) = &of.subject
        && !links::tag_exists(&link_store.store, actor.workspace_id, tag).await?
    {
        return Err(Error::NotFound);
    }
    let mut which = Selection { only_people: criteria.hides_bots, ..of.visits() }.within(criteria.range);
    if let Some(on) = criteria.domain {
        keep_to_domain(&link_store.store, &mut which, on).await?;
    }
    let (visits, total) = page(&link_store.store.statistics().moment().await?, which, window).await?;
    let ids: Vec<_> = visits.iter().map(|visit| visit.link).collect();
    let links = Link::load_by_id(link_store.store.read(), ids.into_iter()).await?;
    let with_short_link = |visit: Visit| {
        let followed = links.get(&visit.link).map(|link| {
            link.domain
                .base_url(&link_store.domains)
                .short_url(visit.name(Dimension::Alias).unwrap_or(link.address()))
        });
        (visit, followed)
    };
    Ok(Numbered { items: visits.into_iter().map(with_short_link).collect(), total })
}

/// The main domain has most links, so for it those that are elsewhere are listed.
async fn keep_to_domain(store: &Store, which: &mut Selection, on: DomainId) -> Result<()> {
    let own = (on != DomainId::MAIN).then_some(on);
    let mut ids =
        matching::on_own_domain(store, which.workspace_id, own, MOST_LINKS_LISTED as u64 + 1).await?;
    if ids.len() > MOST_LINKS_LISTED {
        let refusal = "Visits can be told apart by domain for at most 100,000 links on your own domains.";
        return Err(Error::invalid("domain", refusal));
    }
    ids.sort_unstable();
    if own.is_none() {
        which.links_left_out = ids.into();
    } else {
        ids.retain(|id| which.links.as_ref().is_none_or(|links| links.binary_search(id).is_ok()));
        which.links = Some(ids.into());
    }
    Ok(())
}

/// With how many there are in all.
async fn page(db: &Moment<'_>, which: Selection, window: Window) -> Result<(Vec<Visit>, u64)> {
    let Counts { clicks, bots, .. } =
        blocks::scan(db, which.clone(), Figures::default()).await?.tally.total();
    let total = (clicks + bots).unsigned_abs();
    if window.skip >= total {
        return Ok((Vec::new(), total));
    }
    let mut after = None;
    for skipped in (0..window.skip).step_by(SKIPPED_AT_ONCE) {
        let most = SKIPPED_AT_ONCE.min((window.skip - skipped) as usize);
        after = blocks::scan(db, which.clone(), First::new(Sort::Newest, most, after)).await?.end();
    }
    let newest = First::new(Sort::Newest, window.take as usize, after);
    Ok((blocks::scan(db, which, newest).await?.visits().collect(), total))
}
