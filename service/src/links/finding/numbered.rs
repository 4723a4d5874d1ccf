//! Lists with a total, whose pages are reached by number. Each page counts every match, which a cursor
//! avoids.

use std::ops::Range;

use domain::Tags;
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, JoinType, Order, PaginatorTrait, QueryFilter, QueryOrder,
    QuerySelect, Select,
};

use super::conditions::control;
use super::filter::{Filter, Plan, has_any_tag};
use crate::access::Permission::ReadLinks;
use crate::domains::DomainId;
use crate::links::LinkStore;
use crate::links::link::Link;
use crate::links::tables::Rows;
use crate::links::tables::entity::{link_total, url};
use crate::storage::Store;
use crate::{Actor, Result, Time};

/// The part of a list that is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub(crate) skip: u64,
    pub(crate) take: u64,
}

impl Window {
    pub const MOST: u64 = 5_000;

    /// It takes at most [`Self::MOST`].
    pub fn new(skip: u64, take: u64) -> Self {
        Self { skip: Ord::min(skip, u64::from(u32::MAX)), take: Ord::min(take, Self::MOST) }
    }
}

/// Part of a list, and the length of the whole.
#[derive(Debug)]
pub struct Numbered<T> {
    pub items: Vec<T>,
    pub total: u64,
}

/// Which links, among those that aren't in the trash.
#[derive(Clone, Debug)]
pub struct Criteria {
    pub search: String,
    pub with: TagMatch,
    pub without: TagMatch,
    pub domain: Option<DomainId>,
    pub made: Range<Time>,
    pub hides_ended: bool,
    pub hides_used_up: bool,
}

/// With no tags, it sets no condition.
#[derive(Clone, Debug, Default)]
pub struct TagMatch {
    pub tags: Tags,
    pub needs_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderBy {
    Created,
    Address,
    Destination,
    Title,
    Clicks,
    ClicksAndBots,
    Chance,
}

impl Default for Criteria {
    fn default() -> Self {
        Self {
            search: String::new(),
            with: TagMatch::default(),
            without: TagMatch::default(),
            domain: None,
            made: Time(0)..Time(i64::MAX),
            hides_ended: false,
            hides_used_up: false,
        }
    }
}

impl Criteria {
    fn select(&self, store: &Store) -> Select<url::Entity> {
        let has_not_ended = || control(store, "expires_at").if_null(i64::MAX).gt(store.now());
        let has_clicks_left = || Expr::cust("(click_limit IS NULL OR admitted < click_limit)");
        let condition = Condition::all()
            .add(url::Column::CreatedAt.gte(self.made.start))
            .add(url::Column::CreatedAt.lt(self.made.end))
            .add_option(self.domain.map(|on| url::Column::DomainId.eq(on)))
            .add_option(self.with.condition())
            .add_option(self.without.condition().map(Condition::not))
            .add_option(self.hides_ended.then(has_not_ended))
            .add_option(self.hides_used_up.then(has_clicks_left));
        let totals =
            url::Entity::belongs_to(link_total::Entity).from(url::Column::Id).to(link_total::Column::LinkId);
        url::Entity::find().join(JoinType::InnerJoin, totals.into()).filter(condition)
    }
}

impl TagMatch {
    fn condition(&self) -> Option<Condition> {
        let tags = self.tags.names();
        let groups = tags.chunks(if self.needs_all { 1 } else { Tags::MAX });
        (!tags.is_empty()).then(|| groups.map(has_any_tag).fold(Condition::all(), Condition::add))
    }
}

impl OrderBy {
    fn sql(self) -> &'static str {
        match self {
            Self::Created => "url.created_at",
            Self::Address => {
                "lower(coalesce((SELECT alias FROM custom_url WHERE custom_url.link_id = url.id \
                ORDER BY custom_url.position LIMIT 1), url.code))"
            }
            Self::Destination => "url.destination",
            Self::Title => "lower(coalesce(url.title, ''))",
            Self::Clicks => "link_total.clicks",
            Self::ClicksAndBots => "link_total.clicks + link_total.bot_clicks",
            Self::Chance => "random()",
        }
    }
}

pub async fn numbered(
    link_store: &LinkStore,
    actor: &Actor,
    criteria: &Criteria,
    (by, is_descending): (OrderBy, bool),
    window: Window,
) -> Result<Numbered<Link>> {
    actor.require(ReadLinks)?;
    Rows::ALL.require_readable(&link_store.store)?;
    let filter = Filter { search: criteria.search.clone(), ..Filter::default() };
    let (found, plan) = filter.condition(link_store, Some(actor.workspace_id)).await?;
    // Adding zero hides the workspace's index, which SQLite would walk even to find a few listed ids.
    let workspace = Expr::cust(if plan == Plan::Few { "url.workspace_id + 0" } else { "url.workspace_id" });
    let select = criteria.select(&link_store.store).filter(found).filter(workspace.eq(actor.workspace_id));

    let db = link_store.store.read();
    let total = select.clone().select_only().column(url::Column::Id).count(db).await?;
    let order = if is_descending { Order::Desc } else { Order::Asc };
    let select = select.order_by(Expr::cust(by.sql()), order.clone()).order_by(url::Column::Id, order);
    Ok(Numbered { items: Link::find(db, select.limit(window.take).offset(window.skip)).await?, total })
}
