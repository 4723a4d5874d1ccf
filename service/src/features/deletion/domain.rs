//! Giving up a domain.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::access::Note;
use crate::access::Permission::ManageDomains;
use crate::domains::domain::Column;
use crate::domains::{Domains, claim, known, own, release};
use crate::links::matching;
use crate::{Actor, Error, Result};

/// Refused while it has links, which would lose their certificate.
pub async fn remove_domain(domains: &Domains, actor: &Actor, host: &str) -> Result<()> {
    actor.require(ManageDomains)?;
    let host = known(host)?;
    let note = Note::here(actor, format!("Removed the domain {}.", host.as_str()));
    let txn = domains.store.begin().await?;
    let claims = claim::Entity::delete_many().filter(claim::Column::WorkspaceId.eq(actor.workspace_id));
    if claims.filter(claim::Column::Host.eq(host.as_str())).exec(&txn).await?.rows_affected == 1 {
        return Ok(note.commit(&domains.store, txn).await?);
    }
    let id = own(&txn, actor, host.as_str()).await?.id;
    if matching::any_on_domain(domains.store.read(), id).await? {
        return Err(Error::refused(
            "That domain still has links, here or in a workspace that they were moved to. Delete them first.",
        ));
    }
    release(&txn, Column::Id.eq(id)).await?;
    Ok(domains.commit(note, txn).await?)
}
