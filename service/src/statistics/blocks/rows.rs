//! The `visit_row` table, in which 0.1 stored a row for each visit. Until a job has emptied it, scans read
//! its rows as if they were blocks. All of them are in the summaries.

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{Condition, ConnectionTrait, DbErr, Order};

use super::list::{Entry, Visits};
use super::selection::Selection;
use super::table::Head;
use crate::statistics::Dimension;
use crate::statistics::visit::Marks;
use crate::storage::sql;
use crate::{LinkId, Time};

const AT_ONCE: u64 = 8_192;
const MINUTE_MS: i64 = 60_000;

/// The last so many by their minute and id, which is their number.
///
/// They come as one text, which costs far less than a value for each cell. No name holds a control
/// character, so tabs and line ends can part them.
pub(crate) async fn read_rows(db: &impl ConnectionTrait, which: Condition) -> Result<Visits, DbErr> {
    let marks = ["is_bot", "is_first", "is_scan"].map(|mark| format!("CAST({mark} AS INTEGER)")).join(", ");
    const NAMES: &str = "country, city, referrer, device, browser, os, language, utm_source, utm_campaign, alias, destination";
    let mut lines = Query::select();
    lines.expr_as(Expr::cust(format!("concat_ws('\t', id, link_id, at, {marks}, {NAMES})")), "line");
    lines.from("visit_row").cond_where(which).limit(AT_ONCE);
    lines.order_by("minute", Order::Desc).order_by("id", Order::Desc);
    let mut select = Query::select();
    select.expr(Expr::cust("coalesce(string_agg(line, '\n'), '')")).from_subquery(lines, "page");
    let text: String = sql::value(db.query_one(&select).await?)?;
    let mut visits = Visits::default();
    // A line end in a name, which only damage can put there, cuts that visit short and no other.
    text.lines().for_each(|line| _ = parse(line, &mut visits));
    Ok(visits)
}

fn parse(line: &str, visits: &mut Visits) -> Option<()> {
    let mut cells = line.split('\t');
    let [number, link, at, is_bot, is_first, is_scan] =
        std::array::from_fn(|_| cells.next()?.parse::<i64>().ok());
    let marks = [(Marks::BOT, is_bot?), (Marks::FIRST, is_first?), (Marks::SCAN, is_scan?)];
    let marks = marks.into_iter().fold(Marks::default(), |all, (mark, cell)| all.with(mark, cell == 1));
    let codes = Dimension::ALL.map(|by| visits.code(by, cells.next().unwrap_or_default()));
    visits.entries.push(Entry { link: LinkId(link?), at: Time(at?), number: number?, marks, codes });
    Some(())
}

impl Visits {
    /// The minute and the id of the row that [`read_rows`] came to last.
    pub fn last_row(&self) -> Option<(i64, i64)> {
        self.entries.iter().map(|entry| (entry.at.0.div_euclid(MINUTE_MS), entry.number)).min()
    }
}

/// Goes through the rows that may be in a selection.
pub(super) struct Rows<'a> {
    selection: &'a Selection,
    /// The minute and the id that the rest come before, or `None` at the end.
    before: Option<(i64, i64)>,
}

impl<'a> Rows<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        let end = (selection.range.end.0 / MINUTE_MS + 1, 0);
        Self { selection, before: (!selection.only_unfolded).then_some(end) }
    }

    pub async fn next(&mut self, db: &impl ConnectionTrait) -> Result<Option<Vec<(Head, Vec<u8>)>>, DbErr> {
        let Some((minute, id)) = self.before else { return Ok(None) };
        let Selection { workspace_id, links, range, numbers, filters, .. } = self.selection;
        let link = if let Some([link]) = links.as_deref() { Some(*link) } else { None };
        let which = Condition::all()
            .add(Expr::col("workspace_id").eq(*workspace_id))
            .add_option(link.map(|link| Expr::col("link_id").eq(link)))
            .add(Expr::col("minute").gte(range.start.0 / MINUTE_MS))
            .add(Expr::tuple(["minute", "id"].map(Expr::col)).lt(Expr::tuple([minute, id].map(Expr::val))))
            .add_option((numbers.start > 0).then(|| Expr::col("id").gte(numbers.start)));
        let which = filters.iter().fold(which, |all, (by, name)| all.add(Expr::col(by.name()).eq(name)));
        let visits = read_rows(db, which).await?;
        self.before = visits.last_row();
        let blocks = visits.into_blocks(|_| *workspace_id, true);
        Ok(Some(blocks.into_iter().map(|block| (block.head(), block.bytes)).collect()))
    }
}
