//! The admins’ table of which region the links to a domain belong in.

use domain::Host;

use crate::access::Note;
use crate::access::Permission::Administer;
use crate::storage::Store;
use crate::storage::shards::regions::{self, Regions};
use crate::{Actor, Error, Result};

const MOST_DOMAINS: usize = 1_000;

/// It covers subdomains, and applies to new links.
pub async fn set(store: &Store, actor: &Actor, domain: &str, region: &str) -> Result<()> {
    let known = list(store, actor)?;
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

    let note = Note::by(actor, format!("Placed new links to {} in the region {region}.", domain.as_str()));
    let txn = store.begin().await?;
    regions::save(&txn, domain.as_str(), region).await?;
    note.commit_rules(store, txn).await?;
    Ok(store.reload_topology().await?)
}

pub async fn remove(store: &Store, actor: &Actor, domain: &str) -> Result<()> {
    actor.require(Administer)?;
    let txn = store.begin().await?;
    regions::delete(&txn, domain).await?;
    Note::by(actor, format!("Took {domain} out of its region.")).commit_rules(store, txn).await?;
    Ok(store.reload_topology().await?)
}

pub fn list(store: &Store, actor: &Actor) -> Result<Regions> {
    actor.require(Administer)?;
    Ok(regions::current(store))
}
