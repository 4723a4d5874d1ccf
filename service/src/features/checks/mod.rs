//! Watching destinations, for pages that are gone and for domains that have changed hands.
//!
//! Each watched link has a row that says when it is next due. One that fails is checked each hour after.

mod archive;
mod entity;
mod judge;
mod letter;
mod owner;
mod probe;
mod rounds;
mod site;

use std::sync::Arc;

use async_trait::async_trait;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter};

pub use archive::WAYBACK_MACHINE;
pub(crate) use letter::SendBrokenLinks;
pub use owner::{Check, accept, get, use_archive};
pub(crate) use rounds::CheckLinks;

use crate::Time;
use crate::links::{Changes, LinkStore, Subscriber};
use crate::outgoing::GuardedClient;
use crate::storage::Store;

pub struct Checks {
    pub(crate) store: Arc<Store>,
    pub(crate) link_store: Arc<LinkStore>,
    pub(crate) outgoing: Arc<GuardedClient>,
    pub(crate) archive: url::Url,
}

/// Forgets what was known of a destination when its link no longer leads there.
pub(crate) struct CheckSubscriber;

#[async_trait]
impl Subscriber for CheckSubscriber {
    async fn follow(&self, txn: &DatabaseTransaction, changes: &Changes, _: Time) -> Result<(), DbErr> {
        let ids = Vec::from_iter(changes.purged.iter().map(|(_, id)| id).chain(&changes.repointed).copied());
        if !ids.is_empty() {
            entity::Entity::delete_many().filter(entity::Column::LinkId.is_in(ids)).exec(txn).await?;
        }
        Ok(())
    }
}
