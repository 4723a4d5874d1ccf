//! The jobs that are failing or have been given up, as admins see them.

use crate::access::Permission::Administer;
use crate::storage::Store;
use crate::storage::jobs::{self, Failure, Registry};
use crate::{Actor, JobId, Result};

/// The newest first.
pub async fn failures(store: &Store, registry: &Registry, actor: &Actor) -> Result<Vec<Failure>> {
    actor.require(Administer)?;
    Ok(jobs::failures(store, registry).await?)
}

pub async fn retry(store: &Store, actor: &Actor, id: JobId) -> Result<()> {
    actor.require(Administer)?;
    jobs::retry(store, id).await
}

/// Only one that has been given up.
pub async fn discard(store: &Store, actor: &Actor, id: JobId) -> Result<()> {
    actor.require(Administer)?;
    jobs::discard(store, id).await
}
