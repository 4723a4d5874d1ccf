//! A list that has been read, but blocks nothing until an admin has seen what it would stop.

use std::fs::File;
use std::io::Seek;
use std::time::Duration;

use sea_orm::{ColumnTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, Select};

use super::{BlockLists, List, existing, file, save};
use crate::access::Permission::Administer;
use crate::features::moderation::destinations::{Impact, Stopped};
use crate::features::moderation::entity::block_list_draft::{Column, Entity, Model};
use crate::links::Filter;
use crate::rules::{Rules, editions};
use crate::storage::Store;
use crate::storage::events::json;
use crate::tasks::off_thread;
use crate::{Actor, Error, Result};

/// Well within the time that its entries are kept.
const KEPT_FOR: Duration = editions::STRAYS_KEPT_FOR.saturating_sub(Duration::from_mins(15));

pub struct Draft {
    pub id: i64,
    pub name: String,
    pub entries: i64,
    pub impact: Impact,
}

pub enum Loaded {
    /// It stops no link, so there was nothing to ask.
    Applied(List),
    Waiting,
}

/// Reads a list and stores its entries, unless they have the digest that is `known`. A refusal blames
/// `field`.
pub(super) async fn read(
    store: &Store,
    (name, url): (&str, Option<&str>),
    (mut from, field): (File, &'static str),
    known: &str,
) -> Result<Option<Model>> {
    let places = store.scratch_file().map_err(Error::internal)?;
    from.rewind().map_err(Error::internal)?;
    let (reading, places) = off_thread(move || (file::read(from, &places), places)).await;
    let reading = reading.map_err(|fault| Error::invalid(field, fault))?;
    if reading.digest == known {
        return Ok(None);
    }
    Ok(Some(Model {
        created_at: store.now(),
        edition: editions::store(store, places).await?,
        name: name.into(),
        url: url.map(String::from),
        digest: reading.digest,
        entries: reading.entries,
        skipped: reading.skipped,
        impact: String::new(),
    }))
}

/// Applies a list that stops no link, and keeps any other as a draft.
pub(super) async fn propose(
    block_lists: &BlockLists,
    actor: &Actor,
    source: (&str, Option<&str>),
    from: (File, &'static str),
) -> Result<Loaded> {
    let _turn = block_lists.reading_a_list.lock().await;
    let draft = read(&block_lists.store, source, from, "").await?.ok_or(Error::NotFound)?;
    let stopped = Stopped::count(
        &block_lists.link_store,
        &editions::load(&block_lists.store, &[draft.edition], None).await?.0,
        &Filter::default(),
    )
    .await?;
    if stopped.is_none() {
        return put_in_force(&block_lists.link_store.rules, actor, draft).await.map(Loaded::Applied);
    }
    for earlier in Entity::find().filter(Column::Name.eq(&draft.name)).all(block_lists.store.read()).await? {
        delete(&block_lists.store, earlier.edition).await?;
    }
    let row = Model { impact: json(&stopped), ..draft }.into_active_model();
    Entity::insert(row).exec_without_returning(block_lists.store.write()).await?;
    Ok(Loaded::Waiting)
}

fn fresh(store: &Store) -> Select<Entity> {
    Entity::find().filter(Column::CreatedAt.gt(store.now().minus(KEPT_FOR)))
}

/// The newest first.
pub async fn drafts(store: &Store, actor: &Actor) -> Result<Vec<Draft>> {
    actor.require(Administer)?;
    let mut drafts = Vec::new();
    for row in fresh(store).order_by_desc(Column::CreatedAt).all(store.read()).await? {
        // One that can't be read can't be judged, and soon runs out.
        if let Ok(stopped) = serde_json::from_str::<Stopped>(&row.impact) {
            let impact = stopped.impact(store).await?;
            drafts.push(Draft { id: row.edition, name: row.name, entries: row.entries, impact });
        }
    }
    Ok(drafts)
}

pub async fn apply(block_lists: &BlockLists, actor: &Actor, id: i64) -> Result<List> {
    actor.require(Administer)?;
    let _turn = block_lists.reading_a_list.lock().await;
    let draft = fresh(&block_lists.store)
        .filter(Column::Edition.eq(id))
        .one(block_lists.store.read())
        .await?
        .ok_or(Error::NotFound)?;
    Error::unless_found(Entity::delete_by_id(id).exec(block_lists.store.write()).await?)?;
    put_in_force(&block_lists.link_store.rules, actor, draft).await
}

async fn put_in_force(rules: &Rules, actor: &Actor, draft: Model) -> Result<List> {
    let old = existing(&rules.store, actor, "name", draft.url.as_ref().unwrap_or(&draft.name)).await?;
    save(rules, Some(actor), old, draft).await
}

pub async fn discard(store: &Store, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    delete(store, id).await
}

async fn delete(store: &Store, edition: i64) -> Result<()> {
    Error::unless_found(Entity::delete_by_id(edition).exec(store.write()).await?)?;
    Ok(editions::delete(store, edition).await?)
}

pub(super) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let old = Entity::delete_many().filter(Column::CreatedAt.lte(store.now().minus(KEPT_FOR)));
    old.exec(store.write()).await.map(drop)
}
