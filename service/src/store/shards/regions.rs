//! The admins' table of which region the links to a domain belong in.

use std::collections::{BTreeSet, HashMap};

use domain::Host;
use sea_orm::IntoActiveModel;
use sea_orm::entity::prelude::*;
use sea_orm::sea_query::OnConflict;

use crate::access::Permission::Administer;
use crate::audit::Note;
use crate::{Actor, Error, Pith, Result};

const MOST_DOMAINS: usize = 1_000;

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

pub fn list(pith: &Pith, actor: &Actor) -> Result<Regions> {
    actor.require(Administer)?;
    let map = pith.store.shards.load();
    let mut domains = Vec::from_iter(map.regions.clone());
    domains.sort_unstable();
    Ok(Regions { names: map.servers.iter().filter_map(|server| server.region.clone()).collect(), domains })
}

/// It covers subdomains, and applies to new links.
pub async fn set(pith: &Pith, actor: &Actor, domain: &str, region: &str) -> Result<()> {
    let known = list(pith, actor)?;
    let domain = Host::parse(domain).map_err(|_| {
        Error::invalid("domain", "Type a domain such as example.com, or a whole ending such as *.de")
    })?;
    let region = region.trim().to_lowercase();
    if !known.names.contains(&region) {
        return Err(Error::invalid("region", "No shard is in that region."));
    }
    if known.domains.len() >= MOST_DOMAINS && known.domains.iter().all(|(it, _)| it != domain.as_str()) {
        return Err(Error::invalid("domain", "The table can have at most 1,000 domains."));
    }
    let replace = OnConflict::column(Column::Domain).update_column(Column::Region).to_owned();
    let note = Note::by(actor, format!("Placed new links to {} in the region {region}.", domain.as_str()));
    let txn = pith.store.begin().await?;
    let row = Model { domain: domain.as_str().into(), region };
    Entity::insert(row.into_active_model()).on_conflict(replace).exec_without_returning(&txn).await?;
    Ok(note.commit_rules(pith, txn).await?)
}

pub async fn remove(pith: &Pith, actor: &Actor, domain: &str) -> Result<()> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    Error::unless_found(Entity::delete_by_id(domain.replace('\0', "")).exec(&txn).await?)?;
    Ok(Note::by(actor, format!("Took {domain} out of its region.")).commit_rules(pith, txn).await?)
}
