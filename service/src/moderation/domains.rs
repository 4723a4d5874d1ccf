//! Blocked domains. A block covers subdomains, and stops existing links until it is removed.

use domain::Host;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde_json::json;

pub use super::entity::blocked_domain::Model as BlockedDomain;
use super::entity::blocked_domain::{ActiveModel, Column, Entity};
use super::{Added, pasted, rules};
use crate::access::Permission::Administer;
use crate::{Actor, Error, Page, Pith, Result, TableQuery};

pub async fn list(pith: &Pith, actor: &Actor, query: &TableQuery) -> Result<Page<BlockedDomain>> {
    actor.require(Administer)?;
    query.run(pith.store.read(), Entity::find(), (Column::Id, Column::Domain), |row| row.id).await
}

pub async fn block(pith: &Pith, actor: &Actor, domain: &str) -> Result<BlockedDomain> {
    actor.require(Administer)?;
    let host = Host::parse(domain).map_err(|error| Error::invalid("domain", error))?;
    save(pith, actor, &[host.as_str()]).await?;
    Entity::find()
        .filter(Column::Domain.eq(host.as_str()))
        .one(pith.store.read())
        .await?
        .ok_or(Error::NotFound)
}

pub async fn block_pasted(pith: &Pith, actor: &Actor, list: &str) -> Result<Added> {
    actor.require(Administer)?;
    let list = list.lines().map(hosts_line_as_list).collect::<Vec<_>>().join("\n");
    let hosts = pasted::parse("domains", &list, Host::parse)?;
    let distinct: std::collections::BTreeSet<_> = hosts.iter().map(Host::as_str).collect();
    save(pith, actor, &Vec::from_iter(distinct.into_iter().rev())).await
}

/// A line of a hosts file is the address that its names are sunk to, and then the names.
fn hosts_line_as_list(line: &str) -> String {
    let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    match words.as_slice() {
        ["0.0.0.0" | "127.0.0.1" | "::" | "::1", names @ ..] if !names.is_empty() => names.join(","),
        _ => line.to_owned(),
    }
}

pub async fn unblock(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    let row = Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    Ok(rules::commit(pith, actor, txn, Some(json!({ "domains": [row.domain] })), None).await?)
}

async fn save(pith: &Pith, actor: &Actor, domains: &[&str]) -> Result<Added> {
    let txn = pith.store.begin().await?;
    let mut new = 0;
    for domains in domains.chunks(1_000) {
        let rows = domains.iter().map(|domain| ActiveModel {
            id: NotSet,
            domain: Set((*domain).to_owned()),
            created_at: Set(pith.now()),
        });
        new += Entity::insert_many(rows)
            .on_conflict(OnConflict::new().do_nothing().to_owned())
            .exec_without_returning(&txn)
            .await?;
    }
    rules::commit(pith, actor, txn, None, Some(json!({ "domains": domains }))).await?;
    Ok(Added { new, already_listed: domains.len() as u64 - new })
}
