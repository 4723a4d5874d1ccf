//! From a destination to its link through Valkey, which spares `reuse` a transaction and a look at every
//! shard. What it says is only a hint, and the link itself is checked.

use std::time::Duration;

use super::NewLink;
use crate::links::link::{Link, Status};
use crate::links::tables::destination_hash;
use crate::rules::Rules;
use crate::storage::Store;
use crate::{LinkId, WorkspaceId};

const LIFETIME: Duration = Duration::from_mins(5);

/// The existing link that a request would get, if nothing about it would have to change.
pub(super) async fn find(rules: &Rules, workspace_id: WorkspaceId, new: &NewLink) -> Option<Link> {
    let id = LinkId(rules.store.shared(|| name(workspace_id, &new.destination)).await?);
    let link = Link::load(rules.store.read(), &[id]).await.ok()?.pop()?;
    let is_it =
        link.workspace_id == workspace_id && link.domain == new.domain && link.destination == new.destination;
    let will_do = link.controls.is_plain()
        && link.status(rules) == Status::Active
        && link.idle_deadline(&rules.store).is_none();
    (is_it && will_do).then_some(link)
}

pub(super) fn remember(store: &Store, link: &Link) {
    store.share(|| name(link.workspace_id, &link.destination), &link.id, LIFETIME);
}

fn name(workspace_id: WorkspaceId, destination: &domain::Destination) -> String {
    format!("destination:{workspace_id}:{:x}", destination_hash(destination))
}
