//! Finding one of the actor's links without its id.

use domain::address::fold;
use domain::{Destination, Schemes};

use super::batch::Batch;
use super::{Link, get};
use crate::access::Permission::{ReadLinks, WriteLinks};
use crate::domains::{self, DomainId};
use crate::{Actor, Error, Pith, Result, resolve};

/// The link that has a code or an alias now, unless it is in the trash.
pub async fn at_address(pith: &Pith, actor: &Actor, on: DomainId, spelling: &str) -> Result<Link> {
    actor.require(ReadLinks)?;
    if spelling.contains('\0') {
        return Err(Error::NotFound);
    }
    let id = resolve::link_at(pith, on, spelling).await?.ok_or(Error::NotFound)?;
    let (link, wanted) = (get(pith, actor, id).await?, fold(spelling));
    let has_it = link.code == spelling || link.aliases.iter().any(|alias| fold(alias) == wanted);
    if has_it && link.deleted_at.is_none() { Ok(link) } else { Err(Error::NotFound) }
}

/// The same, for a whole short link, or else an address on the main domain.
pub async fn at_short_link(pith: &Pith, actor: &Actor, text: &str) -> Result<Link> {
    let pasted = Destination::parse(text, &Schemes::default()).ok().filter(|_| text.contains('/'));
    let (on, spelling) = pasted
        .and_then(|pasted| domains::address_in(pith, &pasted))
        .unwrap_or_else(|| (DomainId::MAIN, text.trim().to_owned()));
    at_address(pith, actor, on, &spelling).await
}

/// The link that `reuse` would return. It takes the workspace's lock, so it is only for those who may write.
pub async fn reusable(
    pith: &Pith,
    actor: &Actor,
    on: DomainId,
    destination: &Destination,
) -> Result<Option<Link>> {
    actor.require(WriteLinks)?;
    let batch = Batch::begin(pith, [actor.workspace_id]).await?;
    let link = batch.link_to((actor.workspace_id, on), destination).await?;
    batch.txn.rollback().await?;
    Ok(link)
}
