//! The orders of a list, and the cursors that page through each.

use std::str::FromStr;

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, JoinType, Order, QueryFilter, QueryOrder, QuerySelect, Select,
};

use super::filter::Plan;
use crate::links::link::Link;
use crate::links::tables::entity::{link_total, url};
use crate::links::tables::start_from_totals;
use crate::storage::paging::bad_cursor;
use crate::{Error, Result, WorkspaceId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    MostClicks,
    FewestClicks,
}

impl Sort {
    pub const ALL: [Self; 4] = [Self::Newest, Self::Oldest, Self::MostClicks, Self::FewestClicks];

    pub fn name(self) -> &'static str {
        match self {
            Self::Newest => "-created_at",
            Self::Oldest => "created_at",
            Self::MostClicks => "-clicks",
            Self::FewestClicks => "clicks",
        }
    }

    fn is_by_clicks(self) -> bool {
        matches!(self, Self::MostClicks | Self::FewestClicks)
    }

    pub(crate) fn cursor_after(self, link: &Link) -> String {
        let value = if self.is_by_clicks() { link.clicks } else { link.created_at.0 };
        format!("{}.{value}.{}", self as u8, link.id)
    }

    /// The links in this order, from a cursor on.
    pub(super) fn select(
        self,
        workspace_id: Option<WorkspaceId>,
        cursor: Option<&str>,
        plan: Plan,
    ) -> Result<Select<url::Entity>> {
        let mut select = url::Entity::find();
        let [workspace, value, id] = if self.is_by_clicks() {
            use link_total::Column::{Clicks, LinkId, WorkspaceId};
            let totals = url::Entity::belongs_to(link_total::Entity).from(url::Column::Id).to(LinkId);
            if plan == Plan::AllSpread {
                start_from_totals(&mut select);
            } else {
                select = select.join(JoinType::InnerJoin, totals.into());
            }
            [WorkspaceId, Clicks, LinkId].map(ColumnTrait::into_expr)
        } else {
            [url::Column::WorkspaceId, url::Column::CreatedAt, url::Column::Id].map(ColumnTrait::into_expr)
        };
        // Adding zero hides these columns' index, which SQLite would walk even to find a few listed ids.
        let [workspace, value] =
            [workspace, value].map(|column| if plan == Plan::Few { column.add(0) } else { column });
        let descending = matches!(self, Self::Newest | Self::MostClicks);
        let order = if descending { Order::Desc } else { Order::Asc };
        let past =
            |column: &Expr, at: i64| if descending { column.clone().lt(at) } else { column.clone().gt(at) };
        let cursor = cursor.map(|cursor| self.read_cursor(cursor).ok_or_else(bad_cursor)).transpose()?;

        let Some(workspace_id) = workspace_id else {
            // No index spans the workspaces but the primary key, which is in order of making.
            return Ok(select
                .filter(Condition::all().add_option(cursor.map(|(_, last)| past(&id, last))))
                .order_by(id, order));
        };
        if let Some((at, last)) = cursor {
            // Not a row comparison, which PostgreSQL wouldn't push down to a shard.
            let from = if descending { value.clone().lte(at) } else { value.clone().gte(at) };
            select = select.filter(from.and(past(&value, at).or(past(&id, last))));
        }
        Ok(select.filter(workspace.eq(workspace_id)).order_by(value, order.clone()).order_by(id, order))
    }

    fn read_cursor(self, cursor: &str) -> Option<(i64, i64)> {
        match cursor.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<i64>>>()?[..] {
            [sort, value, id] if sort == self as i64 => Some((value, id)),
            _ => None,
        }
    }
}

impl FromStr for Sort {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let sort = Self::ALL.into_iter().find(|sort| sort.name() == name);
        sort.ok_or_else(|| {
            Error::invalid("sort", "Sort by created_at or clicks, with - in front for descending.")
        })
    }
}
