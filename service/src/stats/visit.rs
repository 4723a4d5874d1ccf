//! The `visit` table: single clicks, with nothing that says who made them.

use std::ops::Range;

use sea_orm::sea_query::{Expr, ExprTrait, Query, SelectStatement};
use sea_orm::{Condition, ConnectionTrait, DatabaseTransaction, DbErr, Order, QueryResult, Value};

use super::dimension::ByDimension;
use super::{Counts, Dimension};
use crate::Time;
use crate::links::LinkId;
use crate::store::with_rows;

const FACTS: [&str; 7] = ["workspace_id", "link_id", "minute", "at", "is_bot", "is_first", "is_scan"];
const COLUMNS: usize = FACTS.len() + Dimension::ALL.len();
const MINUTE_MS: i64 = 60_000;
const ROWS_AT_ONCE: u64 = 4_000;

#[derive(Clone, Debug)]
pub struct Visit {
    pub link: LinkId,
    pub at: Time,
    pub is_bot: bool,
    /// The visitor's first click on this link in this UTC day.
    pub is_first: bool,
    pub is_scan: bool,
    pub(super) names: ByDimension<String>,
}

impl Visit {
    pub fn name(&self, dimension: Dimension) -> Option<&str> {
        Some(&*self.names[dimension as usize]).filter(|name| !name.is_empty())
    }

    pub(super) fn counts(&self) -> Counts {
        [!self.is_bot, self.is_first, self.is_scan, self.is_bot].map(i64::from).into()
    }
}

pub(super) fn minute(at: Time) -> i64 {
    at.0.div_euclid(MINUTE_MS)
}

pub(super) fn has(dimension: Dimension, name: &str) -> Expr {
    Expr::col(dimension.name()).eq(name)
}

pub(super) fn within(range: &Range<Time>) -> Condition {
    Condition::all()
        .add(Expr::col("minute").between(minute(range.start), minute(range.end)))
        .add(Expr::col("at").gte(range.start))
        .add(Expr::col("at").lt(range.end))
}

/// Each comes with its workspace.
pub(super) async fn insert(txn: &DatabaseTransaction, visits: Vec<(i64, Visit)>) -> Result<(), DbErr> {
    let columns = [&FACTS[..], &Dimension::ALL.map(Dimension::name)].concat().join(", ");
    let row = |(workspace_id, visit): (i64, Visit)| -> [Value; COLUMNS] {
        let numbers = [workspace_id, visit.link.0, minute(visit.at), visit.at.0].map(Value::from);
        let marks = [visit.is_bot, visit.is_first, visit.is_scan].map(Value::from);
        let mut values = numbers.into_iter().chain(marks).chain(visit.names.map(Value::from));
        std::array::from_fn(|_| values.next().expect("there is a value for each column"))
    };
    let sql = format!("INSERT INTO visit ({columns}) VALUES $ROWS");
    with_rows(txn, &sql, visits.into_iter().map(row).collect()).await.map(drop)
}

/// The latest, newest first.
pub(super) async fn latest(
    db: &impl ConnectionTrait,
    which: Condition,
    most: u64,
) -> Result<Vec<Visit>, DbErr> {
    let rows = db.query_all(select(which, Order::Desc).limit(most)).await?;
    let mut visits = rows.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    visits.sort_by_key(|visit| std::cmp::Reverse(visit.at));
    Ok(visits)
}

/// Goes through visits a few thousand at a time, minute by minute, holding no connection in between.
pub(super) struct Scan {
    which: Condition,
    /// The minute and id of the last row read, until the end.
    after: Option<(i64, i64)>,
    range: Range<Time>,
}

impl Scan {
    pub fn new(which: Condition, range: Range<Time>) -> Self {
        Self { which, after: Some((minute(range.start), 0)), range }
    }

    pub async fn next(&mut self, db: &impl ConnectionTrait) -> Result<Option<Vec<Visit>>, DbErr> {
        let Some((last_minute, last_id)) = self.after else { return Ok(None) };
        let rest = std::cmp::max(Time(last_minute * MINUTE_MS), self.range.start)..self.range.end;
        let unread = Expr::col("minute").gt(last_minute).or(Expr::col("id").gt(last_id));
        let which = self.which.clone().add(within(&rest)).add(unread);
        let rows = db.query_all(select(which, Order::Asc).limit(ROWS_AT_ONCE)).await?;
        self.after = match rows.last().filter(|_| rows.len() as u64 == ROWS_AT_ONCE) {
            Some(row) => Some((minute(row.try_get("", "at")?), row.try_get("", "id")?)),
            None => None,
        };
        rows.iter().map(read).collect::<Result<_, _>>().map(Some)
    }
}

fn select(which: Condition, order: Order) -> SelectStatement {
    let mut select = Query::select();
    select.columns(Dimension::ALL.map(Dimension::name)).from("visit").cond_where(which);
    select.columns(["link_id", "at", "is_bot", "is_first", "is_scan", "id"]);
    select.order_by("minute", order.clone()).order_by("id", order).take()
}

fn read(row: &QueryResult) -> Result<Visit, DbErr> {
    let mut names = ByDimension::<String>::default();
    for (column, name) in names.iter_mut().enumerate() {
        *name = row.try_get_by_index(column)?;
    }
    let after = names.len();
    Ok(Visit {
        link: LinkId(row.try_get_by_index(after)?),
        at: row.try_get_by_index(after + 1)?,
        is_bot: row.try_get_by_index(after + 2)?,
        is_first: row.try_get_by_index(after + 3)?,
        is_scan: row.try_get_by_index(after + 4)?,
        names,
    })
}
