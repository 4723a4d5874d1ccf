//! Single visits, newest first, in pages that are reached by number.

use std::ops::Range;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect};

use super::{Dimension, Statistics, Subject, Visit, visit};
use crate::domains::DomainId;
use crate::links::entity::url;
use crate::links::{self, Link, Numbered, Window};
use crate::store::among;
use crate::store::shards::Keys;
use crate::{Actor, Error, Pith, Result, Time};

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
    pith: &Pith,
    actor: &Actor,
    criteria: VisitCriteria,
    window: Window,
) -> Result<Numbered<(Visit, Option<String>)>> {
    let of = Statistics::open(pith, actor, criteria.subject).await?;
    if let Subject::Tag(tag) = &of.subject
        && !links::tag_exists(pith, actor.workspace_id, tag).await?
    {
        return Err(Error::NotFound);
    }
    let mut which = of.visits().add(visit::within(&criteria.range));
    if criteria.hides_bots {
        which = which.add(Expr::cust("NOT is_bot"));
    }
    if let Some(on) = criteria.domain {
        which = which.add(on_domain(pith, actor.workspace_id, on).await?);
    }

    let db = pith.store.statistics();
    let total = visit::count(db, which.clone()).await?;
    let visits = visit::latest(db, which, window.skip, window.take).await?;
    let ids: Vec<_> = visits.iter().map(|visit| visit.link).collect();
    let links = Link::load_by_id(pith.store.read(), ids.into_iter()).await?;
    let with_short_link = |visit: Visit| {
        let followed = links.get(&visit.link).map(|link| {
            link.domain.base_url(pith).short_url(visit.name(Dimension::Alias).unwrap_or(link.address()))
        });
        (visit, followed)
    };
    Ok(Numbered { items: visits.into_iter().map(with_short_link).collect(), total })
}

/// The main domain has most links, so for it those that are elsewhere are listed.
async fn on_domain(pith: &Pith, workspace_id: i64, on: DomainId) -> Result<Condition> {
    pith.store.reach(Keys::ALL)?;
    let is_main = on == DomainId::MAIN;
    let column = url::Column::DomainId;
    let select = url::Entity::find().select_only().column(url::Column::Id);
    let select = select.filter(url::Column::WorkspaceId.eq(workspace_id));
    let select = select.filter(if is_main { column.ne(on.0) } else { column.eq(on.0) });
    let ids: Vec<i64> =
        select.limit(MOST_LINKS_LISTED as u64 + 1).into_tuple().all(pith.store.read()).await?;
    if ids.len() > MOST_LINKS_LISTED {
        let refusal = "Visits can be told apart by domain for at most 100,000 links on your own domains.";
        return Err(Error::invalid("domain", refusal));
    }
    let listed = Condition::all().add(among(pith.store.backend(), "link_id", &ids));
    Ok(if is_main { listed.not() } else { listed })
}
