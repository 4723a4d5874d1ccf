//! Block lists, from a file or from an address that is read again every few hours.

mod drafts;
pub(super) mod file;
mod subscriptions;

use std::sync::Arc;

use domain::Title;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, DbErr, EntityTrait, QueryOrder};

pub use crate::rules::entity::block_list::Model as List;
pub use drafts::{Draft, Loaded, apply, discard, drafts};
pub(crate) use subscriptions::RefreshLists;
pub use subscriptions::{refresh, subscribe};

use super::entity::block_list_draft;
use crate::access::Note;
use crate::access::Permission::Administer;
use crate::links::LinkStore;
use crate::outgoing::GuardedClient;
use crate::rules::entity::block_list::{ActiveModel, Column, Entity};
use crate::rules::{Rules, editions};
use crate::storage::{Store, settings};
use crate::{Actor, BlockListId, Error, Result};

pub const MAX_BYTES: usize = 128 << 20;
const MOST_LISTS: usize = 20;

/// In order of adding.
pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<List>> {
    actor.require(Administer)?;
    Ok(Entity::find().order_by_asc(Column::Id).all(store.read()).await?)
}

/// A file replaces the list of the same name.
pub async fn upload(
    block_lists: &BlockLists,
    actor: &Actor,
    name: &str,
    file: std::fs::File,
) -> Result<Loaded> {
    actor.require(Administer)?;
    let name = Title::fitted(name).ok_or(Error::invalid("name", "Give the list a name."))?;
    existing(&block_lists.store, actor, "name", name.as_str()).await?;
    drafts::propose(block_lists, actor, (name.as_str(), None), (file, "file")).await
}

pub async fn remove(rules: &Rules, actor: &Actor, id: BlockListId) -> Result<()> {
    actor.require(Administer)?;
    let txn = rules.store.begin().await?;
    settings::lock(&txn).await?;
    let list = Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    rules.commit(Note::by(actor, format!("Removed the block list “{}”.", list.name)), txn).await?;
    Ok(editions::delete(&rules.store, list.edition).await?)
}

/// The list that has this address, or has none and this name. If there is no such list, there must be room
/// for it.
async fn existing(store: &Store, actor: &Actor, field: &'static str, key: &str) -> Result<Option<List>> {
    let all = list(store, actor).await?;
    match all.iter().find(|it| it.url.as_ref().unwrap_or(&it.name) == key) {
        None if all.len() >= MOST_LISTS => {
            Err(Error::invalid(field, "There can be at most 20 lists. Remove one first."))
        }
        found => Ok(found.cloned()),
    }
}

/// Gives `NotFound` if the old list was removed while the new one was being read.
async fn save(
    rules: &Rules,
    actor: Option<&Actor>,
    old: Option<List>,
    draft: block_list_draft::Model,
) -> Result<List> {
    let now = rules.store.now();
    let row = ActiveModel {
        id: old.as_ref().map_or(NotSet, |old| Set(old.id)),
        name: Set(draft.name),
        url: Set(draft.url),
        edition: Set(draft.edition),
        digest: Set(draft.digest),
        entries: Set(draft.entries),
        skipped: Set(draft.skipped),
        loaded_at: Set(now),
        tried_at: Set(now),
        fault: Set(None),
    };
    let txn = rules.store.begin().await?;
    let list = match if old.is_some() { row.update(&txn).await } else { row.insert(&txn).await } {
        Err(DbErr::RecordNotUpdated | DbErr::RecordNotFound(_)) => return Err(Error::NotFound),
        saved => saved?,
    };
    let noun = if list.entries == 1 { "entry" } else { "entries" };
    let text = format!("Loaded the block list “{}”, with {} {noun}.", list.name, list.entries);
    let note = match actor {
        Some(actor) => Note::by(actor, text),
        None => Note::by_pith(text),
    };
    rules.commit(note, txn).await?;
    if let Some(old) = old {
        editions::delete(&rules.store, old.edition).await?;
    }
    Ok(list)
}

pub struct BlockLists {
    pub(crate) store: Arc<Store>,
    pub(crate) link_store: Arc<LinkStore>,
    pub(crate) outgoing: Arc<GuardedClient>,
    /// Reading a list takes memory, so lists take turns.
    pub(crate) reading_a_list: tokio::sync::Mutex<()>,
}
