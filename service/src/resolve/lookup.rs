//! Reads targets from the database. No query joins `address` to `url`, since they shard differently.

use std::collections::HashMap;
use std::sync::Arc;

use domain::Destination;
use domain::address::{fold, trim};
use sea_orm::{
    ConnectionTrait, DbErr, EntityTrait, FromQueryResult, PartialModelTrait, QueryFilter, QuerySelect,
    QueryTrait,
};

use super::{Gone, Onward, Target};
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
        let (on, spelling) = DomainId::split(key);
        let mut found = exact(db, reachable, key).await?;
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
    #[expect(dead_code, reason = "it is read apart, since the rest may be unreadable")]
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
    let select = Row::select_cols(url::Entity::find().select_only()).filter(LinkId::rows(&ids));
    for row in db.query_all(&select.into_query()).await? {
        let id = row.try_get("", "id")?;
        let onward = Row::from_query_result(&row, "").and_then(Row::onward).unwrap_or_else(|error| {
            tracing::error!(link = id, %error, "a link can't be read; its page offers to mend it");
            Onward::Nowhere(Gone::Damaged)
        });
        links.insert(id, onward);
    }
    Ok(Onward::targets(&links, addresses))
}

impl Row {
    /// As [`Onward::of`], without the cost of parsing the destination.
    fn onward(self) -> Result<Onward, DbErr> {
        Ok(match self {
            Self { disabled_by: Some(_), .. } => Onward::Nowhere(Gone::Disabled),
            Self { deleted_at: Some(_), .. } => Onward::Nowhere(Gone::Deleted),
            Self { idle_at: Some(_), .. } => Onward::Nowhere(Gone::Expired),
            Self { destination, .. } if !Destination::could_be_stored(&destination) => {
                return Err(DbErr::Type("its destination is no address".into()));
            }
            Self { host, destination, controls, broken_at, .. } => {
                let controls = controls.as_ref().map(Controls::from_column).transpose()?;
                let gate = controls.map(|controls| Arc::new(Gate::new(controls, broken_at.is_some())));
                Onward::To { host: host.unwrap_or_default(), destination, gate }
            }
        })
    }
}
