//! Single visits, newest first, in pages that are reached by number.

use std::ops::Range;
use std::sync::Arc;

use sea_orm::Condition;
use sea_orm::sea_query::Expr;

use super::dimension::Dimension;
use super::subject::{Statistics, Subject};
use super::visit::{self, Visit};
use crate::domains::DomainId;
use crate::links::{self, Link, LinkStore, Numbered, Window, matching};
use crate::storage::{Store, among};
use crate::{Actor, Error, Result, Time, WorkspaceId};

/// A visit doesn't name its domain, so that domain's links are listed for each page.
const MOST_LINKS_LISTED: usize = 100_000;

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
    let mut which = of.visits().add(visit::within(&criteria.range));
    if criteria.hides_bots {
        which = which.add(Expr::cust("NOT is_bot"));
    }
    if let Some(on) = criteria.domain {
        which = which.add(on_domain(&link_store.store, actor.workspace_id, on).await?);
    }

    let db = link_store.store.statistics();
    let total = visit::count(db, which.clone()).await?;
    let visits = visit::latest(db, which, window.skip, window.take).await?;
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
async fn on_domain(store: &Store, workspace_id: WorkspaceId, on: DomainId) -> Result<Condition> {
    let is_main = on == DomainId::MAIN;
    let own = (!is_main).then_some(on);
    let ids = matching::on_own_domain(store, workspace_id, own, MOST_LINKS_LISTED as u64 + 1).await?;
    if ids.len() > MOST_LINKS_LISTED {
        let refusal = "Visits can be told apart by domain for at most 100,000 links on your own domains.";
        return Err(Error::invalid("domain", refusal));
    }
    let listed = Condition::all().add(among(store.backend(), "link_id", &ids));
    Ok(if is_main { listed.not() } else { listed })
}
