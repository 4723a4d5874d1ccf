//! Adds a segment's clicks to their links' totals, exactly once.
//!
//! A range of the segment is summed in memory and written in order of link, a slice per transaction.
//! Each transaction also saves the range and the last link done. After a crash the same range is summed
//! again and those links are skipped. So a range can be large while every transaction stays short.

use std::collections::HashMap;
use std::sync::Arc;

use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, IntoActiveModel, Statement,
};

use super::bots::BotMemo;
use super::drain::DrainError;
use super::format::HEADER_BYTES;
use super::losses::{self, Cause};
use super::segment::{Reading, Segment};
use crate::pith::off_thread;
use crate::{Pith, Time};

use position::{Column, Entity, Model as Position};

mod position {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "journal_position")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub reader: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub segment: String,
        /// Everything before this byte has been counted.
        pub start_byte: i64,
        /// The number of the record that starts there.
        pub record: i64,
        /// The end of a range that is partly counted.
        pub end_byte: Option<i64>,
        /// The last link that has been given its clicks from that range.
        pub after_link: Option<i64>,
    }

    no_relations!();
}

const READER: &str = "totals";
const LINKS_PER_TRANSACTION: usize = 2_000;
/// The end of a finished segment's last range. A position that starts here has nothing left.
const THE_END: i64 = i64::MAX;

#[derive(Clone, Copy, Default)]
struct Sum {
    people: i64,
    bots: i64,
    /// Of a person.
    last_click: Option<Time>,
}

/// Counts a segment up to a byte, or with `None` to its end.
pub(super) async fn count(pith: &Pith, segment: &Arc<Segment>, up_to: Option<u64>) -> Result<(), DrainError> {
    let goal = up_to.map_or(THE_END, |bytes| bytes as i64);
    let mut position = load(pith.store.read(), segment.id).await?;
    while position.start_byte < goal {
        let end = position.end_byte.unwrap_or(goal);
        let (reader, from) = (segment.clone(), position.clone());
        let (sums, reading) = off_thread(move || sum(&reader, &from, end)).await?;

        let mut rest = sums.as_slice();
        loop {
            let slice;
            (slice, rest) = rest.split_at(rest.len().min(LINKS_PER_TRANSACTION));
            let next = match slice.last().filter(|_| !rest.is_empty()) {
                Some((link, _)) => {
                    Position { end_byte: Some(end), after_link: Some(*link), ..position.clone() }
                }
                None => Position { start_byte: end, record: reading.next_record as i64, ..start(segment.id) },
            };
            let txn = pith.store.begin().await?;
            advance(&txn, &position, &next).await?;
            add(&txn, slice).await?;
            let damage = rest.is_empty().then(|| damage(segment, reading, end)).flatten();
            if let Some(lost) = damage {
                losses::save(&txn, Cause::Damage, lost, pith.now()).await?;
            }
            txn.commit().await?;
            damage.inspect(|lost| pith.journal.losses.note_saved(Cause::Damage, *lost));
            position = next;
            if rest.is_empty() {
                break;
            }
        }
    }
    Ok(())
}

/// Deletes the position of a segment that no longer exists.
pub(super) async fn forget(pith: &Pith, segment_id: u128) -> Result<(), DbErr> {
    let Position { reader, segment, .. } = start(segment_id);
    Entity::delete_by_id((reader, segment)).exec(pith.store.write()).await.map(drop)
}

fn start(segment_id: u128) -> Position {
    let (reader, segment) = (READER.to_owned(), format!("{segment_id:032x}"));
    Position { reader, segment, start_byte: HEADER_BYTES as i64, record: 0, end_byte: None, after_link: None }
}

async fn load(db: &impl ConnectionTrait, segment_id: u128) -> Result<Position, DbErr> {
    let start = start(segment_id);
    Ok(Entity::find_by_id((start.reader.clone(), start.segment.clone())).one(db).await?.unwrap_or(start))
}

/// Moves the position only if it is where we read it. A commit that we gave up on may have landed since.
async fn advance(txn: &DatabaseTransaction, from: &Position, to: &Position) -> Result<(), DbErr> {
    use sea_orm::ColumnTrait;
    let same_link = from.after_link.map_or(Column::AfterLink.is_null(), |link| Column::AfterLink.eq(link));
    let mut if_unmoved = OnConflict::columns([Column::Reader, Column::Segment]);
    if_unmoved.update_columns([Column::StartByte, Column::Record, Column::EndByte, Column::AfterLink]);
    if_unmoved.action_and_where(Column::StartByte.eq(from.start_byte)).action_and_where(same_link);
    match Entity::insert(to.clone().into_active_model())
        .on_conflict(if_unmoved)
        .exec_without_returning(txn)
        .await?
    {
        0 => Err(DbErr::RecordNotUpdated),
        _ => Ok(()),
    }
}

/// The clicks of each link that the position hasn't done yet, in order of link.
fn sum(segment: &Segment, from: &Position, end: i64) -> std::io::Result<(Vec<(i64, Sum)>, Reading)> {
    let mut sums: HashMap<i64, Sum, foldhash::fast::RandomState> = HashMap::default();
    let mut bots = BotMemo::default();
    let reading = segment.read(from.start_byte as u64..end as u64, from.record as u64, |click| {
        if from.after_link.is_none_or(|done| click.link_id > done) {
            let sum = sums.entry(click.link_id).or_default();
            if click.is_automatic || bots.is_bot(click.user_agent) {
                sum.bots += 1;
            } else {
                (sum.people, sum.last_click) = (sum.people + 1, sum.last_click.max(Some(click.at)));
            }
        }
    })?;
    let mut sums = Vec::from_iter(sums);
    sums.sort_unstable_by_key(|(link, _)| *link);
    Ok((sums, reading))
}

/// The clicks that damage took from a range. A damaged header is reported even if it took none.
fn damage(segment: &Segment, reading: Reading, end: i64) -> Option<u64> {
    let lost = reading.lost + if end == THE_END { segment.lost_at_end(reading) } else { 0 };
    (lost > 0 || (end == THE_END && segment.header.is_none())).then_some(lost)
}

/// A link that has been deleted for good has no row, and so is skipped.
async fn add(txn: &DatabaseTransaction, sums: &[(i64, Sum)]) -> Result<(), DbErr> {
    let backend = txn.get_database_backend();
    let column = |value: fn(&(i64, Sum)) -> i64| sums.iter().map(value).collect::<Vec<_>>();
    let statement = if backend == DbBackend::Postgres {
        // The rows are locked in order first, so that two nodes' drains can't deadlock.
        const ADD: &str = "
            WITH locked AS MATERIALIZED (SELECT link_id FROM link_total WHERE link_id = ANY ($1) ORDER BY link_id FOR UPDATE)
            UPDATE link_total SET clicks = clicks + people, bot_clicks = bot_clicks + bots,
                last_click_at = greatest(last_click_at, nullif(last_click, 0))
            FROM unnest($1, $2, $3, $4) AS sum (link, people, bots, last_click)
            WHERE link_id = link AND link_id = ANY (ARRAY (SELECT link_id FROM locked))";
        let last_clicks = column(|(_, sum)| sum.last_click.unwrap_or_default().0);
        let columns = [
            column(|(link, _)| *link),
            column(|(_, sum)| sum.people),
            column(|(_, sum)| sum.bots),
            last_clicks,
        ];
        Statement::from_sql_and_values(backend, ADD, columns.map(Into::into))
    } else {
        let rows = vec!["(?, ?, ?, ?)"; sums.len()].join(",");
        let sql = format!(
            "UPDATE link_total SET clicks = clicks + column2, bot_clicks = bot_clicks + column3,
                last_click_at = nullif(max(coalesce(last_click_at, 0), column4), 0)
             FROM (VALUES {rows}) WHERE link_id = column1"
        );
        let values = sums
            .iter()
            .flat_map(|(link, sum)| [*link, sum.people, sum.bots, sum.last_click.unwrap_or_default().0]);
        Statement::from_sql_and_values(backend, sql, values.map(Into::into))
    };
    if !sums.is_empty() {
        txn.execute_raw(statement).await?;
    }
    Ok(())
}
