//! From a destination to its link through Valkey, which spares `reuse` a transaction and a look at every
//! shard. What it says is only a hint, and the link itself is checked.

use std::time::Duration;

use super::rows::destination_hash;
use super::{Link, LinkId, NewLink, Status};
use crate::Pith;

const LIFETIME: Duration = Duration::from_mins(5);

/// The existing link that a request would get, if nothing about it would have to change.
pub(super) async fn find(pith: &Pith, workspace_id: i64, new: &NewLink) -> Option<Link> {
    let id = LinkId(pith.shared(|| name(workspace_id, &new.destination)).await?);
    let link = Link::load(pith.store.read(), &[id]).await.ok()?.pop()?;
    let is_it =
        link.workspace_id == workspace_id && link.domain == new.domain && link.destination == new.destination;
    let will_do =
        link.controls.is_plain() && link.status(pith) == Status::Active && link.idle_deadline(pith).is_none();
    (is_it && will_do).then_some(link)
}

pub(super) fn remember(pith: &Pith, link: &Link) {
    pith.share(|| name(link.workspace_id, &link.destination), &link.id.0, LIFETIME);
}

fn name(workspace_id: i64, destination: &domain::Destination) -> String {
    format!("destination:{workspace_id}:{:x}", destination_hash(destination))
}
