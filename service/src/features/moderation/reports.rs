//! What the public reports, and the queue in which all the reports on one link are one case.

use std::net::IpAddr;
use std::time::Duration;

use async_trait::async_trait;
use domain::{Destination, Schemes};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, PaginatorTrait,
    QueryFilter, QueryOrder, QuerySelect,
};

pub use super::entity::report::{Model as Report, Reason};

use super::entity::report::{ActiveModel, Column, Entity};
use crate::access::Note;
use crate::access::Permission::Administer;
use crate::clock::DAY;
use crate::domains::{self, DomainId, Domains};
use crate::links::{self, Changes, DisabledBy, Link, LinkWithOwner, Subscriber, lookup};
use crate::storage::{Store, Throttle};
use crate::{Actor, Error, LinkId, Result, Time};

const MAX_DETAILS_CHARS: usize = 1_000;
/// More would tell an admin nothing new.
const MOST_KEPT_FOR_A_LINK: usize = 100;
const CASES_SHOWN: u64 = 50;

#[derive(Clone, Debug)]
pub struct Case {
    pub about: LinkWithOwner,
    /// Newest first.
    pub reports: Vec<Report>,
}

/// For anyone. `link` is a short link, or just the address of one on the main domain.
pub async fn send(domains: &Domains, link: &str, reason: Reason, details: &str, from: IpAddr) -> Result<()> {
    let details = details.trim().replace('\0', "").replace("\r\n", "\n");
    if details.chars().count() > MAX_DETAILS_CHARS {
        return Err(Error::invalid("details", "Keep it to 1,000 characters."));
    }
    let network = domain::neighbourhood_of(from);
    Throttle::new(format!("reports {network}"), 20, Duration::from_hours(1)).spend(&domains.store).await?;
    let link = find(domains, link)
        .await?
        .ok_or(Error::invalid("link", "That isn’t a short link of this site. Paste the whole of it."))?;

    let destinations =
        Vec::from_iter(link.destinations().map(|it| format!("{:.2000}", it.as_str()))).join("\n");
    let subject = format!("report {network} {} {reason:?} {details}", link.id);
    let has_sent_it = match Throttle::new(subject, 1, DAY).spend(&domains.store).await {
        Err(Error::RateLimited(_)) => true,
        spent => spent.map(|()| false)?,
    };
    let open = open().filter(Column::LinkId.eq(link.id)).all(domains.store.read()).await?;
    let is_same = |it: &Report| {
        (it.reason, &it.details, it.destinations.as_ref()) == (reason, &details, Some(&destinations))
    };
    let is_repeat = has_sent_it && open.iter().any(is_same);
    if !is_repeat && open.len() < MOST_KEPT_FOR_A_LINK {
        let row = ActiveModel {
            id: NotSet,
            link_id: Set(link.id),
            reason: Set(reason),
            details: Set(details),
            destinations: Set(Some(destinations)),
            is_held: Set(false),
            created_at: Set(domains.store.now()),
        };
        row.insert(domains.store.write()).await?;
    }
    Ok(())
}

async fn find(domains: &Domains, text: &str) -> Result<Option<Link>> {
    // People who report phishing often disarm the link first.
    let text = text.trim().replace("[.]", ".").replacen("hxxp", "http", 1);
    let whole = Destination::parse(&text, &Schemes::default())
        .ok()
        .and_then(|pasted| domains::address_in(domains, &pasted));
    let (on, spelling) =
        whole.unwrap_or_else(|| (DomainId::MAIN, text.trim_start_matches('/').chars().take(1_000).collect()));
    let spelling = spelling.replace('\0', " ");
    let id = lookup::link_reached(&domains.store, on, spelling.trim_end_matches('+')).await?;
    Ok(Link::load(domains.store.read(), id.as_slice()).await?.pop())
}

/// The most reported first. Closing them brings up the rest.
pub async fn queue(store: &Store, actor: &Actor) -> Result<Vec<Case>> {
    actor.require(Administer)?;
    let db = store.read();
    let ranked = open().select_only().column(Column::LinkId).group_by(Column::LinkId);
    let ranked =
        ranked.order_by_desc(Expr::col(Column::Id).count()).order_by_desc(Expr::col(Column::Id).max());
    let ids: Vec<LinkId> = ranked.limit(CASES_SHOWN).into_tuple().all(db).await?;
    let reports = open().filter(Column::LinkId.is_in(ids.clone())).order_by_desc(Column::Id).all(db).await?;
    let mut links = Link::load_by_id(db, ids.iter().copied()).await?;
    let links =
        links::with_owners(store, ids.into_iter().filter_map(|id| links.remove(&id)).collect()).await?;
    let case = |about: LinkWithOwner| Case {
        reports: reports.iter().filter(|it| it.link_id == about.link.id).cloned().collect(),
        about,
    };
    Ok(links.into_iter().map(case).collect())
}

/// Closes the reports up to the one that the admin saw last, and leaves the link as it is.
pub async fn dismiss(domains: &Domains, actor: &Actor, id: LinkId, up_to: Option<i64>) -> Result<()> {
    actor.require(Administer)?;
    let link = Link::load(domains.store.read(), &[id]).await?.pop().ok_or(Error::NotFound)?;
    let txn = domains.store.begin().await?;
    let seen =
        Entity::delete_many().filter(Column::LinkId.eq(id)).filter(Column::Id.lte(up_to.unwrap_or(i64::MAX)));
    seen.exec(&txn).await?;
    Ok(Note::by(actor, format!("Dismissed the reports on {}", link.short_url(domains)))
        .commit(&domains.store, txn)
        .await?)
}

/// What becomes of a link's reports when it is stopped, or works again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// An admin has dealt with this very link, or it is gone.
    Closed,
    Held,
    Reopened,
}

pub(crate) struct ReportSubscriber;

#[async_trait]
impl Subscriber for ReportSubscriber {
    async fn follow(&self, txn: &DatabaseTransaction, changes: &Changes, _: Time) -> Result<(), DbErr> {
        let fate = |by| match by {
            None => Fate::Reopened,
            Some(DisabledBy::Admin) => Fate::Closed,
            Some(DisabledBy::Ban | DisabledBy::Takedown) => Fate::Held,
        };
        let disabled = changes.disabled.iter().map(|&(id, by)| (id, fate(by)));
        let purged = changes.purged.iter().map(|&(_, id)| (id, Fate::Closed));
        settle(txn, &Vec::from_iter(disabled.chain(purged))).await
    }
}

async fn settle(txn: &impl ConnectionTrait, links: &[(LinkId, Fate)]) -> Result<(), DbErr> {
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
pub(crate) async fn count(store: &Store) -> Result<u64, DbErr> {
    open().select_only().column(Column::LinkId).distinct().into_tuple::<LinkId>().count(store.read()).await
}
