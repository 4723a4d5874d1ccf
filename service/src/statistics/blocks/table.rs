//! The `visit_block` table.

use std::collections::HashMap;

use sea_orm::entity::prelude::*;
use sea_orm::{Condition, DatabaseTransaction, FromQueryResult, Iterable, QuerySelect, QueryTrait};

use super::format::{self, Block, Bytes, Damaged};
use super::list::{Entry, Visits};
use crate::clock::DAY;
use crate::storage::{insert_all, with_rows};
use crate::{LinkId, Time, WorkspaceId};

const MOST_VISITS: usize = 8_192;
/// A block is folded in one transaction, which rewrites two summaries for each.
const MOST_LINKS: usize = 1_024;
/// That one statement names.
const IDS_AT_ONCE: usize = 1_000;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "visit_block")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub workspace_id: WorkspaceId,
    pub day: Time,
    pub run: i64,
    pub is_folded: bool,
    pub visits: i64,
    pub first_link: LinkId,
    pub last_link: LinkId,
    pub first_at: Time,
    pub last_at: Time,
    pub first_number: i64,
    pub last_number: i64,
    pub columns: Vec<u8>,
    pub details: Vec<u8>,
}

no_relations!();

pub(crate) type NewBlock = Model;

/// What can be known of a block without reading it.
#[derive(Clone, Copy, Debug, Default, FromQueryResult)]
pub(crate) struct Head {
    pub id: i64,
    pub workspace_id: WorkspaceId,
    pub day: Time,
    pub run: i64,
    pub is_folded: bool,
    pub visits: i64,
    pub first_link: LinkId,
    pub last_link: LinkId,
    pub first_at: Time,
    pub last_at: Time,
    pub first_number: i64,
    pub last_number: i64,
    pub size: i64,
}

/// Where new blocks belong.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub workspace_id: WorkspaceId,
    /// The number of one of its visits, which no other run has.
    pub run: i64,
    pub is_folded: bool,
}

impl Head {
    pub fn home(&self) -> Home {
        Home { workspace_id: self.workspace_id, run: self.run, is_folded: self.is_folded }
    }

    /// Whether one of some links, which are in order, lies between its first and its last.
    pub fn may_have(&self, links: &[LinkId]) -> bool {
        links
            .get(links.partition_point(|link| *link < self.first_link))
            .is_some_and(|it| *it <= self.last_link)
    }
}

impl NewBlock {
    pub fn into_parts(self) -> (Head, Bytes) {
        let head = Head {
            id: self.id,
            workspace_id: self.workspace_id,
            day: self.day,
            run: self.run,
            is_folded: self.is_folded,
            visits: self.visits,
            first_link: self.first_link,
            last_link: self.last_link,
            first_at: self.first_at,
            last_at: self.last_at,
            first_number: self.first_number,
            last_number: self.last_number,
            size: (self.columns.len() + self.details.len()) as i64,
        };
        (head, Bytes { columns: self.columns, details: self.details })
    }
}

impl Visits {
    /// Cuts entries of one day, which are in order of link, into blocks.
    pub fn blocks(&self, home: Home, mut entries: &[Entry]) -> Vec<NewBlock> {
        let mut blocks = Vec::new();
        while !entries.is_empty() {
            let links = entries[..entries.len().min(MOST_VISITS)].chunk_by(|a, b| a.link == b.link);
            let part;
            (part, entries) = entries.split_at(links.take(MOST_LINKS).map(<[_]>::len).sum());
            blocks.push(self.block(home, part));
        }
        blocks
    }

    /// Cuts them all into blocks, with a run for each workspace and day.
    pub fn into_blocks(
        mut self,
        workspace_of: impl Fn(&Entry) -> WorkspaceId,
        is_folded: bool,
    ) -> Vec<NewBlock> {
        let mut runs = HashMap::<_, Vec<_>, foldhash::fast::RandomState>::default();
        for entry in std::mem::take(&mut self.entries) {
            runs.entry((workspace_of(&entry), entry.at.floor(DAY).0)).or_default().push(entry);
        }
        let cut = |((workspace_id, _), mut entries): (_, Vec<Entry>)| {
            entries.sort_by_key(|entry| (entry.link, entry.at));
            self.blocks(Home { workspace_id, run: entries[0].number, is_folded }, &entries)
        };
        runs.into_iter().flat_map(cut).collect()
    }

    fn block(&self, Home { workspace_id, run, is_folded }: Home, entries: &[Entry]) -> NewBlock {
        let ends = |of: fn(&Entry) -> i64| {
            entries
                .iter()
                .map(of)
                .fold((i64::MAX, i64::MIN), |(least, most), it| (least.min(it), most.max(it)))
        };
        let (first_at, last_at) = ends(|entry| entry.at.0);
        let (first_number, last_number) = ends(|entry| entry.number);
        let Bytes { columns, details } = format::encode(self, entries);
        NewBlock {
            id: 0,
            workspace_id,
            day: entries[0].at.floor(DAY),
            run,
            is_folded,
            visits: entries.len() as i64,
            first_link: entries[0].link,
            last_link: entries[entries.len() - 1].link,
            first_at: Time(first_at),
            last_at: Time(last_at),
            first_number,
            last_number,
            columns,
            details,
        }
    }
}

/// Spelled as the index of unfolded blocks is, which a bound value wouldn't match.
pub(crate) fn folded(is_folded: bool) -> Expr {
    Expr::cust(if is_folded { "is_folded" } else { "NOT is_folded" })
}

pub(crate) fn of_day(workspace_id: WorkspaceId, day: Time) -> Condition {
    Condition::all().add(Column::WorkspaceId.eq(workspace_id)).add(Column::Day.eq(day))
}

/// In the order in which they were written.
pub(crate) async fn heads(db: &impl ConnectionTrait, which: Condition) -> Result<Vec<Head>, DbErr> {
    let select = Entity::find()
        .select_only()
        .columns(Column::iter().filter(|it| !matches!(it, Column::Columns | Column::Details)));
    let select = select.column_as(Expr::cust("CAST(length(columns) + length(details) AS BIGINT)"), "size");
    let rows = db.query_all(&select.filter(which).into_query()).await?;
    let read =
        |row| Head::from_query_result(row, "").inspect_err(|error| tracing::error!(%error, "{Damaged}"));
    let mut heads = Vec::from_iter(rows.iter().flat_map(read));
    // Sorting here leaves the database free to use its index by day.
    heads.sort_unstable_by_key(|head| head.id);
    Ok(heads)
}

/// The bytes of those of some blocks that are still there. Each comes with whether its details are wanted.
pub(crate) async fn load(
    db: &impl ConnectionTrait,
    heads: &[(Head, bool)],
) -> Result<Vec<(Head, Bytes)>, DbErr> {
    const LOAD: &str = "
        SELECT id, columns, CASE WHEN column2 THEN details END
        FROM (VALUES $ROWS) AS wanted CROSS JOIN visit_block WHERE id = column1";
    let wanted = heads.iter().map(|&(head, has_details)| [head.id.into(), has_details.into()]).collect();
    let mut found = HashMap::<i64, Bytes>::new();
    for row in with_rows(db, LOAD, wanted).await? {
        let [columns, details] = [1, 2].map(|at| row.try_get_by_index(at).unwrap_or_default());
        found.insert(row.try_get_by_index(0)?, Bytes { columns, details });
    }
    Ok(heads.iter().filter_map(|(head, _)| Some((*head, found.remove(&head.id)?))).collect())
}

pub(crate) async fn insert(txn: &DatabaseTransaction, blocks: Vec<NewBlock>) -> Result<(), DbErr> {
    let mut blocks = blocks.into_iter();
    while blocks.len() > 0 {
        insert_all(txn, Vec::from_iter(blocks.by_ref().take(32)), "").await?;
    }
    Ok(())
}

/// Says whether they were all still there, and as folded as they were.
pub(crate) async fn delete(txn: &DatabaseTransaction, heads: &[Head]) -> Result<bool, DbErr> {
    let mut deleted = 0;
    for alike in heads.chunk_by(|a, b| a.is_folded == b.is_folded).flat_map(|it| it.chunks(IDS_AT_ONCE)) {
        let delete = Entity::delete_many().filter(Column::Id.is_in(alike.iter().map(|head| head.id)));
        deleted += delete.filter(Column::IsFolded.eq(alike[0].is_folded)).exec(txn).await?.rows_affected;
    }
    Ok(deleted == heads.len() as u64)
}

/// For a whole row of the table.
pub(crate) fn is_readable(row: &QueryResult) -> bool {
    Model::from_query_result(row, "")
        .is_ok_and(|row| Block::open(&row.into_parts().1).is_ok_and(|block| block.times().is_ok()))
}
