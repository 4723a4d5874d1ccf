//! How far a reader has got in a segment. It is committed with what the reader writes, so that each click
//! counts exactly once.
//!
//! The totals take a range of bytes, sum it by link, and write a slice of the links in each transaction.
//! After a crash they read the same range again and skip what is done.

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;
use sea_orm::{DatabaseTransaction, IntoActiveModel};

use crate::redirect::journal::{HEADER_BYTES, Reading};
use crate::storage::{Pool, Store};

/// The end of a finished segment's last range. A position that starts here has nothing left.
pub(super) const THE_END: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Reader {
    Totals,
    Statistics,
}

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "journal_position")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub reader: Reader,
    #[sea_orm(primary_key, auto_increment = false)]
    pub segment: String,
    /// Everything before this byte is done.
    pub start_byte: i64,
    /// The number of the record that starts there.
    pub record: i64,
    /// The end of a range that is partly done.
    pub end_byte: Option<i64>,
    /// How much of that range: for totals the last link's id, and for statistics a number of clicks.
    pub done: i64,
}

no_relations!();

pub(super) type Position = Model;

impl Position {
    pub(super) async fn load(db: &Pool, reader: Reader, segment_id: u128) -> Result<Self, DbErr> {
        let segment = name(segment_id);
        let saved = Entity::find_by_id((reader, segment.clone())).one(db).await?;
        let start_byte = HEADER_BYTES as i64;
        Ok(saved.unwrap_or(Self { reader, segment, start_byte, record: 0, end_byte: None, done: 0 }))
    }

    pub(super) fn partway(&self, end: i64, done: i64) -> Self {
        Self { end_byte: Some(end), done, ..self.clone() }
    }

    pub(super) fn past(&self, end: i64, reading: Reading) -> Self {
        Self { start_byte: end, record: reading.next_record as i64, end_byte: None, done: 0, ..self.clone() }
    }

    /// Moves it only if it is where we read it. A commit that we gave up on may have landed since.
    pub(super) async fn advance(&self, txn: &DatabaseTransaction, to: &Self) -> Result<(), DbErr> {
        let mut if_unmoved = OnConflict::columns([Column::Reader, Column::Segment]);
        if_unmoved.update_columns([Column::StartByte, Column::Record, Column::EndByte, Column::Done]);
        if_unmoved.action_and_where(Column::StartByte.eq(self.start_byte));
        if_unmoved.action_and_where(Column::Done.eq(self.done));
        let insert = Entity::insert(to.clone().into_active_model()).on_conflict(if_unmoved);
        match insert.exec_without_returning(txn).await? {
            0 => Err(DbErr::RecordNotUpdated),
            _ => Ok(()),
        }
    }
}

/// Deletes the positions in a segment that no longer exists.
pub(super) async fn forget(store: &Store, segment_id: u128) -> Result<(), DbErr> {
    let delete = Entity::delete_many().filter(Column::Segment.eq(name(segment_id)));
    if store.analytics().is_some() {
        // One that is left behind is only a wasted row, and mustn't hold up the totals.
        let _ = delete.clone().exec(store.write_statistics()).await;
    }
    delete.exec(store.write()).await.map(drop)
}

fn name(segment_id: u128) -> String {
    format!("{segment_id:032x}")
}
