//! What the database remembers about the instance as a whole.

use sea_orm::sea_query::OnConflict;
use sea_orm::{ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QuerySelect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

mod setting {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "setting")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        pub value: String,
    }

    no_relations!();
}

/// A value that is kept, as JSON, under a name.
pub(crate) trait Setting: Serialize + DeserializeOwned {
    const NAME: &str;
    /// What is used if the stored value can't be read, until it is next saved. With none, that is an error.
    const STAND_IN: Option<fn() -> Self> = None;
}

/// Tells this database from any other, so that no journal is counted into the wrong one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct InstanceId(pub u128);

impl Setting for InstanceId {
    const NAME: &str = "instance_id";
}

pub(crate) async fn get<S: Setting>(db: &impl ConnectionTrait) -> Result<Option<S>, DbErr> {
    let Some(row) = setting::Entity::find_by_id(S::NAME).one(db).await? else { return Ok(None) };
    serde_json::from_str(&row.value).map(Some).or_else(|error| {
        let fault = format!("the setting “{}” can't be read: {error}", S::NAME);
        let stand_in = S::STAND_IN.ok_or_else(|| DbErr::Json(fault.clone()))?;
        tracing::error!("{fault}; its default is in use");
        Ok(Some(stand_in()))
    })
}

/// Whether it is absent, or can be read.
pub(crate) async fn is_readable<S: Setting>(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    let row = setting::Entity::find_by_id(S::NAME).one(db).await?;
    Ok(row.is_none_or(|row| serde_json::from_str::<S>(&row.value).is_ok()))
}

pub(crate) async fn set<S: Setting>(db: &impl ConnectionTrait, value: &S) -> Result<(), DbErr> {
    let replace = OnConflict::column(setting::Column::Name).update_column(setting::Column::Value).to_owned();
    insert(db, value, replace).await.map(drop)
}

pub(crate) async fn insert<S: Setting>(
    db: &impl ConnectionTrait,
    value: &S,
    on_conflict: OnConflict,
) -> Result<u64, DbErr> {
    let value = serde_json::to_string(value).map_err(|error| DbErr::Json(error.to_string()))?;
    let row = setting::Model { name: S::NAME.into(), value }.into_active_model();
    setting::Entity::insert(row).on_conflict(on_conflict).exec_without_returning(db).await
}

/// Makes transactions that decide something about the whole instance take turns.
pub(crate) async fn lock(txn: &sea_orm::DatabaseTransaction) -> Result<(), DbErr> {
    setting::Entity::find_by_id(InstanceId::NAME).lock_exclusive().one(txn).await.map(drop)
}
