//! The entries of one reading of a list. They are written in parts, under an id of their own, and the list's
//! row is then pointed at them. So no transaction is long, and no node ever holds half a list.

use crate::storage::LocalLines;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::time::Duration;

use sea_orm::{
    ColumnTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
};

use super::blocks::Places;
use super::entity::block_list;
use super::entity::block_list_part::{Column, Entity, Model};
use crate::storage::Store;
use crate::tasks::off_thread;
use crate::{Error, Result};

/// A part is written in one short transaction.
const PART_BYTES: u64 = 256 << 10;
/// How long an edition that no list has is kept.
pub(crate) const STRAYS_KEPT_FOR: Duration = Duration::from_hours(1);

/// Takes a file of places, one a line, and returns the new edition.
pub(crate) async fn store(store: &Store, mut places: File) -> Result<i64> {
    let edition = rand::random_range(0..i64::MAX);
    places.rewind().map_err(Error::internal)?;
    let mut file = BufReader::new(places);
    for number in 0.. {
        let read = off_thread(move || {
            let mut part = String::new();
            (&mut file).take(PART_BYTES).read_to_string(&mut part)?;
            file.read_line(&mut part).map(|_| (file, part))
        });
        let places;
        (file, places) = read.await.map_err(Error::internal)?;
        if places.is_empty() {
            break;
        }
        let row = Model { edition, number, created_at: store.now(), places }.into_active_model();
        Entity::insert(row).exec_without_returning(store.write()).await?;
    }
    Ok(edition)
}

pub(crate) async fn delete(store: &Store, edition: i64) -> Result<(), DbErr> {
    Entity::delete_many().filter(Column::Edition.eq(edition)).exec(store.write()).await.map(drop)
}

/// Those of loads that were cut short, or never applied.
pub(crate) async fn delete_strays(store: &Store) -> Result<(), DbErr> {
    let unused = Entity::delete_many().filter(Column::Edition.not_in_subquery(of_lists().into_query()));
    let strays = unused.filter(Column::CreatedAt.lt(store.now().minus(STRAYS_KEPT_FOR)));
    strays.exec(store.write()).await.map(drop)
}

pub(crate) async fn current(store: &Store) -> Result<Vec<i64>, DbErr> {
    of_lists().order_by_asc(block_list::Column::Id).into_tuple().all(store.read()).await
}

fn of_lists() -> Select<block_list::Entity> {
    block_list::Entity::find().select_only().column(block_list::Column::Edition)
}

/// Holds the text of only one part at a time, and writes each to the local file if there is one.
pub(crate) async fn load(
    store: &Store,
    editions: &[i64],
    mut local: Option<LocalLines>,
) -> Result<(Places, Option<LocalLines>), DbErr> {
    let mut all = Places::default();
    for &edition in editions {
        for number in 0.. {
            let Some(part) = Entity::find_by_id((edition, number)).one(store.read()).await? else {
                break;
            };
            (all, local) = off_thread(move || {
                part.places.lines().for_each(|place| all.insert(place));
                local.iter_mut().for_each(|lines| lines.write(&part.places));
                (all, local)
            })
            .await;
        }
    }
    Ok((all, local))
}
