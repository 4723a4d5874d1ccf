//! Which region the links to a domain belong in.

use std::collections::{BTreeSet, HashMap};

use sea_orm::IntoActiveModel;
use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;

use crate::storage::Store;
use crate::{Error, Result};

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "region_domain")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub domain: String,
    pub region: String,
}

no_relations!();

#[derive(Clone, Debug)]
pub struct Regions {
    /// Those that have a shard.
    pub names: BTreeSet<String>,
    /// Each domain and its region, in order.
    pub domains: Vec<(String, String)>,
}

pub(super) async fn load(db: &impl ConnectionTrait) -> Result<HashMap<String, String>, DbErr> {
    Ok(Entity::find().all(db).await?.into_iter().map(|row| (row.domain, row.region)).collect())
}

pub(crate) fn current(store: &Store) -> Regions {
    let map = store.shards.load();
    let mut domains = Vec::from_iter(map.regions.clone());
    domains.sort_unstable();
    Regions { names: map.servers.iter().filter_map(|server| server.region.clone()).collect(), domains }
}

pub(crate) async fn save(txn: &impl ConnectionTrait, domain: &str, region: String) -> Result<(), DbErr> {
    let replace = OnConflict::column(Column::Domain).update_column(Column::Region).to_owned();
    let row = Model { domain: domain.into(), region }.into_active_model();
    Entity::insert(row).on_conflict(replace).exec_without_returning(txn).await.map(drop)
}

pub(crate) async fn delete(txn: &impl ConnectionTrait, domain: &str) -> Result<()> {
    Error::unless_found(Entity::delete_by_id(domain.replace('\0', "")).exec(txn).await?)
}
