//! The `visit` table: single clicks, with nothing that says who made them.

use std::ops::Range;

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{Condition, ConnectionTrait, DatabaseTransaction, DbErr, Order, QueryResult, Value};

use super::dimension::{ByDimension, Dimension};
use super::tally::Counts;
use crate::storage::{sql, with_rows};
use crate::zone::STEP;
use crate::{LinkId, Time, WorkspaceId};

const FACTS: [&str; 7] = ["workspace_id", "link_id", "minute", "at", "is_bot", "is_first", "is_scan"];
const COLUMNS: usize = FACTS.len() + Dimension::ALL.len();
/// What a visit adds to each of the [`Counts`], in SQL.
pub(super) const MARKS: [&str; 4] = ["NOT is_bot", "is_first", "is_scan", "is_bot"];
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

pub(super) fn within(range: &Range<Time>) -> Expr {
    Expr::col("minute").between(minute(range.start), minute(range.end)).and(exactly(range))
}

fn exactly(range: &Range<Time>) -> Expr {
    Expr::col("at").gte(range.start).and(Expr::col("at").lt(range.end))
}

/// Each comes with its workspace.
pub(super) async fn insert(
    txn: &DatabaseTransaction,
    visits: Vec<(WorkspaceId, Visit)>,
) -> Result<(), DbErr> {
    let columns = [&FACTS[..], &Dimension::ALL.map(Dimension::name)].concat().join(", ");
    let row = |(workspace_id, visit): (WorkspaceId, Visit)| -> [Value; COLUMNS] {
        let numbers = [workspace_id.0, visit.link.0, minute(visit.at), visit.at.0].map(Value::from);
        let marks = [visit.is_bot, visit.is_first, visit.is_scan].map(Value::from);
        let mut values = numbers.into_iter().chain(marks).chain(visit.names.map(Value::from));
        std::array::from_fn(|_| values.next().expect("there is a value for each column"))
    };
    let sql = format!("INSERT INTO visit ({columns}) VALUES $ROWS");
    with_rows(txn, &sql, visits.into_iter().map(row).collect()).await.map(drop)
}

/// The latest but for the first `skip`, newest first.
pub(super) async fn latest(
    db: &impl ConnectionTrait,
    which: Condition,
    skip: u64,
    most: u64,
) -> Result<Vec<Visit>, DbErr> {
    let mut visits: Vec<_> =
        read(db, which, Order::Desc, skip, most).await?.into_iter().map(|(_, visit)| visit).collect();
    visits.sort_by_key(|visit| std::cmp::Reverse(visit.at));
    Ok(visits)
}

pub(super) async fn count(db: &impl ConnectionTrait, which: Condition) -> Result<u64, DbErr> {
    let mut select = Query::select();
    select.expr(Expr::cust("count(*)")).from("visit").cond_where(which);
    sql::value(db.query_one(&select).await?).map(i64::cast_unsigned)
}

/// The counts of each step that has any, when no breakdown is wanted.
pub(super) async fn timeline(
    db: &impl ConnectionTrait,
    which: Condition,
) -> Result<Vec<(Time, Counts)>, DbErr> {
    let mut select = Query::select();
    select.expr_as(Expr::cust(format!("at - at % {}", STEP.as_millis())), "step");
    select.exprs(MARKS.map(|mark| Expr::cust(format!("sum(CAST({mark} AS INTEGER))"))));
    let rows = db.query_all(select.from("visit").cond_where(which).group_by_col("step")).await?;
    let read = |row: &QueryResult| {
        let at = |column| row.try_get_by_index(column);
        Ok((Time(at(0)?), [at(1)?, at(2)?, at(3)?, at(4)?].into()))
    };
    rows.iter().map(read).collect()
}

/// Goes through visits a few thousand at a time, minute by minute, holding no connection in between.
pub(super) struct Scan {
    which: Condition,
    range: Range<Time>,
    /// `None` at the end.
    place: Option<Place>,
}

#[derive(Clone, Copy)]
enum Place {
    FromMinute(i64),
    /// A minute can have millions, so the rest of one is a query of its own, which the index can seek to.
    InMinute {
        minute: i64,
        after_id: i64,
    },
}

impl Scan {
    pub fn new(which: Condition, range: Range<Time>) -> Self {
        Self { which, place: Some(Place::FromMinute(minute(range.start))), range }
    }

    pub async fn next(&mut self, db: &impl ConnectionTrait) -> Result<Option<Vec<Visit>>, DbErr> {
        let Some(place) = self.place else { return Ok(None) };
        let unread = match place {
            Place::FromMinute(first) => Expr::col("minute").between(first, minute(self.range.end)),
            Place::InMinute { minute, after_id } => {
                Expr::col("minute").eq(minute).and(Expr::col("id").gt(after_id))
            }
        };
        let which = self.which.clone().add(unread).add(exactly(&self.range));
        let mut rows = read(db, which, Order::Asc, 0, ROWS_AT_ONCE).await?;
        rows.sort_unstable_by_key(|(id, visit)| (minute(visit.at), *id));
        self.place = match (rows.last().filter(|_| rows.len() as u64 == ROWS_AT_ONCE), place) {
            (Some((id, visit)), _) => Some(Place::InMinute { minute: minute(visit.at), after_id: *id }),
            (None, Place::InMinute { minute, .. }) => Some(Place::FromMinute(minute + 1)),
            (None, Place::FromMinute(_)) => None,
        };
        Ok(Some(rows.into_iter().map(|(_, visit)| visit).collect()))
    }
}

/// The first so many, each with its id, in no order.
///
/// They come as one text, which costs far less than a value for each cell. No name holds a control
/// character, so tabs and line ends can part them.
pub(super) async fn read(
    db: &impl ConnectionTrait,
    which: Condition,
    order: Order,
    skip: u64,
    most: u64,
) -> Result<Vec<(i64, Visit)>, DbErr> {
    let marks = ["is_bot", "is_first", "is_scan"].map(|mark| format!("CAST({mark} AS INTEGER)")).join(", ");
    let names = Dimension::ALL.map(Dimension::name).join(", ");
    let mut lines = Query::select();
    lines.expr_as(Expr::cust(format!("concat_ws('\t', id, link_id, at, {marks}, {names})")), "line");
    lines.from("visit").cond_where(which).order_by("minute", order.clone()).order_by("id", order).limit(most);
    if skip > 0 {
        lines.offset(skip);
    }
    let mut select = Query::select();
    select.expr(Expr::cust("coalesce(string_agg(line, '\n'), '')")).from_subquery(lines, "page");
    let text: String = sql::value(db.query_one(&select).await?)?;
    // A line end in a name, which only damage can put there, cuts that visit short and no other.
    Ok(text.lines().filter_map(parse).collect())
}

fn parse(line: &str) -> Option<(i64, Visit)> {
    let mut cells = line.split('\t');
    let [id, link, at, is_bot, is_first, is_scan] =
        std::array::from_fn(|_| cells.next()?.parse::<i64>().ok());
    let names = std::array::from_fn(|_| cells.next().unwrap_or_default().to_owned());
    let [is_bot, is_first, is_scan] = [is_bot?, is_first?, is_scan?].map(|mark| mark == 1);
    Some((id?, Visit { link: LinkId(link?), at: Time(at?), is_bot, is_first, is_scan, names }))
}
