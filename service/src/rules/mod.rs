//! The words that addresses may not have, and the destinations that links may not lead to.

mod blocks;
pub(crate) mod editions;
pub(crate) mod entity;
mod error;
mod words;

use crate::storage::settings::InstanceId;
use entity::destination_rule::Kind;
use serde_json::json;
use std::io::BufRead;
use std::sync::Arc;

use arc_swap::{ArcSwap, Guard};
use domain::Destination;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

pub(crate) use blocks::Places;
use entity::{destination_rule, word};
pub use error::ModerationError;
use words::Lists;
pub(crate) use words::Requester;

use crate::access::Note;
use crate::identity::entity::account;
use crate::storage::Store;
use crate::tasks::off_thread;

/// The lists in memory, where every new link and every redirect consults them.
pub struct Rules {
    pub(crate) store: Arc<Store>,
    lists: ArcSwap<Lists>,
    /// The entries of every block list.
    listed: ArcSwap<Places>,
    /// Reloads take turns, so that an older reading never replaces a newer one.
    reloading: tokio::sync::Mutex<()>,
    /// The same, with the editions that are in `listed`.
    editions: tokio::sync::Mutex<Loaded>,
}

/// The names of this layer's local files.
const ENTRIES: &str = "blocks";
const EDITIONS: &str = "editions";
const LISTED: &str = "lists";

#[derive(Default)]
struct Loaded {
    editions: Vec<i64>,
    /// The local file lacks their entries.
    is_unsaved: bool,
}

impl Rules {
    pub(crate) fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            lists: ArcSwap::default(),
            listed: ArcSwap::default(),
            reloading: Default::default(),
            editions: Default::default(),
        }
    }

    /// Commits a change to the rules. Once this returns, this node applies it.
    pub(crate) async fn commit(&self, note: Note, txn: DatabaseTransaction) -> Result<(), DbErr> {
        note.commit_rules(&self.store, txn).await?;
        self.reload_entries().await?;
        self.reload_block_lists().await
    }

    pub(crate) async fn reload_entries(&self) -> Result<(), DbErr> {
        let _turn = self.reloading.lock().await;
        let db = self.store.read();
        let words = word::Entity::find().all(db).await?;
        let select = destination_rule::Entity::find().select_only();
        let select = select.columns([destination_rule::Column::Kind, destination_rule::Column::Place]);
        let places: Vec<(Kind, String)> = select.into_tuple().all(db).await?;
        self.store.keep_local(ENTRIES, json!(places)).await;
        let with_words = word::Entity::find().select_only().column(word::Column::WorkspaceId).into_query();
        let clients = account::Entity::find()
            .filter(account::Column::WorkspaceId.in_subquery(with_words))
            .all(db)
            .await?;
        let clients = clients.into_iter().map(|client| (client.workspace_id, client.id)).collect();
        self.lists.store(Arc::new(off_thread(|| Lists::new(words, clients, places)).await));
        Ok(())
    }

    pub(crate) async fn reload_block_lists(&self) -> Result<(), DbErr> {
        let mut loaded = self.editions.lock().await;
        let mut wanted = editions::current(&self.store).await?;
        let mut must_save = loaded.is_unsaved;
        while loaded.editions != wanted || must_save {
            let mut local = self.store.begin_local_lines(LISTED);
            local.iter_mut().for_each(|lines| lines.write(&json!(wanted).to_string()));
            let (places, local) = editions::load(&self.store, &wanted, local).await?;
            // An edition that was replaced meanwhile may have lost parts.
            let read = std::mem::replace(&mut wanted, editions::current(&self.store).await?);
            if read == wanted {
                let is_unsaved = match local {
                    Some(lines) => !self.store.keep_local_lines(lines).await,
                    None => false,
                };
                self.listed.store(Arc::new(places));
                *loaded = Loaded { editions: read, is_unsaved };
                must_save = false;
            }
        }
        self.store.keep_local(EDITIONS, json!(loaded.editions)).await;
        Ok(())
    }

    /// Takes up the blocks that this node last knew. With `None`, some of them are lost.
    pub(crate) async fn recall(&self, instance_id: InstanceId) -> Option<()> {
        let places = self.store.local(ENTRIES, instance_id)?;
        let editions: Vec<i64> = self.store.local(EDITIONS, instance_id)?;
        if !editions.is_empty() {
            let mut lines = self.store.local_lines(LISTED, instance_id)?.lines();
            let saved: Vec<i64> = serde_json::from_str(&lines.next()?.ok()?).ok()?;
            let read = move || {
                let mut listed = Places::default();
                lines.try_for_each(|place| place.map(|place| listed.insert(&place))).ok().map(|()| listed)
            };
            let listed = (saved == editions).then(|| off_thread(read))?.await?;
            self.listed.store(Arc::new(listed));
        }
        self.lists.store(Arc::new(Lists::new(Vec::new(), Default::default(), places)));
        self.editions.lock().await.editions = editions;
        Some(())
    }

    pub(crate) fn get(&self) -> Guard<Arc<Lists>> {
        self.lists.load()
    }

    pub(crate) fn blocks_nothing(&self) -> bool {
        self.get().places.blocks.is_empty() && self.listed.load().is_empty()
    }

    /// For redirects, which have each destination's host at hand. A visitor's query could complete a blocked
    /// address.
    pub(crate) fn blocks_any<'a>(
        &self,
        mut places: impl Iterator<Item = (&'a str, &'a str)>,
        query: &str,
    ) -> bool {
        let rules = self.get();
        let listed = self.listed.load();
        places.any(|(host, destination)| rules.places.block_on(&listed, host, destination, query).is_some())
    }

    pub(crate) fn check_blocks(&self, destination: &Destination) -> Result<(), ModerationError> {
        let host = destination.host().unwrap_or_default();
        let block = self.get().places.block_on(&self.listed.load(), &host, destination.as_str(), "");
        block.map_or(Ok(()), |cover| Err(ModerationError::BlockedDomain(cover.in_words(&host))))
    }

    /// The allowlist binds only new destinations, since a link that is in print must go on working.
    pub(crate) fn check_new(&self, destination: &Destination) -> Result<(), ModerationError> {
        self.check_blocks(destination)?;
        let refused = destination.host().filter(|host| !self.get().places.allows(host, destination.as_str()));
        refused.map_or(Ok(()), |host| Err(ModerationError::NotAllowed(host)))
    }
}
