//! The servers of this database, and how far each has got with its journal.

use std::sync::Arc;

use sea_orm::entity::prelude::*;
use sea_orm::{QueryOrder, QuerySelect};
use tokio::time::sleep;

use crate::access::Permission::Administer;
use crate::redirect::Redirector;
use crate::storage::nodes::{Column, Entity, Model, REPORT_EVERY, SILENT_AFTER, others, report};
use crate::storage::{Part, Store};
use crate::{Actor, Error, Result};

/// This node, as it reports itself to the others.
pub struct Nodes {
    pub(crate) store: Arc<Store>,
    pub(crate) redirector: Arc<Redirector>,
    pub(crate) name: String,
}

const MOST_LISTED: u64 = 1_000;

/// This node first, and the other servers as it sees them.
pub async fn list(nodes: &Nodes, actor: &Actor) -> Result<(Vec<Node>, Vec<Part>)> {
    actor.require(Administer)?;
    let others =
        others(&nodes.store).order_by_asc(Column::Name).limit(MOST_LISTED).all(nodes.store.read()).await?;
    Ok(([this_node(nodes)].into_iter().chain(others).collect(), nodes.store.parts()))
}

/// Stops waiting for a silent node's clicks. They still count if its journal turns up.
pub async fn forget(store: &Store, actor: &Actor, id: &str) -> Result<()> {
    actor.require(Administer)?;
    let delete = Entity::delete_many().filter(Column::Id.eq(id.replace('\0', "")));
    Error::unless_found(
        delete.filter(Column::SeenAt.lt(store.now().minus(SILENT_AFTER))).exec(store.write()).await?,
    )
}

pub(crate) async fn keep_reporting(nodes: Arc<Nodes>) {
    loop {
        // An outage is reported by those who wait on the database.
        let _ = tokio::time::timeout(REPORT_EVERY * 5, report(&nodes.store, this_node(&nodes))).await;
        sleep(REPORT_EVERY).await;
    }
}

pub type Node = Model;

fn this_node(nodes: &Nodes) -> Node {
    let seen_at = nodes.store.now();
    let journal = nodes.redirector.journal.readings(nodes.store.now());
    Node {
        id: nodes.store.data_folder.id(),
        name: nodes.name.clone(),
        region: nodes.store.region().map(String::from),
        version: env!("CARGO_PKG_VERSION").into(),
        seen_at,
        counted_until: nodes.redirector.journal.counted_until(),
        backlog_bytes: journal.backlog_bytes.cast_signed(),
        backlog_ms: journal.backlog_age.as_millis() as i64,
        shortage: super::shortage::in_words(nodes),
        lag_ms: nodes.redirector.resolver.lag().as_millis() as i64,
    }
}
