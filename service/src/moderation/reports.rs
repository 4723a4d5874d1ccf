//! What the public reports, and the queue in which all the reports on one link are one case.

use std::net::IpAddr;
use std::time::Duration;

use domain::{Destination, Schemes};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter,
    QueryOrder, QuerySelect,
};

use super::entity::report::{ActiveModel, Column, Entity};
pub use super::entity::report::{Model as Report, Reason};
use crate::access::Permission::Administer;
use crate::accounts::Throttle;
use crate::audit::Note;
use crate::clock::DAY;
use crate::domains::{self, DomainId};
use crate::links::{self, Link, LinkId, Owned};
use crate::{Actor, Error, Pith, Result, resolve};

const MAX_DETAILS_CHARS: usize = 1_000;
/// More would tell an admin nothing new.
const MOST_KEPT_FOR_A_LINK: u64 = 100;
const CASES_SHOWN: u64 = 50;

#[derive(Clone, Debug)]
pub struct Case {
    pub about: Owned,
    /// Newest first.
    pub reports: Vec<Report>,
}

/// For anyone. `link` is a short link, or just the address of one on the main domain.
pub async fn send(pith: &Pith, link: &str, reason: Reason, details: &str, from: IpAddr) -> Result<()> {
    let details = details.trim().replace('\0', "").replace("\r\n", "\n");
    if details.chars().count() > MAX_DETAILS_CHARS {
        return Err(Error::invalid("details", "Keep it to 1,000 characters."));
    }
    let network = domain::neighbourhood_of(from);
    Throttle::new(format!("reports {network}"), 20, Duration::from_hours(1)).spend(pith).await?;
    let link = find(pith, link)
        .await?
        .ok_or(Error::invalid("link", "That isn’t a short link of this site. Paste the whole of it."))?;

    let is_repeat = match Throttle::new(format!("report {network} {}", link.id), 1, DAY).spend(pith).await {
        Err(Error::RateLimited(_)) => true,
        spent => spent.map(|()| false)?,
    };
    let kept = Entity::find().filter(Column::LinkId.eq(link.id.0)).count(pith.store.read()).await?;
    if !is_repeat && !link.is_disabled() && kept < MOST_KEPT_FOR_A_LINK {
        let row = ActiveModel {
            id: NotSet,
            link_id: Set(link.id.0),
            reason: Set(reason),
            details: Set(details),
            created_at: Set(pith.now()),
        };
        row.insert(pith.store.write()).await?;
    }
    Ok(())
}

async fn find(pith: &Pith, text: &str) -> Result<Option<Link>> {
    // People who report phishing often disarm the link first.
    let text = text.trim().replace("[.]", ".").replacen("hxxp", "http", 1);
    let whole = Destination::parse(&text, &Schemes::default())
        .ok()
        .and_then(|pasted| domains::address_in(pith, &pasted));
    let (on, spelling) =
        whole.unwrap_or_else(|| (DomainId::MAIN, text.trim_start_matches('/').chars().take(1_000).collect()));
    let id = resolve::link_at(pith, on, spelling.replace('\0', " ").trim_end_matches('+')).await?;
    Ok(Link::load(pith.store.read(), id.as_slice()).await?.pop())
}

/// The most reported first. Closing them brings up the rest.
pub async fn queue(pith: &Pith, actor: &Actor) -> Result<Vec<Case>> {
    actor.require(Administer)?;
    let db = pith.store.read();
    let ranked = Entity::find().select_only().column(Column::LinkId).group_by(Column::LinkId);
    let ranked =
        ranked.order_by_desc(Expr::col(Column::Id).count()).order_by_desc(Expr::col(Column::Id).max());
    let ids: Vec<i64> = ranked.limit(CASES_SHOWN).into_tuple().all(db).await?;
    let reports =
        Entity::find().filter(Column::LinkId.is_in(ids.clone())).order_by_desc(Column::Id).all(db).await?;
    let mut links = Link::load_by_id(db, ids.iter().copied().map(LinkId)).await?;
    let links =
        links::with_owners(pith, ids.into_iter().filter_map(|id| links.remove(&LinkId(id))).collect())
            .await?;
    let case = |about: Owned| Case {
        reports: reports.iter().filter(|it| it.link_id == about.link.id.0).cloned().collect(),
        about,
    };
    Ok(links.into_iter().map(case).collect())
}

/// Closes a case and leaves the link as it is. Disabling the link closes it too.
pub async fn dismiss(pith: &Pith, actor: &Actor, id: LinkId) -> Result<()> {
    actor.require(Administer)?;
    let link = Link::load(pith.store.read(), &[id]).await?.pop().ok_or(Error::NotFound)?;
    let txn = pith.store.begin().await?;
    close(&txn, &[id.0]).await?;
    Ok(Note::by(actor, format!("Dismissed the reports on {}", link.short_url(pith)))
        .commit(pith, txn)
        .await?)
}

pub(crate) async fn close(txn: &impl ConnectionTrait, link_ids: &[i64]) -> Result<(), DbErr> {
    Entity::delete_many().filter(Column::LinkId.is_in(link_ids.to_vec())).exec(txn).await.map(drop)
}

/// The open cases.
pub(crate) async fn count(pith: &Pith) -> Result<u64, DbErr> {
    Entity::find()
        .select_only()
        .column(Column::LinkId)
        .distinct()
        .into_tuple::<i64>()
        .count(pith.store.read())
        .await
}
