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
const MOST_KEPT_FOR_A_LINK: usize = 100;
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

    let destinations =
        Vec::from_iter(link.destinations().map(|it| format!("{:.2000}", it.as_str()))).join("\n");
    let subject = format!("report {network} {} {reason:?} {details}", link.id);
    let has_sent_it = match Throttle::new(subject, 1, DAY).spend(pith).await {
        Err(Error::RateLimited(_)) => true,
        spent => spent.map(|()| false)?,
    };
    let open = open().filter(Column::LinkId.eq(link.id.0)).all(pith.store.read()).await?;
    let is_same = |it: &Report| {
        (it.reason, &it.details, it.destinations.as_ref()) == (reason, &details, Some(&destinations))
    };
    let is_repeat = has_sent_it && open.iter().any(is_same);
    if !is_repeat && open.len() < MOST_KEPT_FOR_A_LINK {
        let row = ActiveModel {
            id: NotSet,
            link_id: Set(link.id.0),
            reason: Set(reason),
            details: Set(details),
            destinations: Set(Some(destinations)),
            is_held: Set(false),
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
    let ranked = open().select_only().column(Column::LinkId).group_by(Column::LinkId);
    let ranked =
        ranked.order_by_desc(Expr::col(Column::Id).count()).order_by_desc(Expr::col(Column::Id).max());
    let ids: Vec<i64> = ranked.limit(CASES_SHOWN).into_tuple().all(db).await?;
    let reports = open().filter(Column::LinkId.is_in(ids.clone())).order_by_desc(Column::Id).all(db).await?;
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

/// Closes the reports up to the one that the admin saw last, and leaves the link as it is.
pub async fn dismiss(pith: &Pith, actor: &Actor, id: LinkId, up_to: Option<i64>) -> Result<()> {
    actor.require(Administer)?;
    let link = Link::load(pith.store.read(), &[id]).await?.pop().ok_or(Error::NotFound)?;
    let txn = pith.store.begin().await?;
    let seen = Entity::delete_many()
        .filter(Column::LinkId.eq(id.0))
        .filter(Column::Id.lte(up_to.unwrap_or(i64::MAX)));
    seen.exec(&txn).await?;
    Ok(Note::by(actor, format!("Dismissed the reports on {}", link.short_url(pith)))
        .commit(pith, txn)
        .await?)
}

/// What becomes of a link's reports when it is stopped, or works again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// An admin has dealt with this very link, or it is gone.
    Closed,
    Held,
    Reopened,
}

pub(crate) async fn settle(txn: &impl ConnectionTrait, links: &[(i64, Fate)]) -> Result<(), DbErr> {
    for run in links.chunk_by(|(_, a), (_, b)| a == b) {
        let theirs = Column::LinkId.is_in(run.iter().map(|(id, _)| *id));
        match run[0].1 {
            Fate::Closed => _ = Entity::delete_many().filter(theirs).exec(txn).await?,
            fate => {
                let update = Entity::update_many().col_expr(Column::IsHeld, Expr::val(fate == Fate::Held));
                update.filter(theirs).exec(txn).await?;
            }
        }
    }
    Ok(())
}

fn open() -> sea_orm::Select<Entity> {
    Entity::find().filter(Column::IsHeld.eq(false))
}

/// The open cases.
pub(crate) async fn count(pith: &Pith) -> Result<u64, DbErr> {
    open().select_only().column(Column::LinkId).distinct().into_tuple::<i64>().count(pith.store.read()).await
}
