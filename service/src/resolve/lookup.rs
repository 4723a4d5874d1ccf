//! Reads targets from the database. No query joins `address` to `url`, since they shard differently.

use std::collections::HashMap;
use std::sync::Arc;

use domain::address::{fold, trim};
use sea_orm::{DbErr, EntityTrait, QueryFilter};

use super::{Gone, Target};
use crate::Time;
use crate::domains::DomainId;
use crate::gate::Gate;
use crate::links::entity::url::DisabledBy;
use crate::links::entity::{address, custom_url, url};
use crate::links::{Controls, LinkId, addresses_of};
use crate::store::Pool;
use crate::store::shards::Keys;

pub(super) async fn find(db: &Pool, reachable: Keys, asked: &str) -> Result<Option<Target>, DbErr> {
    let trimmed = Some(trim(asked)).filter(|trimmed| *trimmed != asked);
    for key in [asked].into_iter().chain(trimmed) {
        let ((on, spelling), mut found) = (DomainId::split(key), exact(db, reachable, key).await?);
        if found.is_none()
            && let Some(alias) = custom_url::Entity::find_by_id((on.0, fold(spelling))).one(db).await?
        {
            found = exact(db, reachable, &on.key(alias.alias)).await?;
        }
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

pub(super) async fn exact(db: &Pool, reachable: Keys, key: &str) -> Result<Option<Target>, DbErr> {
    let (on, spelling) = DomainId::split(key);
    reachable.require(Keys::of(spelling))?;
    let Some(row) = address::spelled(on, spelling).one(db).await? else { return Ok(None) };
    reachable.require(LinkId(row.link_id).key())?;
    Ok(targets(db, vec![(key.into(), row.link_id, row.retired)]).await?.pop())
}

/// Every address that these links have, or had last. Links on shards that are away are left out.
pub(super) async fn of_links(db: &Pool, link_ids: &[i64], reachable: Keys) -> Result<Vec<Target>, DbErr> {
    let link_ids: Vec<_> =
        link_ids.iter().copied().filter(|id| reachable.overlap(LinkId(*id).key())).collect();
    targets(db, addresses_of(db, &link_ids, reachable).await?).await
}

#[derive(sea_orm::DerivePartialModel)]
#[sea_orm(entity = "url::Entity")]
struct Row {
    id: i64,
    host: Option<String>,
    destination: String,
    controls: Option<serde_json::Value>,
    disabled_by: Option<DisabledBy>,
    deleted_at: Option<Time>,
    idle_at: Option<Time>,
    broken_at: Option<Time>,
}

async fn targets(db: &Pool, addresses: Vec<(String, i64, bool)>) -> Result<Vec<Target>, DbErr> {
    let mut ids: Vec<_> = addresses.iter().map(|(_, link_id, _)| LinkId(*link_id)).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut links = HashMap::with_capacity(ids.len());
    for row in url::Entity::find().filter(LinkId::rows(&ids)).into_partial_model::<Row>().all(db).await? {
        let controls = row.controls.as_ref().map(Controls::from_column).transpose()?;
        let gate = controls.map(|controls| Arc::new(Gate::new(controls, row.broken_at.is_some())));
        links.insert(row.id, (row, gate));
    }

    let target = |(key, id, retired): (String, i64, bool)| match links.get(&id).filter(|_| !retired) {
        Some((Row { disabled_by: Some(_), .. }, _)) => Target::gone(id, &key, Gone::Disabled),
        Some((Row { deleted_at: Some(_), .. }, _)) | None => Target::gone(id, &key, Gone::Deleted),
        Some((Row { idle_at: Some(_), .. }, _)) => Target::gone(id, &key, Gone::Expired),
        Some((Row { host, destination, .. }, gate)) => {
            Target::live(id, &key, host.as_deref().unwrap_or_default(), destination).behind(gate.clone())
        }
    };
    Ok(addresses.into_iter().map(target).collect())
}
