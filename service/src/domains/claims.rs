//! How a workspace gets a domain: it claims one, and then a DNS record or an admin grants the claim.

use std::time::Duration;

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};

use super::entity::claim;
use super::entity::domain::{ActiveModel, Column, Entity};
use super::manage::{self, Domain, get};
use super::{Domains, proof};
use crate::access::Note;
use crate::access::Permission::ManageDomains;
use crate::clock::DAY;
use crate::storage::{Throttle, settings};
use crate::{Actor, Error, Result, WorkspaceId, secret};

/// An admin's is in use at once. Anyone else's waits for its record, or for an admin. Adding one again does
/// no harm.
pub async fn add(domains: &Domains, actor: &Actor, host: &str) -> Result<Domain> {
    actor.require(ManageDomains)?;
    let host = manage::parse(host)?;
    let host = host.as_str();
    match get(&domains.store, actor, host).await {
        Ok(claimed) if claimed.record.is_some() && actor.is_admin => {}
        Err(Error::NotFound) => {
            manage::require_room(domains.store.read(), actor.workspace_id, "host").await?
        }
        known => return known,
    }
    if actor.is_admin {
        grant(domains, actor.workspace_id, host, Note::here(actor, format!("Added the domain {host}.")))
            .await?;
    } else {
        stake_claim(domains, actor, host).await?;
    }
    get(&domains.store, actor, host).await
}

async fn stake_claim(domains: &Domains, actor: &Actor, host: &str) -> Result<()> {
    Throttle::new(format!("claims {}", actor.account_id), 20, DAY).spend(&domains.store).await?;
    let txn = domains.store.begin().await?;
    require_free(domains, &txn, host).await?;
    let row = claim::ActiveModel {
        id: NotSet,
        workspace_id: Set(actor.workspace_id),
        host: Set(host.into()),
        proof: Set(secret::generate()),
        is_refused: Set(false),
        created_at: Set(domains.store.now()),
    };
    let insert = claim::Entity::insert(row).on_conflict(OnConflict::new().do_nothing().to_owned());
    insert.exec_without_returning(&txn).await?;
    Ok(Note::here(actor, format!("Claimed the domain {host}.")).commit(&domains.store, txn).await?)
}

/// Looks for the record now.
pub async fn verify(domains: &Domains, actor: &Actor, host: &str) -> Result<Domain> {
    let claimed = get(&domains.store, actor, host).await?;
    let Domain { host, record: Some(record), .. } = &claimed else { return Ok(claimed) };
    Throttle::new(format!("proofs {}", actor.account_id), 60, Duration::from_hours(1))
        .spend(&domains.store)
        .await?;
    proof::look_for(domains, record).await?;
    grant(domains, actor.workspace_id, host, Note::here(actor, format!("Proved the domain {host}."))).await?;
    get(&domains.store, actor, host).await
}

/// A domain that was removed comes back under its old id, so its old addresses still lead where they did.
pub(super) async fn grant(
    domains: &Domains,
    workspace_id: WorkspaceId,
    host: &str,
    note: Note,
) -> Result<()> {
    let txn = domains.store.begin().await?;
    settings::lock(&txn).await?;
    require_free(domains, &txn, host).await?;
    let row = ActiveModel {
        host: Set(Some(host.into())),
        workspace_id: Set(Some(workspace_id)),
        ..Default::default()
    };
    let take_over = OnConflict::column(Column::Host).update_column(Column::WorkspaceId).to_owned();
    Entity::insert(row).on_conflict(take_over).exec_without_returning(&txn).await?;
    claim::Entity::delete_many().filter(claim::Column::Host.eq(host)).exec(&txn).await?;
    Ok(domains.commit(note, txn).await?)
}

async fn require_free(domains: &Domains, db: &impl ConnectionTrait, host: &str) -> Result<()> {
    if domains.directory.load().is_main(&domains.store, host) {
        return Err(Error::invalid("host", "That domain already serves this site’s main links."));
    }
    let held = Entity::find().filter(Column::Host.eq(host)).filter(Column::WorkspaceId.is_not_null());
    if held.one(db).await?.is_some() {
        return Err(Error::invalid("host", "Another workspace has that domain. Ask an admin to release it."));
    }
    Ok(())
}
