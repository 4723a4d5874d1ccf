//! Clicks that couldn't be kept. They are counted, so that admins know the totals are short.

use std::fs::File;
use std::os::unix::fs::FileExt;

use parking_lot::Mutex;
use sea_orm::sea_query::{ExprTrait, OnConflict};
use sea_orm::{ActiveEnum, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, Iterable};

pub use entity::{Cause, Model as Loss};
use entity::{Column, Entity};

use crate::Time;
use crate::redirect::Redirector;
use crate::storage::Store;

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
    #[sea_orm(table_name = "click_loss")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub cause: Cause,
        pub clicks: i64,
        pub last_at: crate::Time,
    }

    #[derive(
        Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize,
    )]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Cause {
        /// The journal was at its size limit.
        Limit,
        /// The disk was full, or refused the write.
        Disk,
        /// A segment was cut or garbled.
        Damage,
        /// A segment came from another database or a newer release, and was set aside.
        Foreign,
        /// The statistics fell too far behind. These clicks are in the totals all the same.
        Behind,
    }

    no_relations!();
}

impl Cause {
    pub fn name(self) -> String {
        self.to_value()
    }
}

/// Losses wait here until the database can take them, since it may be away or share the full disk.
#[derive(Default)]
pub(crate) struct PendingLosses {
    counts: Mutex<Counts>,
    /// Carries the unsaved across a restart, with the text that it was last given. It is rewritten in place,
    /// which needs no room on the disk. Its lock is its own, so that no request waits for the disk.
    file: Mutex<Option<(File, String)>>,
}

/// For each [`Cause`].
#[derive(Default)]
struct Counts {
    unsaved: [Option<Loss>; 5],
    since_start: [u64; 5],
}

impl PendingLosses {
    /// Takes up the losses that the last process couldn't save.
    pub fn resume(&self, file: File) {
        for loss in serde_json::from_reader::<_, Vec<Loss>>(&file).unwrap_or_default() {
            let cause = loss.cause as usize;
            self.counts.lock().unsaved[cause] = Some(loss);
        }
        *self.file.lock() = Some((file, String::new()));
    }

    pub fn write_down(&self) {
        let Some((file, written)) = &mut *self.file.lock() else { return };
        let text = format!("{:1024}", serde_json::json!(self.unsaved()).to_string());
        if text != *written && file.write_all_at(text.as_bytes(), 0).is_ok() {
            *written = text;
        }
    }

    pub fn add(&self, cause: Cause, clicks: u64, at: Time) {
        let mut counts = self.counts.lock();
        counts.since_start[cause as usize] += clicks;
        let loss = counts.unsaved[cause as usize].get_or_insert_with(|| {
            tracing::error!(cause = cause.name(), "clicks are being lost");
            Loss { cause, clicks: 0, last_at: at }
        });
        loss.clicks += clicks as i64;
        loss.last_at = at;
    }

    pub fn note_saved(&self, cause: Cause, clicks: u64) {
        tracing::error!(cause = cause.name(), clicks, "clicks were lost");
        self.counts.lock().since_start[cause as usize] += clicks;
    }

    pub fn since_start(&self) -> Vec<(Cause, u64)> {
        Cause::iter().zip(self.counts.lock().since_start).collect()
    }

    fn unsaved(&self) -> Vec<Loss> {
        self.counts.lock().unsaved.iter().flatten().cloned().collect()
    }
}

pub(crate) async fn save(
    db: &impl ConnectionTrait,
    cause: Cause,
    clicks: u64,
    at: Time,
) -> Result<(), DbErr> {
    let row = Loss { cause, clicks: clicks as i64, last_at: at };
    let mut add = OnConflict::column(Column::Cause);
    add.value(Column::Clicks, Column::Clicks.into_expr().add(row.clicks)).update_column(Column::LastAt);
    Entity::insert(row.into_active_model()).on_conflict(add).exec_without_returning(db).await.map(drop)
}

pub(crate) async fn save_pending(redirector: &Redirector) -> Result<(), DbErr> {
    for saved in redirector.journal.losses.unsaved() {
        save(redirector.store.write(), saved.cause, saved.clicks as u64, saved.last_at).await?;
        redirector.journal.losses.counts.lock().unsaved[saved.cause as usize].take_if(|loss| {
            loss.clicks -= saved.clicks;
            loss.clicks == 0
        });
        redirector.journal.losses.write_down();
    }
    Ok(())
}

/// What has been lost since an admin last dismissed the warning, by cause.
pub(crate) async fn losses(redirector: &Redirector) -> Result<Vec<Loss>, DbErr> {
    let mut losses = Entity::find().all(redirector.store.read()).await?;
    for unsaved in redirector.journal.losses.unsaved() {
        match losses.iter_mut().find(|loss| loss.cause == unsaved.cause) {
            Some(loss) => (loss.clicks, loss.last_at) = (loss.clicks + unsaved.clicks, unsaved.last_at),
            None => losses.push(unsaved),
        }
    }
    Ok(losses)
}

pub(crate) async fn forget_losses(store: &Store) -> Result<(), DbErr> {
    Entity::delete_many().exec(store.write()).await.map(drop)
}
