//! An upload's file and report, in pieces small enough for one write each.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait,
};

use super::entity::import;
use super::entity::part::{Column, Entity, Model};
use crate::download::Chunks;
use crate::features::imports::read::unreadable;
use crate::features::imports::report::{Line, csv_heading, csv_of};
use crate::storage::Store;
use crate::tasks::off_thread;
use crate::{ImportId, Result};

const PART_BYTES: usize = 1 << 20;

pub(super) async fn save_file(store: &Store, import_id: ImportId, file: Arc<File>) -> Result<()> {
    let mut offset = 0;
    loop {
        let file = file.clone();
        let mut bytes = vec![0; PART_BYTES];
        let read = off_thread(move || {
            let count = file.read_at(&mut bytes, offset as u64)?;
            bytes.truncate(count);
            io::Result::Ok(bytes)
        });
        let part =
            Model { import_id, is_report: false, number: offset, bytes: read.await.map_err(unreadable)? };
        if part.bytes.is_empty() {
            return Ok(());
        }
        offset += part.bytes.len() as i64;
        Entity::insert(part.into_active_model()).exec_without_returning(store.write()).await?;
    }
}

pub(super) async fn load_file(store: &Arc<Store>, import_id: ImportId) -> Result<File> {
    let mut file = store.scratch_file().map_err(unreadable)?;
    let mut parts = read(store, import_id, false);
    while let Some(bytes) = parts.try_next().await? {
        file = off_thread(move || file.write_all(&bytes).map(|()| file)).await.map_err(unreadable)?;
    }
    Ok(file)
}

pub(super) async fn add_to_report(
    txn: &impl ConnectionTrait,
    import_id: ImportId,
    lines: &[Line],
) -> Result<(), DbErr> {
    let Some(first) = lines.first() else { return Ok(()) };
    let part = Model { import_id, is_report: true, number: first.line, bytes: csv_of(lines) };
    Entity::insert(part.into_active_model()).exec_without_returning(txn).await.map(drop)
}

pub(super) fn report(store: &Arc<Store>, import_id: ImportId) -> Chunks {
    stream::iter([Ok(csv_heading())]).chain(read(store, import_id, true)).boxed()
}

fn read(store: &Arc<Store>, import_id: ImportId, is_report: bool) -> Chunks {
    let parts = stream::try_unfold((store.clone(), -1), move |(store, after)| async move {
        let select =
            Entity::find().filter(Column::ImportId.eq(import_id)).filter(Column::IsReport.eq(is_report));
        let part =
            select.filter(Column::Number.gt(after)).order_by_asc(Column::Number).one(store.read()).await?;
        Ok(part.map(|part| (part.bytes, (store, part.number))))
    });
    parts.boxed()
}

/// The parts of imports that are gone, and the files of those that have ended, one write each.
pub(super) async fn delete_orphans(store: &Store) -> Result<(), DbErr> {
    let all = import::Entity::find().select_only().column(import::Column::Id);
    let unfinished = all.clone().filter(import::Column::Stage.ne(import::Stage::Ended));
    let is_spent = Column::IsReport.eq(false).and(Column::ImportId.not_in_subquery(unfinished.into_query()));
    let select = Entity::find().select_only().columns([Column::ImportId, Column::IsReport, Column::Number]);
    let select = select.filter(is_spent.or(Column::ImportId.not_in_subquery(all.into_query())));
    for key in select.into_tuple::<(ImportId, bool, i64)>().all(store.read()).await? {
        Entity::delete_by_id(key).exec(store.write()).await?;
    }
    Ok(())
}
